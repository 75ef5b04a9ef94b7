// tfjs seeds its generators with the text of the seed, through seedrandom. Doing the same gives the same numbers.
import alea, {type Generator} from 'seedrandom/lib/alea.js';
import {expected} from '../../core/errors.js';
import {recording} from '../../core/recording.js';

/** @internal A generator of numbers in [0, 1). Without a seed, each is different. */
export function seededGenerator(seed: unknown): Generator {
  seed ??= Math.random();
  if (typeof seed !== 'number' && typeof seed !== 'string') expected('seed', 'a number or a string', seed);
  return alea(String(seed), {state: true});
}

/** @internal A generator's state as Rust takes it. */
export function stateWords(generator: Generator): number[] {
  const {s0, s1, s2, c} = generator.state();
  return [s0 * 2 ** 32, s1 * 2 ** 32, s2 * 2 ** 32, c];
}

/** @internal The state of the generator for `seed`, for Rust to carry on from. */
export function stateFor(seed: unknown, generator = seededGenerator(seed)): number[] {
  const words = stateWords(generator);
  if (seed == null) recording.listener?.drawsAfresh(words);
  return words;
}
