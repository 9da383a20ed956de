import { AuditInputError } from '@crewbus/audit';
import { ConfigError } from '@crewbus/config';
import { RepositoryError } from '@crewbus/git';
import type { RunState } from '@crewbus/run-state';
import { CommanderError } from 'commander';

export const EXIT = { done: 0, failed: 1, usage: 2, waiting: 3, interrupted: 130 } as const;

/** The command was used wrongly, and nothing was started. Any other error is a failure, with exit code 1. */
export class UsageError extends Error {}

export class Interrupted extends Error {
  constructor() {
    super('interrupted');
  }
}

export function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.usage;
  if (error instanceof Interrupted) return EXIT.interrupted;
  return [UsageError, ConfigError, RepositoryError, AuditInputError].some((kind) => error instanceof kind)
    ? EXIT.usage
    : EXIT.failed;
}

export function exitCodeOfRun({ status, paused, landing, team }: RunState): number {
  if (status === 'done') return team.merge_rules.auto_land && landing?.kind === 'refused' ? EXIT.failed : EXIT.done;
  return status === 'waiting' && paused !== 'fault' ? EXIT.waiting : EXIT.failed;
}
