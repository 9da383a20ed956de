import { basename } from 'node:path';
import { type Agent, CLI_NAMES, type Program } from '@crewbus/protocol';
import type { Footprint } from '../adapters/adapter.ts';
import { ADAPTERS } from '../adapters/index.ts';
import { homeOf } from './files/paths.ts';

const NOTHING: Footprint = { hosts: [], folders: [], settings: [] };

/** The part of an agent's command line that the team wrote. */
export function wordsOf(agent: Agent | undefined): string[] {
  if (!agent) return [];
  return agent.program.kind === 'cli' ? agent.flags : agent.program.argv;
}

/** A known CLI is known too when a team starts it by a command of its own, or as an ACP agent. */
export function footprintOf(program: Program, env: Record<string, string>): Footprint {
  const name = program.kind === 'cli' ? program.cli : basename(program.argv[0] ?? '');
  const cli = CLI_NAMES.find((known) => known === name);
  return cli ? ADAPTERS[cli].footprint(env, homeOf(env)) : NOTHING;
}
