import {float} from '../core/arguments.js';
import {op} from '../core/op.js';
import type {Tensor, TensorInput} from '../core/tensor.js';
import {zeros} from '../ops/create/values.js';
import {mul} from '../ops/elementwise/arithmetic.js';
import {cast} from '../ops/elementwise/cast.js';
import {greater} from '../ops/elementwise/comparison.js';
import {reshape} from '../ops/layout/shape.js';
import {realTensor} from '../ops/reduce/arguments.js';
import {max, sum} from '../ops/reduce/reductions.js';
import {singularParts} from './operands.js';
import {checkRoom, epsilonOf} from './routines.js';

/**
 * How many singular values of each matrix are above `tolerance`, as int32. By default that is the largest of them, times the
 * longer side, times the precision of the dtype. A vector counts as one row.
 * @example
 * matrixRank([[1, 2], [2, 4]]).print(); // → 1
 */
export const matrixRank = op('matrixRank', (a: TensorInput, tolerance?: number): Tensor => {
  const given = realTensor(a, 'a');
  const input = given.rank < 2 ? reshape(given, [1, given.size]) : given;
  if (tolerance != null) float(tolerance, 'tolerance');
  if (input.size === 0) return zeros(input.shape.slice(0, -2), 'int32');
  checkRoom('svd', input);
  const [, values] = singularParts(cast(input, 'float64'));
  const share = Math.max(...input.shape.slice(-2)) * epsilonOf(input);
  return sum(greater(values, tolerance ?? mul(max(values, -1, true), share)), -1);
});
