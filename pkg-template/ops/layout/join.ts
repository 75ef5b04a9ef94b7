// Ops that take several tensors or shapes.
import {intArray, oneAxis} from '../../core/arguments.js';
import {asTensor, asTensors, constant, nonEmptyList, operand} from '../../core/convert.js';
import {refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {ScalarLike, Tensor, Tensor1D, TensorInput} from '../../core/tensor.js';
import {checkSize} from '../../core/upload.js';
import * as rust from '../../generated/exports.js';
import {tensor1d} from '../create/values.js';
import {broadcastTo} from './shape.js';

/**
 * Joins tensors along an existing axis.
 * @example
 * tf.concat([[[1, 2]], [[3, 4]]], 1).print();
 */
export const concat = op('concat', <T extends Tensor>(tensors: readonly TensorInput<T>[], axis: number = 0): T =>
  rust.concat(asTensors(tensors, 'tensors'), oneAxis(axis)),
);

/**
 * Joins tensors of one shape and dtype along a new axis.
 * @example
 * tf.stack([[1, 2], [3, 4]], 1).print(); // → [[1, 3], [2, 4]]
 */
export const stack = op('stack', <T extends Tensor>(tensors: readonly TensorInput<T>[], axis: number = 0): Tensor =>
  rust.stack(asTensors(tensors, 'tensors'), oneAxis(axis)),
);

/**
 * Stacks tensors of one rank and dtype, each in the corner of a slice of `paddedShape` that is filled with `value`.
 * A size of -1, or no shape at all, means the longest on that axis.
 * @example
 * tf.paddedStack([[1], [2, 3, 4]]).print();
 */
export const paddedStack = op(
  'paddedStack',
  (tensors: readonly TensorInput[], paddedShape?: readonly number[] | null, value: ScalarLike = 0): Tensor => {
    const inputs = nonEmptyList(tensors);
    const padding = constant(value, 'value', inputs[0].dtype);
    const shape = intArray(paddedShape ?? inputs[0].shape.map(() => -1), 'paddedShape');
    return rust.padded_stack(asTensors(inputs, 'tensors'), shape, padding);
  },
);

const commonShape = (shapes: unknown[]): number[] =>
  shapes.reduce<number[]>((common, shape) => rust.broadcast_shapes(common, intArray(shape, 'each shape')), []);

/**
 * The shape that all the given ones broadcast to.
 * @example
 * console.log(tf.broadcastShapes([2, 1], [3], []));
 */
export const broadcastShapes = op('broadcastShapes', (...shapes: (readonly number[])[]): number[] =>
  commonShape(shapes),
);

/** Stretches each tensor to the shape that they all broadcast to. */
export const broadcastArrays = op('broadcastArrays', (tensors: readonly TensorInput[]): Tensor[] => {
  const inputs = asTensors(tensors, 'tensors', operand);
  const shape = commonShape(inputs.map((x) => x.shape));
  for (const {dtype} of inputs) checkSize(shape, dtype);
  return inputs.map((x) => broadcastTo(x, shape));
});

const UNKNOWN = -1;

/** Like `broadcastShapes`, for two shapes held in int32 vectors. A size of -1 is unknown, and stays so beside 1. */
export const broadcastArgs = op('broadcastArgs', (s0: TensorInput, s1: TensorInput): Tensor1D => {
  const shapes = [s0, s1].map((value, i) => {
    const x = asTensor(value, `s${i}`, 'int32');
    if (x.rank !== 1 || x.dtype !== 'int32') refuse(`s${i} must be an int32 vector, got ${x.dtype} [${x.shape}]`);
    return x.dataSync();
  });
  const common = commonShape(shapes.map((shape) => shape.map((size) => (size === UNKNOWN ? 1 : size))));
  const isUnknown = (axis: number) =>
    common[axis] === 1 && shapes.some((shape) => shape.at(axis - common.length) === UNKNOWN);
  return tensor1d(
    common.map((size, axis) => (isUnknown(axis) ? UNKNOWN : size)),
    'int32',
  );
});
