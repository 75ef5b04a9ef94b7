// Reductions that leave NaN out. On integers and bools they are the plain ones.
import {float} from '../../core/arguments.js';
import type {Axes} from '../../core/axes.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {div, sub} from '../elementwise/arithmetic.js';
import {cast} from '../elementwise/cast.js';
import {greater, logicalNot} from '../elementwise/comparison.js';
import {isNaN, sqrt, square} from '../elementwise/math.js';
import {where} from '../elementwise/select.js';
import {realTensor} from './arguments.js';
import {all, max, min, sum} from './reductions.js';
import {variance} from './statistics.js';
import {exactMean} from './terms.js';

/** `reduce` applies a reduction along the axes that the user chose. */
type OnFloats = (x: Tensor, missing: Tensor, reduce: (reduction: typeof sum, x: Tensor) => Tensor) => Tensor;

/* @__NO_SIDE_EFFECTS__ */
function skippingNaN(name: string, plain: typeof exactMean, onFloats: OnFloats) {
  return op(name, <T extends Tensor>(x: TensorInput, axis?: Axes, keepDims: boolean = false): T => {
    const input = realTensor(x, 'x');
    if (!input.dtype.startsWith('float')) return plain(input, axis, keepDims);
    return onFloats(input, isNaN(input), (reduction, values) => reduction(values, axis, keepDims)) as T;
  });
}

/* @__NO_SIDE_EFFECTS__ */
function extreme(name: string, reduction: typeof sum, loser: number) {
  return skippingNaN(name, reduction, (x, missing, reduce) =>
    where(reduce(all, missing), NaN, reduce(reduction, where(missing, loser, x))),
  );
}

/** Like `sum`, with NaN counting as 0. */
export const nanSum = skippingNaN('nanSum', sum, (x, missing, reduce) => reduce(sum, where(missing, 0, x)));

/**
 * The mean of the elements that are not NaN, or NaN if there are none. It has the dtype of `variance`.
 * @example
 * tf.nanMean([1, NaN, 3]).print();
 */
export const nanMean = skippingNaN('nanMean', exactMean, (x, missing, reduce) =>
  div(reduce(sum, where(missing, 0, x)), reduce(sum, logicalNot(missing))),
);

/** The smallest element that is not NaN, or NaN if all are. */
export const nanMin = extreme('nanMin', min, Infinity);
/** The largest element that is not NaN, or NaN if all are. */
export const nanMax = extreme('nanMax', max, -Infinity);

/**
 * The `variance` of the elements that are not NaN, or NaN if they are no more than `ddof`.
 * @example
 * tf.nanVariance([1, NaN, 5]).print(); // → 4
 */
export const nanVariance = op(
  'nanVariance',
  <T extends Tensor>(x: TensorInput, axis?: Axes, keepDims: boolean = false, ddof: number = 0): T => {
    const input = realTensor(x, 'x');
    if (!input.dtype.startsWith('float')) return variance(input, axis, keepDims, ddof);
    const missing = isNaN(input);
    const offsets = where(missing, 0, sub(input, nanMean(input, axis, true)));
    const freedom = sub(cast(sum(logicalNot(missing), axis, keepDims), input.dtype), float(ddof, 'ddof'));
    const hasFreedom = greater(freedom, 0);
    // Dividing by 0 or NaN instead would spoil the gradient.
    return where(hasFreedom, div<T>(sum(square(offsets), axis, keepDims), where(hasFreedom, freedom, 1)), NaN);
  },
);

/** The square root of `nanVariance`. */
export const nanStd = op(
  'nanStd',
  <T extends Tensor>(x: TensorInput, axis?: Axes, keepDims: boolean = false, ddof: number = 0): T =>
    sqrt(nanVariance<T>(x, axis, keepDims, ddof)),
);
