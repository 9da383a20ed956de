import { comparison, type Figure, medians } from '../figures.ts';
import { simulateRun } from './simulated-run.ts';

export async function plannerAlone(): Promise<Figure[]> {
  const [few] = await medians([async () => secondsPerEvent(1000)]);
  const work = "The planner's rules alone: an event among 100,000 tasks and 100 runners (one run), against 1,000 tasks";
  return [{ work, result: comparison(secondsPerEvent(100_000), few) }];
}

function secondsPerEvent(tasks: number): number {
  let events = 0;
  const startMs = performance.now();
  simulateRun('run', { tasks, runners: 100, reviewers: 0 }, ({ length }) => {
    events += length;
  });
  return (performance.now() - startMs) / 1000 / events;
}
