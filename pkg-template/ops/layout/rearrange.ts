import {int, intArray, pairArray, word} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, Tensor4D, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';

/** Beyond the end of any axis. */
const FURTHEST = 2 ** 31 - 1;

/** `positions`, with a whole number for each infinity. */
function bounds(positions: readonly number[]): readonly number[] {
  const isInfinite = (position: number) => position === Infinity || position === -Infinity;
  // A list that is too long to be valid may have billions of holes.
  if (!Array.isArray(positions) || positions.length > 32 || !positions.some(isInfinite)) return positions;
  return positions.map((position) => (isInfinite(position) ? Math.sign(position) * FURTHEST : position));
}

/**
 * Python's `x[begin:end:stride, ...]`. Bit `i` of a mask changes how entry `i` is read: `beginMask` and `endMask` leave that
 * bound open, `ellipsisMask` makes the entry `...`, `newAxisMask` makes it a new axis of size 1, and `shrinkAxisMask` takes
 * the one index `begin[i]` and drops the axis.
 * @example
 * tf.stridedSlice([[1, 2, 3], [4, 5, 6]], [0, 0], [2, 0], [1, -1], 0b10, 0b10).print(); // x[0:2, ::-1]
 */
export const stridedSlice = op(
  'stridedSlice',
  (
    x: TensorInput,
    begin: readonly number[],
    end: readonly number[],
    strides?: readonly number[],
    beginMask: number = 0,
    endMask: number = 0,
    ellipsisMask: number = 0,
    newAxisMask: number = 0,
    shrinkAxisMask: number = 0,
  ): Tensor => {
    const starts = intArray(bounds(begin), 'begin');
    return rust.strided_slice(
      asTensor(x, 'x'),
      starts,
      intArray(bounds(end), 'end'),
      intArray(strides ?? starts.map(() => 1), 'strides'),
      int(beginMask, 'beginMask'),
      int(endMask, 'endMask'),
      int(ellipsisMask, 'ellipsisMask'),
      int(newAxisMask, 'newAxisMask'),
      int(shrinkAxisMask, 'shrinkAxisMask'),
    );
  },
);

/**
 * Pads the axes after the first with zeros, cuts them into blocks, and makes a batch entry of each place within a block.
 * @example
 * tf.spaceToBatchND([[1, 2, 3]], [2], [[0, 1]]).print();
 */
export const spaceToBatchND = op(
  'spaceToBatchND',
  <T extends Tensor>(x: TensorInput<T>, blockShape: readonly number[], paddings: readonly (readonly number[])[]): T =>
    rust.space_to_batch(asTensor(x, 'x'), intArray(blockShape, 'blockShape'), pairArray(paddings, 'paddings')),
);

/** Undoes `spaceToBatchND`: weaves batch entries into blocks, then removes `crops` from both ends of each blocked axis. */
export const batchToSpaceND = op(
  'batchToSpaceND',
  <T extends Tensor>(x: TensorInput<T>, blockShape: readonly number[], crops: readonly (readonly number[])[]): T =>
    rust.batch_to_space(asTensor(x, 'x'), intArray(blockShape, 'blockShape'), pairArray(crops, 'crops')),
);

/** Spreads each pixel's channels over a square of `blockSize` pixels a side. As in tfjs, int32 is an error. */
export const depthToSpace = op(
  'depthToSpace',
  (x: TensorInput, blockSize: number, dataFormat: 'NHWC' | 'NCHW' = 'NHWC'): Tensor4D => {
    const input = asTensor(x, 'x', 'float32');
    if (input.dtype === 'int32') refuse('x has dtype int32, which this op does not support');
    return rust.depth_to_space(input, int(blockSize, 'blockSize'), word(dataFormat, 'dataFormat'));
  },
);
