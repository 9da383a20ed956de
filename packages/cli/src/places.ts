import { createHash } from 'node:crypto';
import path from 'node:path';
import { UserRepository } from '@crewbus/git';
import envPaths from 'env-paths';
import type { CommonOptions } from './options.ts';

export function repositoryOf(options: CommonOptions): Promise<UserRepository> {
  return UserRepository.open(options.repo ?? '.');
}

/** With `--state` it needs no repository, so a log can be read anywhere. */
export async function stateFolderOf(options: CommonOptions, repository?: UserRepository): Promise<string> {
  if (options.state) return path.resolve(options.state);
  const { root } = repository ?? (await repositoryOf(options));
  const name = `${path
    .basename(root)
    .replace(/[^\p{L}\p{N}._-]+/gu, '-')
    .slice(0, 40)}-${createHash('sha256').update(root).digest('hex').slice(0, 10)}`;
  return path.join(envPaths('crewbus', { suffix: '' }).data, name);
}
