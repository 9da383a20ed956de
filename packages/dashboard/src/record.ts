import type { Patch, RunEvent } from '@crewbus/protocol';
import type { RunOverview } from '@crewbus/run-state';

// What the page is given, by a server or in its own file.

export const RECORD_ELEMENT = 'record';

/** The part of an audit's result that the page shows. */
export interface Audit {
  readonly verdict: 'PASS' | 'FAIL';
  readonly fault: { readonly seq: number | null; readonly reason: string } | null;
  readonly head: { readonly seq: number; readonly hash: string } | null;
  readonly events: number;
  readonly artifacts: number;
  readonly commits: number;
  readonly notes: readonly string[];
}

export type ListedOverview = RunOverview | { readonly run_id: string; readonly error: string };

/** One run, as an offline report holds it. */
export interface OfflineRecord {
  readonly events: readonly RunEvent[];
  /** By SHA-256. */
  readonly texts: Readonly<Record<string, string>>;
  /** By commit. */
  readonly patches: Readonly<Record<string, Patch>>;
  readonly audit: Audit;
}
