// The maths functions of complex numbers, spelt out in those of their parts, which also gives them their gradients.
import {constant} from '../../core/convert.js';
import type {Tensor} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {upcastType} from '../../utilities/environment.js';
import {add, div, mul} from './arithmetic.js';
import {cast} from './cast.js';
import {equal, greater, less, logicalAnd, logicalOr, notEqual} from './comparison.js';
import {binary} from './rows.js';
import {where} from './select.js';

/** Runs the row of that name. The public ops cannot serve, as they import this file. */
const apply = (name: string, x: Tensor): Tensor => rust.unary(rust.find_elementwise(name), x);
const atan2 = binary('atan2');
const abs = (x: Tensor): Tensor => apply('abs', x);
const neg = (x: Tensor): Tensor => apply('neg', x);

const partsOf = (z: Tensor): Tensor[] => [rust.real(z), rust.imag(z)];

/** `f` of the real parts and of the imaginary ones. */
export const partwise = <T extends Tensor>(z: Tensor, f: (part: Tensor) => Tensor): T =>
  rust.complex(f(rust.real(z)), f(rust.imag(z)));

/** `size * factor`, in which a factor of 0 outweighs a size that has overflowed. */
const scaled = (size: Tensor, factor: Tensor): Tensor =>
  mul(where(logicalAnd(apply('isInf', size), equal(factor, 0)), 1, size), factor);

/** `x cos(angle) + i y sin(angle)`. */
const onEllipse = (x: Tensor, y: Tensor, angle: Tensor): Tensor =>
  rust.complex(scaled(x, apply('cos', angle)), scaled(y, apply('sin', angle)));

// A product with i would turn an infinite part into NaN.
const timesI = (z: Tensor): Tensor => rust.complex(neg(rust.imag(z)), rust.real(z));
const overI = (z: Tensor): Tensor => neg(timesI(z));

export function exp(z: Tensor): Tensor {
  const size = apply('exp', rust.real(z));
  return onEllipse(size, size, rust.imag(z));
}

export const log = (z: Tensor): Tensor => rust.complex(apply('log', abs(z)), atan2(rust.imag(z), rust.real(z)));
export const log2 = (z: Tensor): Tensor => partwise(log(z), (part) => mul(part, Math.LOG2E));
export const log10 = (z: Tensor): Tensor => partwise(log(z), (part) => mul(part, Math.LOG10E));

export function sinh(z: Tensor): Tensor {
  const [a, b] = partsOf(z);
  return onEllipse(apply('sinh', a), apply('cosh', a), b);
}

export function cosh(z: Tensor): Tensor {
  const [a, b] = partsOf(z);
  return onEllipse(apply('cosh', a), apply('sinh', a), b);
}

/** By the formula for a sum, since `sinh / cosh` would overflow. */
export function tanh(z: Tensor): Tensor {
  const [a, b] = [apply('tanh', rust.real(z)), apply('tan', rust.imag(z))];
  return div(rust.complex(a, b), add(timesI(mul(a, b)), 1));
}

export const sin = (z: Tensor): Tensor => overI(sinh(timesI(z)));
export const cos = (z: Tensor): Tensor => cosh(timesI(z));
export const tan = (z: Tensor): Tensor => overI(tanh(timesI(z)));

/** The smaller part comes of a division, as a difference would cancel. */
export function sqrt(z: Tensor): Tensor {
  const [a, b] = partsOf(z);
  const isLeft = less(a, 0);
  const larger = apply('sqrt', add(mul(where(isLeft, neg(a), a), 0.5), mul(abs(z), 0.5)));
  const isUndivided = logicalOr(equal(larger, 0), apply('isInf', b));
  const smaller = div(b, where(isUndivided, 1, mul(larger, 2)));
  // Unlike `b < 0`, this tells -0 from 0, which lie on either side of the cut.
  const isBelow = less(atan2(b, -1), 0);
  const signed = (part: Tensor) => where(isBelow, neg(part), part);
  return rust.complex(where(isLeft, signed(smaller), larger), where(isLeft, signed(larger), smaller));
}

export const reciprocal = (z: Tensor): Tensor => div(1, z);
export const round = (z: Tensor): Tensor => partwise(z, (part) => apply('round', part));
export const isNaN = (z: Tensor): Tensor => notEqual(z, z);
export const isInf = (z: Tensor): Tensor => logicalOr(apply('isInf', rust.real(z)), apply('isInf', rust.imag(z)));
export const isFinite = (z: Tensor): Tensor =>
  logicalAnd(apply('isFinite', rust.real(z)), apply('isFinite', rust.imag(z)));

/** Up to this power, as in NumPy, whole ones are products, which keep `i²` at exactly -1. */
const MOST_FACTORS = 99;

function wholePower(z: Tensor, count: number): Tensor {
  if (count < 0) return reciprocal(wholePower(z, -count));
  if (count === 1) return z;
  const even = apply('square', wholePower(z, count >> 1));
  return count % 2 ? mul(even, z) : even;
}

function anyPower(z: Tensor, exponent: Tensor): Tensor {
  const isZero = equal(z, 0);
  const power = exp(mul(exponent, log(where(isZero, 1, z))));
  const ofZero = where(greater(rust.real(exponent), 0), 0, constant(NaN, 'a power', z.dtype));
  return where(logicalAnd(isZero, notEqual(exponent, 0)), ofZero, power);
}

/** `given` is the exponent as the caller wrote it. The work is in double precision, as a power magnifies rounding errors. */
export function pow(base: Tensor, exponent: Tensor, given: unknown): Tensor {
  const dtype = upcastType(base.dtype, exponent.dtype);
  const z = cast(base, 'complex128');
  const count = Number.isInteger(given) ? (given as number) : 0;
  return cast(count && Math.abs(count) <= MOST_FACTORS ? wholePower(z, count) : anyPower(z, exponent), dtype);
}
