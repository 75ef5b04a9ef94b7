import {oneAxis} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {op} from '../../core/op.js';
import type {Tensor, Tensor1D, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {HASH_SEED} from './arguments.js';

/**
 * The distinct slices along `axis`, in order of appearance, and for each slice of `x` its index among them. All NaNs count
 * as one value.
 * @example
 * tf.unique([3, 1, 3, 2]).values.print();
 */
export const unique = op(
  'unique',
  <T extends Tensor>(x: TensorInput<T>, axis: number = 0): {values: T; indices: Tensor1D} => {
    const [values, indices] = rust.unique(asTensor(x, 'x'), oneAxis(axis), HASH_SEED) as [T, Tensor1D];
    return {values, indices};
  },
);
