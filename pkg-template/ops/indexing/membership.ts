import {operand} from '../../core/convert.js';
import {isBigInt, isComplex} from '../../core/dtype.js';
import {refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {scalar, zeros} from '../create/values.js';
import {minimum} from '../elementwise/arithmetic.js';
import {cast} from '../elementwise/cast.js';
import {equal, greaterEqual, logicalAnd, logicalOr} from '../elementwise/comparison.js';
import {reshape, unstack} from '../layout/shape.js';
import {gather} from './gather.js';
import {searchSorted} from './search.js';
import {sort} from './sort.js';

/** Up to this many values, comparing with each is quicker than a binary search. */
const FEW = 16;

function isAmong(x: Tensor, values: Tensor): Tensor {
  if (values.size <= FEW) {
    return unstack(values).reduce((found, value) => logicalOr(found, equal(x, value)), zeros(x.shape, 'bool'));
  }
  const sorted = sort(values);
  const places = minimum(searchSorted(sorted, x), scalar(sorted.size - 1, 'int32'));
  return equal(x, gather(sorted, places));
}

/**
 * Whether each element of `x` equals one of `values`, which may have any shape. NaN equals nothing.
 * @example
 * tf.isin([1, 2, 3], [3, 1]).print(); // → [true, false, true]
 */
export const isin = op('isin', <T extends Tensor>(x: TensorInput<T>, values: TensorInput): T => {
  const [input, given] = [operand(x, 'x', values, true), operand(values, 'values', x, true)];
  for (const {dtype} of [input, given]) if (isComplex(dtype)) refuse(`dtype ${dtype} is not supported`);
  const flat = reshape(given, [given.size]);
  if (input.dtype === flat.dtype || !isBigInt(input.dtype) || !isBigInt(flat.dtype)) return isAmong(input, flat) as T;
  // A search would round int64 and uint64 to float64. Two such are equal if their bits are, and the top one is clear.
  const bits = cast(input, 'int64');
  return logicalAnd(isAmong(bits, cast(flat, 'int64')), greaterEqual(bits, 0));
});
