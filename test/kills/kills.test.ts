import fc from 'fast-check';
import { test } from 'vitest';
import { killTrial, MOMENTS, VICTIMS } from './kill-trial.ts';

// `npm test` kills each victim once. `npm run test:kills` makes 200 kills: every victim at every moment, in turn.
const kills = Number(process.env.KILLS ?? VICTIMS.length);
const fractions = fc.sample(fc.noBias(fc.nat(1000)), { seed: Number(process.env.SEED ?? 1), numRuns: kills });

const trials = fractions.map((thousandths, index) => ({
  number: index + 1,
  victim: VICTIMS[index % VICTIMS.length],
  moment: MOMENTS[(index + 1) % MOMENTS.length],
  fraction: thousandths / 1000,
}));

test.for(trials)('kill $number: $victim, at $moment', killTrial);
