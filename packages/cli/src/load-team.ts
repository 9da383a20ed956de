import { installedClis, meteredKeyWarning } from '@crewbus/agents';
import { type LoadedTeam, loadTeam } from '@crewbus/config';
import type { UserRepository } from '@crewbus/git';
import type { CliName, Team } from '@crewbus/protocol';
import { UsageError } from './exit.ts';
import { say } from './terminal/print.ts';

/** Loads the team, and tells the person what they should know of it before money is spent. */
export async function announceTeam(repository: UserRepository, file: string | undefined): Promise<LoadedTeam> {
  const loaded = await loadTeam({ repo: repository.root, file, installed: installedClis() });
  refuseUnenforced(loaded);
  const warnings = clisOf(loaded.team).flatMap((cli) => meteredKeyWarning(cli, process.env) ?? []);
  for (const notice of [...loaded.notices, ...warnings]) say(notice);
  return loaded;
}

export function clisOf({ orchestrator, agents, review }: Team): CliName[] {
  const programs = [orchestrator, ...agents, ...review.agents].map((agent) => agent?.program);
  return [...new Set(programs.flatMap((program) => (program?.kind === 'cli' ? [program.cli] : [])))];
}

/** A gate that is asked for and not enforced would be worse than none. */
function refuseUnenforced({ team: { review, merge_rules }, file }: LoadedTeam): void {
  const key =
    (review.agents.some(({ enabled }) => enabled) && 'review') ||
    (merge_rules.approval !== 'none' && 'merge_rules.approval') ||
    (merge_rules.require_tests && 'merge_rules.require_tests');
  if (key) throw new UsageError(`${file}: this version can't enforce "${key}"; remove it to run without`);
}
