// Reductions that are composed from the plain ones.
import {float} from '../../core/arguments.js';
import {axesOf, type Axes} from '../../core/axes.js';
import {asTensor} from '../../core/convert.js';
import {isComplex} from '../../core/dtype.js';
import {expected} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {add, mul, squaredDifference, sub} from '../elementwise/arithmetic.js';
import {asFloat, cast} from '../elementwise/cast.js';
import {imag, real} from '../elementwise/complex.js';
import {abs, exp, isFinite, log, sqrt, square} from '../elementwise/math.js';
import {where} from '../elementwise/select.js';
import {reshape} from '../layout/shape.js';
import {numericTensor} from './arguments.js';
import {max, mean, min, sum} from './reductions.js';
import {exactMean, reduceTerms} from './terms.js';

const varianceAbout = (x: Tensor, centre: Tensor, axis: Axes | undefined, keepDims: boolean): Tensor =>
  reduceTerms(mean, [x, centre], squaredDifference, axis, keepDims);

/**
 * The mean and the population variance along the axes. The variance is taken about the mean, so an offset costs no accuracy.
 * @example
 * tf.moments([[1, 2], [3, 6]], 0).variance.print();
 */
export const moments = op(
  'moments',
  (x: TensorInput, axis?: Axes, keepDims: boolean = false): {mean: Tensor; variance: Tensor} => {
    const input = asTensor(x, 'x');
    const narrowed = (result: Tensor) => (input.dtype === 'int32' ? cast(result, 'float32') : result);
    const centre = exactMean(input, axis, true);
    const spread = varianceAbout(input, centre, axis, keepDims);
    return {mean: reshape(narrowed(centre), spread.shape), variance: narrowed(spread)};
  },
);

/**
 * The sum of squared distances from the mean along the axes, over their number less `ddof`: 1 gives a sample's variance.
 * Integers of 32 or 64 bits give float64, and narrower ones float32.
 * @example
 * tf.variance([1, 2, 3, 4], null, false, 1).print();
 */
export const variance = op(
  'variance',
  <T extends Tensor>(x: TensorInput, axis?: Axes, keepDims: boolean = false, ddof: number = 0): T => {
    const input = numericTensor(x, 'x');
    if (isComplex(input.dtype)) {
      return add(variance(real(input), axis, keepDims, ddof), variance(imag(input), axis, keepDims, ddof));
    }
    const population = varianceAbout(input, exactMean(input, axis, true), axis, keepDims) as T;
    const count = input.size / population.size;
    return float(ddof, 'ddof') === 0 ? population : mul(population, count / Math.max(0, count - ddof));
  },
);

/**
 * The standard deviation: the square root of `variance`.
 * @example
 * tf.std([1, 5]).print(); // → 2
 */
export const std = op(
  'std',
  <T extends Tensor>(x: TensorInput, axis?: Axes, keepDims: boolean = false, ddof: number = 0): T =>
    sqrt(variance<T>(x, axis, keepDims, ddof)),
);

/** `log(sum(exp(x)))` along the axes, without overflow. */
export const logSumExp = op(
  'logSumExp',
  <T extends Tensor>(x: TensorInput, axis?: Axes, keepDims: boolean = false): T => {
    const input = asTensor(x, 'x');
    if (input.size === 0) return log(sum(asFloat(input), axis, keepDims));
    const peak = asFloat(max(input, axis, true));
    // Subtracting an infinite peak from itself would give NaN.
    const shift = where(isFinite(peak), peak, 0);
    const powers = (part: Tensor, offset: Tensor) => exp(sub(asFloat(part), offset));
    const result = log(reduceTerms(sum, [input, shift], powers, axis, keepDims));
    return add(result, reshape(shift, result.shape));
  },
);

/**
 * The norm of vectors along one axis, of matrices along two, or of all the elements as one vector.
 *
 * `ord` is 'euclidean', 1, Infinity or -Infinity. For a vector the last three are the sum, the largest and the smallest of the
 * magnitudes; for a matrix, the largest column sum, the largest row sum and the smallest row sum. 'euclidean' is also called 2
 * for vectors and 'fro' for matrices.
 * @example
 * tf.norm([[3, 4], [5, 12]], 'euclidean', 1).print();
 */
export const norm = op(
  'norm',
  (x: TensorInput, ord: number | 'euclidean' | 'fro' = 'euclidean', axis?: Axes, keepDims: boolean = false): Tensor => {
    const input = asTensor(x, 'x');
    const axes = axesOf(input, axis);
    const isMatrix = axis != null && axes.length === 2;
    if (axis != null && !isMatrix && axes.length !== 1) expected('axis', 'one axis or two', axis);
    if (ord === 'euclidean' || ord === (isMatrix ? 'fro' : 2)) {
      const squares = (part: Tensor) => square(isComplex(part.dtype) ? abs(part) : asFloat(part));
      return sqrt(reduceTerms(sum, [input], squares, axes, keepDims));
    }
    if (ord !== 1 && ord !== Infinity && ord !== -Infinity) {
      expected('ord', `'euclidean', ${isMatrix ? "'fro'" : 2}, 1, Infinity or -Infinity`, ord);
    }
    // tfjs keeps int32 here.
    const magnitudes = (part: Tensor) => abs(part.dtype === 'int32' ? part : asFloat(part));
    const extreme = ord === -Infinity ? min : max;
    if (isMatrix) return extreme(reduceTerms(sum, [input], magnitudes, axes[ord === 1 ? 0 : 1], true), axes, keepDims);
    return reduceTerms(ord === 1 ? sum : extreme, [input], magnitudes, axes, keepDims);
  },
);

/** The square root of the sum of squares along one axis or two, or over all the elements. */
export const euclideanNorm = op('euclideanNorm', (x: TensorInput, axis?: Axes, keepDims: boolean = false): Tensor =>
  norm(x, 'euclidean', axis, keepDims),
);
