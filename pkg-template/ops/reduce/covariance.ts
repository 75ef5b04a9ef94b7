// How variables go together. As in NumPy, the results are float64 whatever the input.
import {float, optionsOf} from '../../core/arguments.js';
import {refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {Tensor, type TensorInput} from '../../core/tensor.js';
import {diagonal} from '../dense/diagonal.js';
import {matMul} from '../dense/matmul.js';
import {div, sub} from '../elementwise/arithmetic.js';
import {clipByValue, sqrt} from '../elementwise/math.js';
import {expandDims, reshape, squeeze} from '../layout/shape.js';
import {doubles} from './arguments.js';
import {mean} from './reductions.js';

export interface CovOptions {
  /** Whether each row is a variable, which is the default, or each column. */
  rowVar?: boolean;
  /** The sums are divided by the number of observations less this, which is 1 by default. */
  ddof?: number;
}

function covariances(x: TensorInput, options: CovOptions, ...known: (keyof CovOptions)[]): Tensor {
  if (options instanceof Tensor || Array.isArray(options)) refuse('for two variables, pass stack([x, y]) as x');
  const {rowVar, ddof} = optionsOf(options, ...known);
  const input = doubles(x, 'x');
  if (input.rank > 2) refuse(`x must have rank 2 or less, got shape [${input.shape}]`);
  const isByRow = input.rank < 2 || !!(rowVar ?? true);
  const matrix = input.rank < 2 ? reshape(input, [1, input.size]) : input;
  const observations = isByRow ? 1 : 0;
  const offsets = sub(matrix, mean(matrix, observations, true));
  const freedom = matrix.shape[observations]! - float(ddof ?? 1, 'ddof');
  return div(matMul(offsets, offsets, !isByRow, isByRow), Math.max(0, freedom));
}

/**
 * The float64 matrix of covariances between the variables of `x`. For one variable, as in a vector, it is a scalar.
 * @example
 * tf.cov([[0, 1, 2], [4, 2, 0]]).print(); // → [[1, -2], [-2, 4]]
 */
export const cov = op('cov', (x: TensorInput, options: CovOptions = {}): Tensor =>
  squeeze(covariances(x, options, 'rowVar', 'ddof')),
);

/**
 * Like `cov`, but Pearson's correlation coefficients, which are NaN for a variable that never changes.
 * @example
 * tf.corrcoef([[0, 1, 2], [4, 2, 0]]).print(); // → [[1, -1], [-1, 1]]
 */
export const corrcoef = op('corrcoef', (x: TensorInput, options: Pick<CovOptions, 'rowVar'> = {}): Tensor => {
  const matrix = covariances(x, options, 'rowVar');
  const deviations = sqrt(diagonal(matrix));
  // Rounding may leave a coefficient just beyond 1.
  return squeeze(clipByValue(div(div(matrix, expandDims(deviations, 1)), deviations), -1, 1));
});
