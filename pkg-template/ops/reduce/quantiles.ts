import {axesOf, type Axes} from '../../core/axes.js';
import {asTensor} from '../../core/convert.js';
import {expected} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {cast} from '../elementwise/cast.js';
import {realTensor} from './arguments.js';

/* @__NO_SIDE_EFFECTS__ */
function quantiles(name: string, skipsNaN: boolean) {
  return op(name, <T extends Tensor>(x: TensorInput, q: TensorInput, axis?: Axes, keepDims: boolean = false): T => {
    const input = realTensor(x, 'x');
    const fractions = cast(asTensor(q, 'q', 'float64'), 'float64');
    // Reading a tensor would interrupt a compiled function.
    const given = typeof q === 'number' ? [q] : fractions.dataSync();
    for (const each of given) if (!(each >= 0 && each <= 1)) expected('q', 'from 0 to 1', each);
    return rust.quantile(input, fractions, axesOf(input, axis), !!keepDims, skipsNaN);
  });
}

/**
 * The value below which the fraction `q` of the elements lies, interpolated linearly, with the dtype of `variance`. With a
 * NaN among them, or with none, it is NaN. If `q` is a list, its axis comes first in the result.
 * @example
 * tf.quantile([1, 2, 3, 4, 5], [0.25, 0.9]).print();
 */
export const quantile = quantiles('quantile', false);

/**
 * The middle element along the axes, or the mean of the middle two: the `quantile` at 0.5.
 * @example
 * tf.median([1, 9, 2, 4]).print(); // → 3
 */
export const median = op('median', <T extends Tensor>(x: TensorInput, axis?: Axes, keepDims: boolean = false): T =>
  quantile(x, 0.5, axis, keepDims),
);

/** The `quantile` of the elements that are not NaN, or NaN if there are none. */
export const nanQuantile = quantiles('nanQuantile', true);

/**
 * The `median` of the elements that are not NaN, or NaN if there are none.
 * @example
 * tf.nanMedian([1, NaN, 2, 9]).print(); // → 2
 */
export const nanMedian = op(
  'nanMedian',
  <T extends Tensor>(x: TensorInput, axis?: Axes, keepDims: boolean = false): T => nanQuantile(x, 0.5, axis, keepDims),
);
