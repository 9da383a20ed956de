import { GitError } from '../errors.ts';
import { type Git, isObjectId, objectId } from '../git.ts';

export interface CommitLinks {
  tree: string;
  parents: string[];
}

export interface NewCommit extends CommitLinks {
  message: string;
  /** An agent's name. */
  author: string;
  /** An ISO time. */
  at: string;
}

export type Merge = { kind: 'clean'; tree: string } | { kind: 'conflict'; tree: string; paths: string[] };

export const CREWBUS_IDENTITY = { name: 'Crewbus', email: 'crewbus@crewbus.invalid' };

export async function readCommit(git: Git, commit: string): Promise<CommitLinks> {
  return linksIn(await git.line(['cat-file', 'commit', objectId(commit)]));
}

export function linksIn(commitText: string): CommitLinks {
  const [header = ''] = commitText.split('\nauthor ');
  const [tree = '', ...parents] = header.split('\n').map((line) => line.slice(line.indexOf(' ') + 1));
  return { tree, parents };
}

/** The same input gives the same text, and so the same id, on any host. */
export function textOfCommit({ tree, parents, message, author, at }: NewCommit): string {
  const date = `${Math.floor(Date.parse(at) / 1000)} +0000`;
  const name = /[\p{L}\p{N}]/u.test(author) ? author.replace(/[<>\p{Cc}]/gu, '').trim() : CREWBUS_IDENTITY.name;
  return [
    `tree ${objectId(tree)}`,
    ...[...new Set(parents)].map((parent) => `parent ${objectId(parent)}`),
    `author ${name} <agent@crewbus.invalid> ${date}`,
    `committer ${CREWBUS_IDENTITY.name} <${CREWBUS_IDENTITY.email}> ${date}`,
    '',
    `${message.replaceAll('\0', '').trimEnd()}\n`,
  ].join('\n');
}

/** A conflict's tree holds the markers, which are labelled with the two commit ids. */
export async function mergeCommits(git: Git, ours: string, theirs: string): Promise<Merge> {
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', objectId(ours), objectId(theirs)];
  const { code, stdout, stderr } = await git.run(args, { answers: [1] });
  const [tree = '', ...paths] = stdout.toString().split('\0').filter(Boolean);
  // A missing commit gives exit code 1 too.
  if (!isObjectId(tree)) throw new GitError(args, git.folder, stderr);
  return code === 0 ? { kind: 'clean', tree } : { kind: 'conflict', tree, paths };
}
