export { dashboardPage, type Page } from './page.ts';
export type { Audit, ListedOverview, OfflineRecord } from './record.ts';
