import { expect, test } from 'vitest';
import { planOf, Run, START, started } from './kit/index.ts';

test('stamps each event with its place, its run, the time and the message that led to it', () => {
  const run = new Run();
  run.request({ plan: planOf({ a: {} }) });
  const stamps = run.log.map(({ seq, run_id, at, message }) => [seq, run_id, at, message]);
  expect(stamps).toEqual([1, 2, 3].map((seq) => [seq, 'run', START, 'message']));
});

test('refuses any input but a request for a run that does not exist', () => {
  expect(new Run().tick()).toEqual({ refused: 'there is no such run' });
});

test('a tick with nothing to do gives no events', () => {
  expect(started({ a: {} }).tick(3600)).toEqual([]);
});
