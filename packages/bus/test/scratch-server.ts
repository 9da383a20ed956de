import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { ArtifactStore } from '@crewbus/artifacts';
import { onTestFinished } from 'vitest';
import { Bus, findNatsServer, urlInServerLog } from '../src/index.ts';

export function scratchFolder() {
  const folder = mkdtempSync(path.join(tmpdir(), 'crewbus-bus-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A real server on loopback. `warnings` gathers what its clients log. */
export async function scratchServer(...flags) {
  const folder = scratchFolder();
  const server = spawn(await findNatsServer(console.error), [
    '-js',
    '-sd',
    folder,
    '-a',
    '127.0.0.1',
    '-p',
    '-1',
    ...flags,
  ]);
  onTestFinished(async () => {
    server.kill('SIGKILL');
    await once(server, 'close');
  });
  let log = '';
  while (!urlInServerLog(log)) log += (await once(server.stderr, 'data'))[0];
  const url = urlInServerLog(log);
  const warnings = [];
  const logger = { warn: (...parts) => warnings.push(parts.at(-1)) };
  return {
    url,
    warnings,
    async connect(kind, address = {}, giveUp?) {
      const bus = await Bus.connect({ kind, url, ...address }, new ArtifactStore(`${folder}/${kind}`), logger, giveUp);
      onTestFinished(() => bus.close());
      return bus;
    },
  };
}
