// Reduces a function of a tensor's elements, such as their squares, a part at a time where a whole
// float copy of large integers would be needed.
import {axesOf, type Axes} from '../../core/axes.js';
import {isInteger} from '../../core/dtype.js';
import type {Tensor} from '../../core/tensor.js';
import {dispose, tidy} from '../../utilities/lifetimes.js';
import {div} from '../elementwise/arithmetic.js';
import {resolveAxis} from '../layout/axes.js';
import {concat} from '../layout/join.js';
import {slice} from '../layout/shape.js';
import {mean, sum} from './reductions.js';

const PART_SIZE = 2 ** 22;

/**
 * `reduce(terms(x, offset), axis, keepDims)`, where `reduce` is `sum`, `mean`, `min` or `max` and `terms` is elementwise.
 * `offset`, for terms that need one, has the rank of `x` and broadcasts to it.
 */
export function reduceTerms(
  reduce: typeof sum,
  x: Tensor,
  axis: Axes | undefined,
  keepDims: boolean,
  terms: (x: Tensor, offset: Tensor) => Tensor,
  offset: Tensor = x,
): Tensor {
  if (x.size <= PART_SIZE || !(isInteger(x.dtype) || x.dtype === 'bool'))
    return reduce(terms(x, offset), axis, keepDims);
  const length = Math.max(...x.shape);
  const [cut, step] = [x.shape.indexOf(length), Math.ceil((length * PART_SIZE) / x.size)];
  const isCutReduced = axesOf(x, axis).some((each) => resolveAxis(x, each) === cut);
  const fold = reduce === mean ? sum : reduce;
  let results: Tensor[] = [];
  for (let start = 0; start < length; start += step) {
    const begin = x.shape.map((_, each) => (each === cut ? start : 0));
    const size = x.shape.map((_, each) => (each === cut ? Math.min(step, length - start) : -1));
    const partOf = (whole: Tensor) => (whole.shape[cut] === length ? slice(whole, begin, size) : whole);
    const reducePart = () => {
      const part = partOf(x);
      return fold(terms(part, offset === x ? part : partOf(offset)), axis, true);
    };
    results.push(tidy(reducePart));
    if (isCutReduced) {
      const parts = results;
      results = [tidy(() => fold(concat(parts, cut), cut, true))];
      dispose(parts);
    }
  }
  // The reduced axes now have length 1, so this only drops them.
  const total = fold(concat(results, cut), axis, keepDims);
  return reduce === mean ? div(total, x.size / total.size) : total;
}
