import { Git, objectId } from './git.ts';
import { CREWBUS_IDENTITY } from './private/commits.ts';

/** Makes a folder of files into a repository with one commit on `main`. */
export async function startRepository(folder: string, message: string): Promise<void> {
  const git = new Git(folder, {}, { 'user.name': CREWBUS_IDENTITY.name, 'user.email': CREWBUS_IDENTITY.email });
  await git.run(['init', '--quiet', '--initial-branch=main']);
  await git.run(['add', '--all', '--force']);
  await git.run(['commit', '--quiet', '--message', message]);
}

/** One line for each commit, the latest first. */
export function historyOf(folder: string, commit: string): Promise<string> {
  return new Git(folder).line(['log', '--no-show-signature', '--format=  %h %s (%an)', objectId(commit)]);
}
