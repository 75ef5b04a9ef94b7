import {int, intArray, intOrInts, oneAxis} from '../../core/arguments.js';
import {asTensor, wholeOperand} from '../../core/convert.js';
import {op} from '../../core/op.js';
import type {Rank} from '../../core/rank.js';
import {Tensor, type TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {intTensor} from './arguments.js';

/**
 * Stretches `x` to `shape`: axes are added in front, and those of size 1 are repeated.
 * @example
 * tf.broadcastTo([1, 2, 3], [2, 3]).print();
 */
export const broadcastTo = op('broadcastTo', <R extends Rank>(x: TensorInput, shape: readonly number[]): Tensor<R> =>
  rust.broadcast_to(asTensor(x, 'x'), intArray(shape, 'shape')),
);

/**
 * Repeats `x` along each axis as often as `reps` says.
 * @example
 * tf.tile([[1, 2]], [2, 3]).print();
 */
export const tile = op('tile', <T extends Tensor>(x: TensorInput<T>, reps: readonly number[]): T =>
  rust.tile(asTensor(x, 'x'), intArray(reps, 'reps')),
);

/** Another tensor with the same data, which is not copied. Each is disposed of on its own. */
export const clone = op('clone', <T extends Tensor>(x: TensorInput<T>): T => rust.share(asTensor(x, 'x')));

/**
 * The same data in another shape, without a copy. One size may be -1, which takes what the others leave.
 * @example
 * tf.reshape([1, 2, 3, 4], [2, -1]).print(); // → [[1, 2], [3, 4]]
 */
export const reshape = op('reshape', <R extends Rank>(x: TensorInput, shape: readonly number[]): Tensor<R> =>
  rust.reshape(asTensor(x, 'x'), intArray(shape, 'shape')),
);

/**
 * Inserts an axis of size 1.
 * @example
 * tf.expandDims([1, 2], 1).print(); // → [[1], [2]]
 */
export const expandDims = op('expandDims', <T extends Tensor>(x: TensorInput, axis: number = 0): T =>
  rust.expand_dims(asTensor(x, 'x'), oneAxis(axis)),
);

/**
 * Removes the given axes, which must have size 1, or all such axes.
 * @example
 * tf.squeeze([[1], [2]]).print(); // → [1, 2]
 */
export const squeeze = op('squeeze', <T extends Tensor>(x: TensorInput, axis?: number | readonly number[]): T =>
  rust.squeeze(asTensor(x, 'x'), intOrInts(axis ?? [], 'axis')),
);

/**
 * Reorders the axes: axis `i` of the result is axis `perm[i]` of `x`. The default reverses them.
 * `conjugate` also negates the imaginary parts of a complex tensor.
 * @example
 * tf.transpose([[1, 2], [3, 4]]).print(); // → [[1, 3], [2, 4]]
 */
export const transpose = op(
  'transpose',
  <T extends Tensor>(x: TensorInput<T>, perm?: readonly number[], conjugate?: boolean): T => {
    const input = asTensor(x, 'x');
    const result = rust.transpose<T>(input, intArray(perm ?? [...input.shape.keys()].reverse(), 'perm'));
    return conjugate ? rust.conjugate(result) : result;
  },
);

/**
 * Reverses the order of the elements along the given axes, or along all.
 * @example
 * tf.reverse([[1, 2], [3, 4]], 1).print(); // → [[2, 1], [4, 3]]
 */
export const reverse = op('reverse', <T extends Tensor>(x: TensorInput<T>, axis?: number | readonly number[]): T => {
  const input = asTensor(x, 'x');
  return rust.reverse(input, intOrInts(axis ?? [...input.shape.keys()], 'axis'));
});

/** `slice` from a corner that is a tensor, whose values are read only if the result's shape depends on them. */
function sliceAt<T extends Tensor>(x: Tensor, begin: Tensor, size: readonly number[]): T {
  const isOpen = (axis: number) => (size[axis] ?? -1) === -1;
  if (begin.dtype === 'int32' && begin.rank <= 1 && x.shape.some((_, axis) => axis < begin.size && isOpen(axis))) {
    return rust.slice(x, intArray(begin.dataSync(), 'begin'), size);
  }
  const lengths = x.shape.map((length, axis) => (isOpen(axis) ? length : size[axis]));
  return rust.slice_at(x, begin, lengths.concat([...size].slice(x.rank)));
}

/**
 * The block that starts at `begin`, which may be an int32 tensor, and has `size`. Axes that are left out start at 0, and run to the
 * end as with -1.
 * @example
 * tf.slice([[1, 2, 3], [4, 5, 6]], [0, 1], [-1, 2]).print();
 */
export const slice = op(
  'slice',
  <T extends Tensor>(
    x: TensorInput<T>,
    begin: number | readonly number[] | Tensor,
    size?: number | readonly number[],
  ): T =>
    begin instanceof Tensor
      ? sliceAt(asTensor(x, 'x'), asTensor(begin, 'begin'), intOrInts(size ?? [], 'size'))
      : rust.slice(asTensor(x, 'x'), intOrInts(begin, 'begin'), intOrInts(size ?? [], 'size')),
);

/**
 * `x` with `update`, of the same rank, in place of the block that starts at `begin`, which is as in `slice`.
 * @example
 * tf.sliceUpdate([[1, 2], [3, 4]], [[9]], [1, 0]).print(); // → [[1, 2], [9, 4]]
 */
export const sliceUpdate = op(
  'sliceUpdate',
  <T extends Tensor>(x: TensorInput<T>, update: TensorInput, begin: number | readonly number[] | Tensor): T => {
    const input = wholeOperand(x, 'x', update);
    return rust.slice_update(input, asTensor(update, 'update', input.dtype), intTensor(begin, 'begin'));
  },
);

/**
 * Cuts `x` along `axis` into a number of equal parts, or into parts of the given sizes, of which one may be -1.
 * @example
 * tf.split([1, 2, 3], [1, -1])[1].print(); // → [2, 3]
 */
export const split = op(
  'split',
  <T extends Tensor>(x: TensorInput, numOrSizeSplits: number | readonly number[], axis: number = 0): T[] =>
    typeof numOrSizeSplits === 'number'
      ? rust.split_evenly(asTensor(x, 'x'), int(numOrSizeSplits, 'numOrSizeSplits'), oneAxis(axis))
      : rust.split(asTensor(x, 'x'), intArray(numOrSizeSplits, 'numOrSizeSplits'), oneAxis(axis)),
);

/**
 * The slices of `x` along `axis`, each without that axis.
 * @example
 * tf.unstack([[1, 2], [3, 4]])[1].print(); // → [3, 4]
 */
export const unstack = op('unstack', (x: TensorInput, axis: number = 0): Tensor[] =>
  rust.unstack(asTensor(x, 'x'), oneAxis(axis)),
);
