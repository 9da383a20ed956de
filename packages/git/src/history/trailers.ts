import { Git, objectId } from '../git.ts';
import type { PrivateRepository } from '../private/private-repository.ts';
import { UserRepository } from '../user/user-repository.ts';

export type TrailerName = 'Run' | 'Task' | 'Agent' | 'Approval' | 'Head';
export type Trailers = (name: TrailerName) => string[];

/**
 * Looks up the values of a commit's `Crewbus-*` trailers. They count anywhere in the message, indented too, which is
 * how `git merge --squash` and a forge's squash keep them.
 */
export async function trailersOf(repository: UserRepository | PrivateRepository, commit: string): Promise<Trailers> {
  const git = repository instanceof UserRepository ? new Git(repository.root) : repository.git();
  const object = await git.line(['cat-file', 'commit', objectId(commit)]);
  return trailersIn(object.slice(object.indexOf('\n\n')));
}

export function trailersIn(message: string): Trailers {
  const trailers = [...message.matchAll(/^[ \t]*Crewbus-(\w+): (.*)$/gm)];
  return (name) => [...new Set(trailers.flatMap(([, key, value = '']) => (key === name ? [value.trim()] : [])))];
}
