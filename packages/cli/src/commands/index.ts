import type { Command } from 'commander';
import { addDecisions } from './decisions.ts';
import { addEvents } from './events.ts';
import { addLand } from './land.ts';
import { addLogs } from './logs.ts';
import { addPlan } from './plan.ts';
import { addResume } from './resume.ts';
import { addRun } from './run.ts';
import { addRuns } from './runs.ts';
import { addStatus } from './status.ts';

/** In the order that `--help` lists them. */
export const COMMANDS: readonly ((program: Command) => void)[] = [
  addRun,
  addPlan,
  addResume,
  addLand,
  addStatus,
  addRuns,
  addLogs,
  addEvents,
  addDecisions,
];
