import path from 'node:path';
import { ArtifactStore, FileLock } from '@crewbus/artifacts';
import { Bus, runService } from '@crewbus/bus';
import { UserRepository } from '@crewbus/git';
import { Slots } from './jobs/slots.ts';
import { Runner } from './runner.ts';

/** A runner that was just told to stop may still be handing in its reports. */
const LOCK_WAIT_MS = 10_000;

await runService('runner', async ({ address, folder, repo, logger, readyWhile }) => {
  const lock = FileLock.acquire(path.join(folder, 'lock'), LOCK_WAIT_MS);
  if (!lock) throw new Error(`another runner is using ${folder}; stop it, or give this one its own --state`);
  const artifacts = new ArtifactStore(path.join(folder, 'artifacts'));
  const slots = new Slots(folder, await UserRepository.open(repo), artifacts);
  const bus = await Bus.connect(address, artifacts, logger);
  const runner = new Runner({ jobsFolder: path.join(folder, 'jobs'), slots, artifacts, bus, logger });
  await runner.start();
  readyWhile(() => bus.isConnected);
  return async () => {
    await runner.stop();
    await bus.close();
    lock.release();
  };
});
