// Reductions that leave NaN out. On integers and bools they are the plain ones.
import type {Axes} from '../../core/axes.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {div} from '../elementwise/arithmetic.js';
import {logicalNot} from '../elementwise/comparison.js';
import {isNaN} from '../elementwise/math.js';
import {where} from '../elementwise/select.js';
import {realTensor} from './arguments.js';
import {all, max, min, sum} from './reductions.js';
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
