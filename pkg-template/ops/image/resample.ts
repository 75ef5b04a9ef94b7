// Resamples one axis: each element of the result is a weighted sum of a few of the input's, which are its *taps*.
import {refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import {tidy} from '../../utilities/lifetimes.js';
import {tensor} from '../create/values.js';
import {add, mul} from '../elementwise/arithmetic.js';
import {gather} from '../indexing/gather.js';

/** The tables for an axis are made in JavaScript. */
const MAX_TAPS = 2 ** 26;

export interface Filter {
  /** The distance from which on the weight is 0. */
  reach: number;
  weightAt(distance: number): number;
  /** Whether taps beyond the ends are left out. Otherwise they read the nearest element. */
  excludesOutside: boolean;
}

/** Keys's cubic, of a distance. `a` is its slope at 1. */
export function cubicWeight(distance: number, a: number): number {
  if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
}

/** Where in the input each of `length` elements of the result lies. */
export function placesOf(length: number, placeOf: (at: number) => number): Float32Array {
  if (length > MAX_TAPS) refuse(`a length of ${length} is past the limit of ${MAX_TAPS}`);
  return new Float32Array(length).map((_, at) => placeOf(at));
}

/** For each tap and each of `places`, the element of an input of length `from`, and its weight. */
function tapsFor({reach, weightAt, excludesOutside}: Filter, places: Float32Array, from: number) {
  const [taps, to] = [2 * reach, places.length];
  if (taps * to > MAX_TAPS) refuse(`${taps} taps for each of ${to} elements are past the limit of ${MAX_TAPS}`);
  const [sources, weights] = [new Int32Array(taps * to), new Float64Array(taps * to)];
  places.forEach((place, at) => {
    let total = 0;
    for (let tap = 0; tap < taps; tap++) {
      const source = Math.floor(place) - reach + 1 + tap;
      const slot = tap * to + at;
      sources[slot] = Math.min(Math.max(source, 0), from - 1);
      weights[slot] = excludesOutside && source !== sources[slot] ? 0 : weightAt(Math.abs(source - place));
      total += weights[slot];
    }
    for (let tap = 0; tap < taps && total !== 0; tap++) weights[tap * to + at] /= total;
  });
  return {sources, weights};
}

/** The floats `x` at `places` along `axis`. */
export function resample(x: Tensor, axis: number, places: Float32Array, filter: Filter): Tensor {
  const {sources, weights} = tapsFor(filter, places, x.shape[axis]);
  const shape = x.shape.map((_, at) => (at === axis ? places.length : 1));
  const termOf = (tap: number): Tensor => {
    const range = [tap * places.length, (tap + 1) * places.length];
    return mul(gather(x, sources.subarray(...range), axis), tensor(weights.subarray(...range), shape, x.dtype));
  };
  let total = termOf(0);
  for (let tap = 1; tap < 2 * filter.reach; tap++) {
    const earlier = total;
    total = tidy(() => add(earlier, termOf(tap)));
    earlier.dispose();
  }
  return total;
}
