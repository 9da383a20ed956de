import type { HttpAccess } from './supervisor/dialogue.ts';

/** A browser sends no fragment to the server, and the page takes the token out of the address bar. */
export function dashboardLink({ url, token }: HttpAccess, runId?: string): string {
  return `${pageOf(url, runId)}?token=${encodeURIComponent(token)}`;
}

/** The token goes only to a terminal: anything else may be a log. */
export function describeDashboard(http: HttpAccess, runId?: string): string {
  if (process.stderr.isTTY) return `Dashboard: ${dashboardLink(http, runId)}`;
  return `Dashboard: ${pageOf(http.url, runId)} (it asks for the token; the link from "crewbus ui" needs none)`;
}

function pageOf(url: string, runId: string | undefined): string {
  return `${url}/#/${runId ? `runs/${runId}` : ''}`;
}
