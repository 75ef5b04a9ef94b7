// Elementwise arithmetic, comparisons and casts. Those that shapes need have a formula too, for small values.
import {isInteger, type DataType} from '../../core/dtype.js';
import {refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import {dtypeOfCode} from '../element-types.js';
import * as tf from '../tf.js';
import {converted, elementwise} from '../values/layout.js';
import {computed, type Formula} from '../values/small.js';
import type {Value} from '../values/value.js';
import {IGNORED, NUMBER, oneOf, operator, simple} from './operator.js';

type TensorOp = (...operands: Tensor[]) => Tensor;

/** The result has `dtype`, or else that of the last operand. */
function lifted(run: TensorOp, formula?: Formula, dtype?: DataType): (...operands: Value[]) => Value {
  if (!formula) return (...operands) => elementwise(run, ...operands);
  return (...operands) => computed(formula, dtype ?? operands.at(-1)!.dtype, operands) ?? elementwise(run, ...operands);
}

/** The remainder with the sign of `a`. */
function truncatedRemainder(a: Tensor, b: Tensor): Tensor {
  if (a.dtype.startsWith('u')) return tf.mod(a, b);
  const zero = tf.zeros([], a.dtype);
  const isNegative = tf.less(a, zero);
  // A divisor with the sign of `a` gives that sign to the remainder.
  return tf.mod(a, tf.where(tf.equal(isNegative, tf.less(b, zero)), b, tf.neg(b)));
}

/** Integers are rounded towards zero. */
const quotient = (a: Tensor, b: Tensor): Tensor =>
  isInteger(a.dtype) ? tf.floorDiv(tf.sub(a, truncatedRemainder(a, b)), b) : tf.div(a, b);

export const add = lifted(tf.add, (a, b) => a + b);
export const subtract = lifted(tf.sub, (a, b) => a - b);
export const multiply = lifted(tf.mul, (a, b) => a * b);
export const divide = lifted(quotient, (a, b) => a / b);
export const maximum = lifted(tf.maximum, (a, b) => Math.max(a, b));
export const minimum = lifted(tf.minimum, (a, b) => Math.min(a, b));

export function cast(x: Value, dtype: DataType): Value {
  if (x.dtype === dtype) return x;
  if (x.dtype === 'string' || dtype === 'string') refuse(`a cast from ${x.dtype} to ${dtype} is not supported`);
  return computed((a) => a, dtype, [x]) ?? elementwise((tensor) => tf.cast(tensor, dtype), x);
}

/** The result has the base's dtype. Promotion would take a float32 to a power of int64 in float64. */
const power = (base: Tensor, exponent: Tensor): Tensor =>
  converted(tf.pow(base, isInteger(base.dtype) ? exponent : converted(exponent, base.dtype)), base.dtype);

/** A plain number to combine with `x`, whose dtype that keeps. */
export const numberLike = (x: Value, value: number): Tensor => tf.scalar(value, x.dtype);

const unary = (run: (x: Tensor) => Tensor, formula?: Formula, dtype?: DataType) =>
  simple('X', lifted(run, formula, dtype));
const binary = (run: TensorOp, formula?: Formula, dtype?: DataType) => simple('A B', lifted(run, formula, dtype));
const variadic = (combine: (a: Value, b: Value) => Value) =>
  simple('data...', (...operands) => operands.reduce((a, b) => combine(a, b)));

const CAST_OPTIONS = {saturate: IGNORED, round_mode: IGNORED};

export const ARITHMETIC = {
  Add: simple('A B', add),
  Sub: simple('A B', subtract),
  Mul: simple('A B', multiply),
  Div: simple('A B', divide),
  Pow: binary(power),
  Mod: operator('A B', {fmod: 0}, ({fmod}) =>
    fmod ? lifted(truncatedRemainder, (a, b) => a % b) : lifted(tf.mod, (a, b) => (a % b) + ((a % b) * b < 0 ? b : 0)),
  ),
  Max: variadic(maximum),
  Min: variadic(minimum),
  Sum: variadic(add),
  Mean: simple('data...', (...operands) =>
    divide(
      operands.reduce((a, b) => add(a, b)),
      numberLike(operands[0], operands.length),
    ),
  ),

  Abs: unary(tf.abs, Math.abs),
  Neg: unary(tf.neg, (x) => -x),
  Ceil: unary(tf.ceil, Math.ceil),
  Floor: unary(tf.floor, Math.floor),
  Sqrt: unary(tf.sqrt, Math.sqrt),
  Reciprocal: unary(tf.reciprocal, (x) => 1 / x),
  Round: unary(tf.round),
  Sign: unary((x) => (isInteger(x.dtype) ? tf.sign(x) : tf.where(tf.isNaN(x), x, tf.sign(x)))),
  Exp: unary(tf.exp),
  Log: unary(tf.log),
  Erf: unary(tf.erf),
  Sin: unary(tf.sin),
  Cos: unary(tf.cos),
  Tan: unary(tf.tan),
  Asin: unary(tf.asin),
  Acos: unary(tf.acos),
  Atan: unary(tf.atan),
  Sinh: unary(tf.sinh),
  Cosh: unary(tf.cosh),
  Asinh: unary(tf.asinh),
  Acosh: unary(tf.acosh),
  Atanh: unary(tf.atanh),

  Equal: binary(tf.equal, (a, b) => a === b, 'bool'),
  Less: binary(tf.less, (a, b) => a < b, 'bool'),
  LessOrEqual: binary(tf.lessEqual, (a, b) => a <= b, 'bool'),
  Greater: binary(tf.greater, (a, b) => a > b, 'bool'),
  GreaterOrEqual: binary(tf.greaterEqual, (a, b) => a >= b, 'bool'),
  And: binary(tf.logicalAnd, (a, b) => a & b),
  Or: binary(tf.logicalOr, (a, b) => a | b),
  Xor: binary(tf.logicalXor, (a, b) => a ^ b),
  Not: unary(tf.logicalNot, (x) => !x),
  Where: simple(
    'condition X Y',
    lifted(tf.where, (condition, a, b) => (condition ? a : b)),
  ),
  IsNaN: unary(tf.isNaN),
  IsInf: operator('X', {detect_negative: 1, detect_positive: 1}, ({detect_negative, detect_positive}) =>
    lifted((x) => {
      if (detect_negative && detect_positive) return tf.isInf(x);
      return tf.equal(x, detect_negative ? -Infinity : detect_positive ? Infinity : NaN);
    }),
  ),

  BitwiseAnd: binary(tf.bitwiseAnd),
  BitwiseOr: binary(tf.bitwiseOr),
  BitwiseXor: binary(tf.bitwiseXor),
  BitwiseNot: unary(tf.bitwiseNot),
  BitShift: operator('X Y', {direction: oneOf('LEFT', 'RIGHT')}, ({direction}) =>
    lifted(direction === 'LEFT' ? tf.leftShift : tf.rightShift),
  ),

  Cast: operator('input', {to: NUMBER, ...CAST_OPTIONS}, ({to}) => {
    const dtype = dtypeOfCode(to);
    return (x) => cast(x, dtype);
  }),
  CastLike: operator('input target_type', CAST_OPTIONS, () => (x, like) => cast(x, like.dtype)),
};
