export { matcherOf } from './matcher.ts';
export { type NormalisedGlob, normaliseGlob, normalisePath } from './normalise.ts';
export { globsOverlap } from './overlap.ts';
