// tfjs seeds its generators with the text of the seed, through seedrandom. Doing the same gives the same numbers.
import alea, {type Generator} from 'seedrandom/lib/alea.js';
import {expected} from '../../core/errors.js';

/** @internal A generator of numbers in [0, 1). Without a seed, each is different. */
export function seededGenerator(seed: unknown): Generator {
  seed ??= Math.random();
  if (typeof seed !== 'number' && typeof seed !== 'string') expected('seed', 'a number or a string', seed);
  return alea(String(seed), {state: true});
}

/** @internal The state of the generator for `seed`, for Rust to carry on from. A last word says whether there was no seed. */
export function stateFor(seed: unknown, generator = seededGenerator(seed)): number[] {
  const {s0, s1, s2, c} = generator.state();
  return [(s0 * 2 ** 32) | 0, (s1 * 2 ** 32) | 0, (s2 * 2 ** 32) | 0, c, +(seed == null)];
}

/** @internal */
export const isUnseeded = (state: readonly number[]): boolean => state.at(-1) === 1;
