// Every op here broadcasts its operands and promotes their dtypes.
import {operand, wholeOperand} from '../../core/convert.js';
import {dtypeCode} from '../../core/dtype.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {ones, zeros} from '../create/values.js';
import {equal} from './comparison.js';
import {binary, row} from './rows.js';
import {where} from './select.js';

/**
 * `a + b`. Integers wrap.
 * @example
 * tf.add([[1], [2]], [10, 20, 30]).print();
 */
export const add = binary('add');
/**
 * `a - b`. Integers wrap.
 * @example
 * tf.sub([[1, 2], [3, 4]], [1, 2]).print(); // → [[0, 0], [2, 2]]
 */
export const sub = binary('sub');
/**
 * `a * b`. Integers wrap.
 * @example
 * tf.mul([[1], [2]], [3, 4]).print(); // → [[3, 4], [6, 8]]
 */
export const mul = binary('mul');
/**
 * The remainder of `a / b`, with the sign of `b`.
 * @example
 * tf.mod([7, -7], 3).print(); // → [1, 2]
 */
export const mod = binary('mod');
/** `(a - b)²`. */
export const squaredDifference = binary('squaredDifference');
/**
 * The larger of each pair, or NaN if either is NaN.
 * @example
 * tf.maximum([1, 5], 3).print(); // → [3, 5]
 */
export const maximum = binary('maximum');
/**
 * The smaller of each pair, or NaN if either is NaN.
 * @example
 * tf.minimum([1, 5], 3).print(); // → [1, 3]
 */
export const minimum = binary('minimum');
/** `a` where it is not negative, and `a * b` elsewhere. */
export const prelu = binary('prelu');

const divide = row('div');
const divideDown = row('floorDiv');

/** `a / b` rounded down, in the operands' dtype, which plain whole numbers leave int32. An integer over zero gives zero. */
export const floorDiv = op('floorDiv', <T extends Tensor>(a: TensorInput, b: TensorInput): T =>
  rust.binary(divideDown(), wholeOperand(a, 'a', b), wholeOperand(b, 'b', a)),
);

/**
 * `a / b`. As in tfjs, a quotient of int32s is rounded down; other integers divide as float64, as in NumPy.
 * @example
 * tf.div([1, 3], 2).print(); // → [0.5, 1.5]
 */
export const div = op('div', <T extends Tensor>(a: TensorInput, b: TensorInput): T => {
  const x = operand(a, 'a', b);
  const y = operand(b, 'b', a);
  const floors = rust.floors_quotient(dtypeCode(x.dtype), dtypeCode(y.dtype));
  return rust.binary(floors ? divideDown() : divide(), x, y);
});

/** Like `div`, but 0 wherever `b` is 0. */
export const divNoNan = op('divNoNan', <T extends Tensor>(a: TensorInput, b: TensorInput): T => {
  const divisor = operand(b, 'b', a);
  const isZero = equal(divisor, zeros([], divisor.dtype));
  // Dividing by 0 where the quotient is not used would still make the gradient NaN.
  const quotient = div(operand(a, 'a', b), where(isZero, ones([], divisor.dtype), divisor));
  return where(isZero, zeros([], quotient.dtype), quotient) as T;
});
