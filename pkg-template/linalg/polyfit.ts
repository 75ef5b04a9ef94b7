import {count} from '../core/arguments.js';
import {refuse} from '../core/errors.js';
import {op} from '../core/op.js';
import type {Tensor, TensorInput} from '../core/tensor.js';
import {range} from '../ops/create/values.js';
import {div, mul} from '../ops/elementwise/arithmetic.js';
import {cast} from '../ops/elementwise/cast.js';
import {equal} from '../ops/elementwise/comparison.js';
import {isFinite, pow} from '../ops/elementwise/math.js';
import {where} from '../ops/elementwise/select.js';
import {expandDims} from '../ops/layout/shape.js';
import {realTensor} from '../ops/reduce/arguments.js';
import {all} from '../ops/reduce/reductions.js';
import {norm} from '../ops/reduce/statistics.js';
import {solveFor} from './operands.js';

function expectFinite(x: Tensor, name: string): void {
  if (!all(isFinite(x)).dataSync()[0]) refuse(`${name} holds NaN or an infinity`);
}

const orOne = (x: Tensor): Tensor => where(equal(x, 0), 1, x);

/** The Euclidean length of each column, or 1 for one of zeros. Dividing by the peak keeps the squares from overflowing. */
function columnLengths(matrix: Tensor): Tensor {
  const peaks = orOne(norm(matrix, Infinity, 0));
  return orOne(mul(norm(div(matrix, peaks), 2, 0), peaks));
}

/**
 * The float64 coefficients, highest power first, of the polynomial that fits the points with the least squared error. If `y`
 * is a matrix, each of its columns gets a column of coefficients.
 * @example
 * polyfit([0, 1, 2, 3], [1, 3, 9, 19], 2).round().abs().print(); // → [2, 0, 1]
 */
export const polyfit = op('polyfit', (x: TensorInput, y: TensorInput, degree: number): Tensor => {
  const [places, heights] = [realTensor(x, 'x', 'float64'), realTensor(y, 'y', 'float64')];
  if (places.rank !== 1 || places.size === 0)
    refuse(`x must be a vector that is not empty, got shape [${places.shape}]`);
  if (heights.rank > 2 || heights.shape[0] !== places.size) {
    refuse(`y must be a vector of ${places.size} or a matrix of ${places.size} rows, got shape [${heights.shape}]`);
  }
  const powers = pow(expandDims(cast(places, 'float64'), 1), range(count(degree, 'degree'), -1, -1, 'float64'));
  expectFinite(places, 'x');
  expectFinite(heights, 'y');
  expectFinite(powers, `x to the power of ${degree}`);
  // Columns of equal length are far better conditioned.
  const scales = columnLengths(powers);
  return div(solveFor('lstsq', div(powers, scales), heights), heights.rank === 1 ? scales : expandDims(scales, 1));
});
