import { Bus, runService } from '@crewbus/bus';
import { LogWriter } from '@crewbus/event-log';
import { Planner } from './planner.ts';
import { ReadableFiles } from './readable-files.ts';

await runService('planner', async ({ address, folder, supervisor, logger }) => {
  const log = LogWriter.open(folder);
  const bus = await Bus.connect(address, log.artifacts, logger);
  const files = new ReadableFiles(folder, log.artifacts, logger);
  const planner = new Planner(log, bus, supervisor, logger, (state) => files.refresh(state));
  await planner.start();
  return async () => {
    planner.stop();
    await Promise.all([bus.close(), files.written()]);
    log.close();
  };
});
