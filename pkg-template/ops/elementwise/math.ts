// Elementwise maths. docs/accuracy.md gives each function's dtypes and its error.
import {asTensor, operand, partnerAmong, wholeOperand} from '../../core/convert.js';
import {isComplex, isIntegral, isTfjsDtype} from '../../core/dtype.js';
import {refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {maximum, minimum} from './arithmetic.js';
import {asFloat} from './cast.js';
import * as complex from './complex-math.js';
import {binary, unary} from './rows.js';

/**
 * The absolute value, or the modulus of a complex number.
 * @example
 * tf.abs([-1, 2]).print(); // → [1, 2]
 */
export const abs = unary('abs');
/** `-x`. Integers wrap. */
export const neg = unary('neg');
/**
 * `x * x`. Integers wrap.
 * @example
 * tf.square([-2, 3]).print(); // → [4, 9]
 */
export const square = unary('square');
/** -1, 0 or 1. As in tfjs, NaN gives 0. */
export const sign = unary('sign');
/**
 * Rounds to the nearest whole number, and halves to the even one.
 * @example
 * tf.round([1.5, 2.5, 2.6]).print(); // → [2, 2, 3]
 */
export const round = unary('round', undefined, complex.round);
/** Rounds floats up. */
export const ceil = unary('ceil', 'float32');
/**
 * Rounds floats down.
 * @example
 * tf.floor([1.5, -1.5]).print(); // → [1, -2]
 */
export const floor = unary('floor', 'float32');
/**
 * The square root of floats.
 * @example
 * tf.sqrt([4, 9]).print(); // → [2, 3]
 */
export const sqrt = unary('sqrt', 'float32', complex.sqrt);
/** `1 / sqrt(x)` of floats. */
export const rsqrt = unary('rsqrt', 'float32');
/** `1 / x`, as floats. */
export const reciprocal = unary('reciprocal', undefined, complex.reciprocal);
/**
 * Whether each element is NaN.
 * @example
 * tf.isNaN([1, NaN]).print(); // → [false, true]
 */
export const isNaN = unary('isNaN', undefined, complex.isNaN);
/** Whether each element is infinite. */
export const isInf = unary('isInf', undefined, complex.isInf);
/** Whether each element is neither infinite nor NaN. */
export const isFinite = unary('isFinite', undefined, complex.isFinite);

/**
 * `e` to the power `x`.
 * @example
 * tf.exp([0, 1, -Infinity]).print();
 */
export const exp = unary('exp', undefined, complex.exp);
/** `exp(x) - 1`, accurate near zero. */
export const expm1 = unary('expm1');
/**
 * The natural logarithm of floats.
 * @example
 * tf.log([1, 0]).print(); // → [0, -Infinity]
 */
export const log = unary('log', 'float32', complex.log);
/** `log(1 + x)`, accurate near zero. */
export const log1p = unary('log1p');
/** The logarithm to base 2. A power of 2 gives exactly a whole number. */
export const log2 = unary('log2', undefined, complex.log2);
/** The logarithm to base 10. A power of 10 gives exactly a whole number. */
export const log10 = unary('log10', undefined, complex.log10);
/** The sine of floats in radians, accurate however large they are. */
export const sin = unary('sin', 'float32', complex.sin);
/** The cosine of floats in radians, accurate however large they are. */
export const cos = unary('cos', 'float32', complex.cos);
/** The tangent of floats in radians, accurate however large they are. */
export const tan = unary('tan', 'float32', complex.tan);
/** The inverse sine, from -π/2 to π/2. */
export const asin = unary('asin');
/** The inverse cosine, from 0 to π. */
export const acos = unary('acos');
/** The inverse tangent, from -π/2 to π/2. */
export const atan = unary('atan');
/** The angle of the point `(b, a)`, from -π to π. The operands broadcast. */
export const atan2 = binary('atan2');
/** The hyperbolic sine. */
export const sinh = unary('sinh', undefined, complex.sinh);
/** The hyperbolic cosine of floats. */
export const cosh = unary('cosh', 'float32', complex.cosh);
/** The hyperbolic tangent of floats. */
export const tanh = unary('tanh', 'float32', complex.tanh);
/** The inverse hyperbolic sine. */
export const asinh = unary('asinh');
/** The inverse hyperbolic cosine. */
export const acosh = unary('acosh');
/** The inverse hyperbolic tangent. */
export const atanh = unary('atanh');
/** The Gauss error function. */
export const erf = unary('erf');

/**
 * `base` to the power `exp`; the two broadcast. Integers wrap, and a negative power in an integer tensor is truncated
 * towards zero.
 * @example
 * tf.pow([[2], [10]], [1, 2, 3]).print();
 */
export const pow = op('pow', <T extends Tensor>(base: TensorInput, exp: TensorInput): T => {
  const x = operand(base, 'base', exp);
  // In the base's dtype, a negative power of an integer would be truncated to 0.
  const isReciprocal = typeof exp === 'number' && exp < 0 && !isTfjsDtype(x.dtype);
  const exponent = isReciprocal ? asTensor(exp, 'exp', 'float64') : operand(exp, 'exp', base);
  return isComplex(x.dtype) || isComplex(exponent.dtype)
    ? (complex.pow(x, exponent, exp) as T)
    : rust.power(x, exponent);
});

function clipByTensors(x: TensorInput, low: TensorInput, high: TensorInput): Tensor {
  const partner = partnerAmong([x, low, high]);
  const input = wholeOperand(x, 'x', partner);
  // An open end is left out, as it would turn integers into floats.
  const raised = low === -Infinity ? input : maximum(input, wholeOperand(low, 'clipValueMin', partner));
  return high === Infinity ? raised : minimum(raised, wholeOperand(high, 'clipValueMax', partner));
}

/**
 * Limits each element to the given range. NaN stays, and so does the dtype, unless integers meet a fractional bound.
 * Bounds that are tensors or lists broadcast and promote as in `minimum(maximum(x, clipValueMin), clipValueMax)`.
 * A plain infinity leaves that end open.
 * @example
 * tf.clipByValue([-5, 0.5, 7], 0, 1).print();
 */
export const clipByValue = op(
  'clipByValue',
  <T extends Tensor>(x: TensorInput<T>, clipValueMin: TensorInput, clipValueMax: TensorInput): T => {
    if (typeof clipValueMin !== 'number' || typeof clipValueMax !== 'number') {
      return clipByTensors(x, clipValueMin, clipValueMax) as T;
    }
    const input = asTensor(x, 'x');
    if (!(clipValueMin <= clipValueMax))
      refuse(`clipValueMin must be at most clipValueMax, got ${clipValueMin} and ${clipValueMax}`);
    // Truncated, a bound such as 0.5 would let through a value beyond it.
    const needsFloats = isIntegral(input.dtype) && (clipValueMin % 1 || clipValueMax % 1);
    return rust.clip_by_value(needsFloats ? asFloat(input) : input, clipValueMin, clipValueMax);
  },
);
