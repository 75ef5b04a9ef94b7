import {pairArray, word} from '../../core/arguments.js';
import {asTensor, constant} from '../../core/convert.js';
import {op} from '../../core/op.js';
import type {ScalarLike, Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';

/** How many elements to add before and after each axis. */
export type Paddings = readonly (readonly [number, number])[];

/**
 * Surrounds `x` with a constant.
 * @example
 * tf.pad([[1, 2]], [[1, 0], [0, 2]], 9).print();
 */
export const pad = op(
  'pad',
  <T extends Tensor>(x: TensorInput<T>, paddings: Paddings, constantValue: ScalarLike = 0): T => {
    const input = asTensor(x, 'x');
    return rust.pad(input, pairArray(paddings, 'paddings'), constant(constantValue, 'constantValue', input.dtype));
  },
);

/**
 * Surrounds `x` with its mirror image, which repeats the edge if `mode` is 'symmetric' and not if it is 'reflect'.
 * @example
 * tf.mirrorPad([1, 2, 3], [[2, 0]], 'reflect').print(); // → [3, 2, 1, 2, 3]
 */
export const mirrorPad = op(
  'mirrorPad',
  <T extends Tensor>(x: TensorInput<T>, paddings: Paddings, mode: 'reflect' | 'symmetric'): T =>
    rust.mirror_pad(asTensor(x, 'x'), pairArray(paddings, 'paddings'), word(mode, 'mode')),
);

/** Surrounds `x` with copies of its 'edge', or with the values that follow when it is made to 'wrap' around. */
export const padWith = op(
  'padWith',
  <T extends Tensor>(x: TensorInput<T>, paddings: Paddings, mode: 'edge' | 'wrap'): T =>
    rust.pad_with(asTensor(x, 'x'), pairArray(paddings, 'paddings'), word(mode, 'mode')),
);
