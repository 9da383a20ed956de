import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { ArtifactStore } from '@crewbus/artifacts';
import type { Scope } from '@crewbus/protocol';
import { onTestFinished, vi } from 'vitest';
import { PrivateRepository, UserRepository } from '../src/index.ts';

export const HAS_LFS = spawnSync('git', ['lfs', 'version']).status === 0;
export const AT = '2026-01-02T03:04:05.678Z';

export function scopeOf(scope: Partial<Scope> = {}): Scope {
  const contracts = { contracts: [], new_contracts: [], accepted_contracts: [] };
  return { files: null, within: null, shared: [], protected: [], ...contracts, ...scope };
}

export function shell(cwd: string, script: string, env: Record<string, string> = {}): string {
  const options = { cwd, env: { ...process.env, ...env }, encoding: 'utf8', stdio: 'pipe' } as const;
  return execFileSync('sh', ['-ec', script], options).trimEnd();
}

/** A user's repository at an awkward path, with a home folder in which git has no identity. */
export class ScratchRepository {
  readonly folder = realpathSync(mkdtempSync(path.join(tmpdir(), 'crewbus 100% 试-')));
  readonly artifacts = new ArtifactStore(path.join(this.folder, 'artifacts'));
  root = path.join(this.folder, 'mes 仓库');

  constructor(files: Record<string, string> = { a: 'a\n', b: 'b\n' }, initOptions = '') {
    onTestFinished(() => {
      vi.unstubAllEnvs();
      rmSync(this.folder, { recursive: true, force: true });
    });
    for (const name of Object.keys(process.env)) if (/^(GIT_|XDG_|EMAIL$)/.test(name)) vi.stubEnv(name, undefined);
    vi.stubEnv('HOME', this.folder);
    vi.stubEnv('GIT_CONFIG_NOSYSTEM', '1');
    mkdirSync(this.root);
    this.write(files);
    this.sh(`git init -q --template= -b main ${initOptions}; git add -A; git commit -q --allow-empty -m start`);
  }

  /** Runs a script as the user. */
  sh(script: string): string {
    const identity = ['AUTHOR', 'COMMITTER'].flatMap((role) => [
      [`GIT_${role}_NAME`, 'User'],
      [`GIT_${role}_EMAIL`, 'user@example.com'],
    ]);
    return shell(this.root, script, { ...Object.fromEntries(identity), GIT_ALLOW_PROTOCOL: 'file' });
  }

  write(files: Record<string, string>): void {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(path.dirname(path.join(this.root, name)), { recursive: true });
      writeFileSync(path.join(this.root, name), content);
    }
  }

  read(file: string): string {
    return readFileSync(path.resolve(this.root, file), 'utf8');
  }

  head(): string {
    return this.sh('git rev-parse HEAD');
  }

  /** Commits what the script does, and returns the commit. */
  commit(script: string): string {
    return this.sh(`${script}\ngit add -A; git commit -q --allow-empty -m change; git rev-parse HEAD`);
  }

  /** Every file with its checksum, but for the objects that Crewbus may add. */
  picture(): string {
    return this.sh("find . -type f -not -path '*/objects/*' -exec cksum {} + | sort");
  }

  useShallowClone(): void {
    this.sh('git clone -q --depth 1 --no-local . ../shallow');
    this.root = path.join(this.folder, 'shallow');
  }

  user(): Promise<UserRepository> {
    return UserRepository.open(this.root);
  }

  async private(name = 'private.git'): Promise<PrivateRepository> {
    return PrivateRepository.open(path.join(this.folder, name), await this.user());
  }
}

export async function commitFiles(
  repository: PrivateRepository,
  parent: string,
  files: Record<string, string>,
): Promise<string> {
  const contents = Object.entries(files).map(([path, content]) => ({ path, content }));
  const tree = await repository.withFiles(parent, contents);
  return repository.commit({ tree, parents: [parent], message: 'Work', author: 'builder', at: AT });
}
