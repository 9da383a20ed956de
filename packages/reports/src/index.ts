export { finalReport } from './final-report.ts';
export { runFolderOf, writeRunFiles } from './run-files.ts';
