import { Bus, runService } from '@crewbus/bus';
import { LogWriter } from '@crewbus/event-log';
import { Planner } from './planner.ts';

await runService('planner', async ({ address, folder, supervisor, logger }) => {
  const log = LogWriter.open(folder);
  const bus = await Bus.connect(address, log.artifacts, logger);
  const planner = new Planner(log, bus, supervisor, logger);
  await planner.start();
  return async () => {
    planner.stop();
    await bus.close();
    log.close();
  };
});
