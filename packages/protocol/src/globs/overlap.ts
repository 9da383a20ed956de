import { namesMeet } from './name-pattern.ts';
import { patternsOf } from './path-pattern.ts';
import { sequencesMeet } from './sequences.ts';

/** Whether one path could match both lists. It is exact, except that two character classes always count as meeting. */
export function globsOverlap(a: string[], b: string[]): boolean {
  const others = b.flatMap(patternsOf);
  return a.some((glob) =>
    patternsOf(glob).some((pattern) => others.some((other) => sequencesMeet(pattern, other, namesMeet))),
  );
}
