import {count, float, intArray} from '../../core/arguments.js';
import {listeners} from '../../core/calls.js';
import {asTensor, constant} from '../../core/convert.js';
import {dtypeCode, isInteger, type DataType} from '../../core/dtype.js';
import {expected, refuse} from '../../core/errors.js';
import {firstDtype} from '../../core/infer.js';
import {op} from '../../core/op.js';
import type {Rank} from '../../core/rank.js';
import type {Scalar, ScalarLike, Tensor, Tensor1D, TensorInput, TensorLike} from '../../core/tensor.js';
import {nestingOf, upload} from '../../core/upload.js';
import * as rust from '../../generated/exports.js';
import {row} from '../elementwise/rows.js';

/**
 * Copies a flat typed array, nested arrays or one value into a new tensor. The shape and dtype default to the values' own.
 * @example
 * tf.tensor(new Float32Array([1, 2, 3, 4]), [2, 2]).print();
 * tf.tensor([[1, 2], [3, 4]], undefined, 'int8').print();
 */
export const tensor = op(
  'tensor',
  <R extends Rank>(values: TensorLike, shape?: readonly number[], dtype?: DataType): Tensor<R> =>
    upload(values, shape, dtype, 'values'),
);

/**
 * A tensor of rank 0.
 * @example
 * tf.scalar(3).print(); // → 3
 */
export const scalar = op('scalar', (value: ScalarLike, dtype?: DataType): Scalar =>
  constant(value, 'value', dtype ?? firstDtype(value)),
);

/** A tensor of rank 1. */
export const tensor1d = op('tensor1d', (values: TensorLike, dtype?: DataType): Tensor1D => {
  if (nestingOf(values, dtype).length !== 1) expected('values', 'a flat array', values);
  return upload(values, undefined, dtype, 'values');
});

type FixedRank<R extends Rank> = (values: TensorLike, shape?: readonly number[], dtype?: DataType) => Tensor<R>;

/* @__NO_SIDE_EFFECTS__ */
function ofRank<R extends Rank>(rank: number): FixedRank<R> {
  return op(`tensor${rank}d`, (values: TensorLike, shape?: readonly number[], dtype?: DataType): Tensor<R> => {
    if (shape != null && shape.length !== rank) expected('shape', `a list of ${rank} sizes`, shape);
    const depth = nestingOf(values, dtype).length;
    if (depth !== rank && (depth !== 1 || shape == null))
      expected('values', `nested ${rank} deep, or flat with a shape`, values);
    return upload(values, shape, dtype, 'values');
  });
}

/**
 * A tensor of rank 2, from nested arrays or from flat values and a shape.
 * @example
 * tf.tensor2d([1, 2, 3, 4], [2, 2]).print(); // → [[1, 2], [3, 4]]
 */
export const tensor2d = ofRank<Rank.R2>(2);
/** A tensor of rank 3, from nested arrays or from flat values and a shape. */
export const tensor3d = ofRank<Rank.R3>(3);
/** A tensor of rank 4, from nested arrays or from flat values and a shape. */
export const tensor4d = ofRank<Rank.R4>(4);
/** A tensor of rank 5, from nested arrays or from flat values and a shape. */
export const tensor5d = ofRank<Rank.R5>(5);
/** A tensor of rank 6, from nested arrays or from flat values and a shape. */
export const tensor6d = ofRank<Rank.R6>(6);

/**
 * A tensor with `value` in every element.
 * @example
 * tf.fill([3], 7).print(); // → [7, 7, 7]
 */
export const fill = op(
  'fill',
  <R extends Rank>(shape: readonly number[], value: ScalarLike, dtype?: DataType): Tensor<R> =>
    rust.broadcast_to(constant(value, 'value', dtype ?? firstDtype(value)), intArray(shape, 'shape')),
);

/**
 * A tensor of zeros, falses or empty strings.
 * @example
 * tf.zeros([2, 2], 'int32').print(); // → [[0, 0], [0, 0]]
 */
export const zeros = op('zeros', <R extends Rank>(shape: readonly number[], dtype: DataType = 'float32'): Tensor<R> =>
  fill(shape, 0, dtype),
);

/**
 * A tensor of ones or trues.
 * @example
 * tf.ones([3]).print(); // → [1, 1, 1]
 */
export const ones = op('ones', <R extends Rank>(shape: readonly number[], dtype: DataType = 'float32'): Tensor<R> =>
  fill(shape, 1, dtype),
);

/**
 * The numbers from `start` up to but not including `stop`. As in tfjs, a step of 1 also counts down.
 * @example
 * tf.range(0, 10, 2, 'int32').print();
 */
export const range = op(
  'range',
  (start: number, stop: number, step: number = 1, dtype: DataType = 'float32'): Tensor1D => {
    const distance = float(stop, 'stop') - float(start, 'start');
    const stride = float(step, 'step') === 1 && distance < 0 ? -1 : step;
    if (!Number.isFinite(distance / stride) || !Number.isFinite(stride)) {
      refuse(`start, stop and step must be finite and step must not be 0, got ${start}, ${stop} and ${step}`);
    }
    const length = count(Math.max(0, Math.ceil(distance / stride)), 'the number of steps');
    return rust.arithmetic_sequence(start, stride, length, dtypeCode(dtype));
  },
);

const floorRow = row('floor');

/**
 * `num` evenly spaced numbers from `start` to `stop`, both included. For an integer `dtype` they are rounded down.
 * @example
 * tf.linspace(0, 1, 3).print(); // → [0, 0.5, 1]
 */
export const linspace = op(
  'linspace',
  (start: number, stop: number, num: number, dtype: DataType = 'float32'): Tensor1D => {
    if (count(num, 'num') === 0) expected('num', '1 or more', num);
    const code = dtypeCode(dtype);
    if (isInteger(dtype)) return rust.convert(rust.unary(floorRow(), linspace(start, stop, num, 'float64')), code);
    const step = (float(stop, 'stop') - float(start, 'start')) / Math.max(1, num - 1);
    const values = rust.arithmetic_sequence<Tensor1D>(start, step, num, code);
    if (num === 1 || start + step * (num - 1) === stop) return values;
    // Rounding has kept the steps from ending at `stop`.
    return rust.slice_update(values, fill([1], stop, dtype), constant(num - 1, 'num', 'int32'));
  },
);

function filledLike<T extends Tensor>(x: Tensor, value: number): T {
  const result = fill(x.shape, value, x.dtype);
  listeners.tape?.recordConstant(x, result);
  return result as T;
}

/**
 * Zeros with the shape and dtype of `x`.
 * @example
 * tf.zerosLike([4, 5]).print(); // → [0, 0]
 */
export const zerosLike = op('zerosLike', <T extends Tensor>(x: TensorInput<T>): T => filledLike(asTensor(x, 'x'), 0));

/** Ones with the shape and dtype of `x`. */
export const onesLike = op('onesLike', <T extends Tensor>(x: TensorInput<T>): T => filledLike(asTensor(x, 'x'), 1));
