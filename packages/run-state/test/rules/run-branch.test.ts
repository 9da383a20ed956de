import { expect, test } from 'vitest';
import {
  approved,
  assigned,
  CONTRACT,
  check,
  done,
  ended,
  finished,
  id,
  mergeRequested,
  moved,
  moveRequested,
  parcel,
  planOf,
  Run,
  started,
} from '../kit/index.ts';

test('the branch moves only after the verified commit is in the log, and the task is DONE only after the move', () => {
  const run = started({ a: {} });
  run.attempt('a-1');
  const commits = [{ task: 'a', source: id('a-1'), commit: id('a') }];
  expect(run.verified()).toEqual([
    { type: 'merge_verified', lease: 'merge', parcel: parcel('a'), commits, checks: [check()] },
    moveRequested('base', 'a'),
  ]);
  expect(run.moved()).toEqual([moved('base', 'a'), done('a'), ended()]);
});

test('changes merge one at a time, in the order of their approval, each onto the new tip', () => {
  const run = started({ a: {}, b: {}, c: {} });
  run.attempt('c-1');
  expect(run.attempt('b-1')).toEqual([finished('b-1'), approved('b-1')]);
  run.verified();
  expect(run.attempt('a-1')).toEqual([finished('a-1'), approved('a-1')]);
  expect(run.moved()).toEqual([moved('base', 'c'), done('c'), mergeRequested(['b'], 'c')]);
});

test("a plan's contracts are committed before any task starts", () => {
  const run = new Run();
  const contracts = [{ path: CONTRACT, content: 'v1' }];
  run.request({ plan: { ...planOf({ a: {} }), contracts } });
  run.baseChecked();
  expect(run.moved()).toEqual([moved(null, 'base'), mergeRequested([])]);
  expect(run.order('merge').contracts).toEqual(contracts);
  run.verified();
  expect(run.moved()).toEqual([moved('base', 'contracts'), assigned('a-1', { base: 'contracts' })]);
});
