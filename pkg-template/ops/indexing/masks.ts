import {oneAxis} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {op} from '../../core/op.js';
import type {Tensor, Tensor2D, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {cast} from '../elementwise/cast.js';
import {realTensor} from '../reduce/arguments.js';

/**
 * The slices of `tensor` at which `mask` is true. The mask covers the axes from `axis` on, which become one.
 * @example
 * tf.booleanMask([[1, 2], [3, 4], [5, 6]], [true, false, true]).print();
 */
export const booleanMask = op('booleanMask', (tensor: TensorInput, mask: TensorInput, axis?: number): Tensor =>
  rust.boolean_mask(asTensor(tensor, 'tensor'), asTensor(mask, 'mask', 'bool'), oneAxis(axis ?? 0)),
);

/**
 * The int32 coordinates of the elements that are not zero or false, one to a row, as NumPy's `argwhere` gives them.
 * @example
 * tf.nonzero([[0, 7], [3, 0]]).print();
 */
export const nonzero = op('nonzero', (x: TensorInput): Tensor2D =>
  rust.true_points(cast(realTensor(x, 'x', 'bool'), 'bool')),
);
