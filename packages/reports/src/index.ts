export { finalReport } from './final-report.ts';
export { reviewAloneReport, reviewOutcomeOf } from './review-alone-report.ts';
export { reviewerReports } from './reviewer-reports.ts';
export { runFolderOf, writeRunFiles } from './run-files.ts';
