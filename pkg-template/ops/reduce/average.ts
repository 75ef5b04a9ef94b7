import {axesOf, type Axes} from '../../core/axes.js';
import {floatDtype} from '../../core/convert.js';
import {isComplex, isIntegral} from '../../core/dtype.js';
import {refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {sameShape} from '../../core/shape.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {div, mul} from '../elementwise/arithmetic.js';
import {cast} from '../elementwise/cast.js';
import {partwise} from '../elementwise/complex-math.js';
import {resolveAxis} from '../layout/axes.js';
import {reshape, transpose} from '../layout/shape.js';
import {numericTensor, realTensor} from './arguments.js';
import {mean, sum} from './reductions.js';
import {reduceTerms} from './terms.js';

/** `weights` with the rank of `x`, given one for each element or for each place on the reduced axes. */
function aligned(weights: Tensor, x: Tensor, axis: Axes | undefined): Tensor {
  if (sameShape(weights.shape, x.shape)) return weights;
  const axes = Array.from(axesOf(x, axis), (each) => resolveAxis(x, each));
  const lengths = axes.map((each) => x.shape[each]);
  if (!sameShape(weights.shape, lengths)) {
    refuse(`weights must have the shape of x [${x.shape}] or of its averaged axes, got [${weights.shape}]`);
  }
  const order = [...axes.keys()].sort((a, b) => axes[a] - axes[b]);
  const shape = x.shape.map((length, each) => (axes.includes(each) ? length : 1));
  return reshape(transpose(weights, order), shape);
}

/**
 * The mean along the axes, with each element counting as much as its weight. `weights` has the shape of `x`, or that of those
 * axes. Integers give float64. Weights that add up to 0 give NaN or an infinity.
 * @example
 * tf.average([[1, 5], [2, 2]], 1, [3, 1]).print(); // → [2, 2]
 */
export const average = op(
  'average',
  <T extends Tensor>(x: TensorInput, axis?: Axes, weights?: TensorInput | null, keepDims: boolean = false): T => {
    const input = numericTensor(x, 'x');
    if (isComplex(input.dtype)) return partwise(input, (part) => average(part, axis, weights, keepDims));
    const own = isIntegral(input.dtype) ? 'float64' : input.dtype;
    if (weights == null) return reduceTerms(mean, [input], (part) => cast(part, own), axis, keepDims) as T;
    const given = aligned(realTensor(weights, 'weights', own), input, axis);
    // NumPy's promotion, in which float32 does not hold int32.
    const isWide = given.dtype === 'int32' || floatDtype(given.dtype) === 'float64';
    const shares = cast(given, isWide ? 'float64' : own);
    return div(reduceTerms(sum, [input, shares], mul, axis, keepDims), sum(shares, axis, keepDims));
  },
);
