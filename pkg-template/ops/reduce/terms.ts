// Reduces a function of elements, such as their squares, with no whole float copy of large integers.
import type {Axes} from '../../core/axes.js';
import type {Tensor} from '../../core/tensor.js';
import {div} from '../elementwise/arithmetic.js';
import {cast} from '../elementwise/cast.js';
import {inParts, needsParts, type Compute} from '../layout/parts.js';
import {mean, sum} from './reductions.js';

/**
 * `reduce(terms(...operands), axis, keepDims)`, where `terms` is elementwise. `reduce` can also combine its own results, as
 * `sum` and `max` can, or it is `mean` and the operands broadcast to the first.
 */
export function reduceTerms(
  reduce: typeof sum,
  operands: Tensor[],
  terms: Compute,
  axis: Axes = null,
  keepDims = false,
): Tensor {
  if (!needsParts(operands)) return reduce(terms(...operands), axis, keepDims);
  const fold = reduce === mean ? sum : reduce;
  const byPart = inParts(operands, (...parts) => fold(terms(...parts), axis, true), axis);
  const total = fold(byPart, axis, keepDims);
  return reduce === mean ? div(total, operands[0].size / total.size) : total;
}

/** Like `mean`, but float64 for int32 too, as in NumPy. In float32, timestamps would lose their last digits. */
export function exactMean<T extends Tensor>(x: Tensor, axis?: Axes, keepDims?: boolean): T {
  if (x.dtype !== 'int32') return mean(x, axis, keepDims);
  return reduceTerms(mean, [x], (part) => cast(part, 'float64'), axis, keepDims) as T;
}
