// The rules for the rows of Rust's elementwise tables, by their names there.
import {isComplex} from '../../core/dtype.js';
import type {Tensor} from '../../core/tensor.js';
import {sigmoid} from '../../ops/elementwise/activations.js';
import {add, div, divNoNan, mul, sub} from '../../ops/elementwise/arithmetic.js';
import {asFloat} from '../../ops/elementwise/cast.js';
import {greater, greaterEqual, less, lessEqual, logicalAnd} from '../../ops/elementwise/comparison.js';
import {abs, cos, cosh, erf, exp, floor, neg, sign, sin, sinh, sqrt, square} from '../../ops/elementwise/math.js';
import {where} from '../../ops/elementwise/select.js';
import {conjugate} from '../backward.js';
import {stepwise, unchanged, type Call} from '../rule.js';

/** A row of one operand gets no `b`. */
export type RowRule = (call: Call, a: Tensor, b: Tensor) => void;
export type Slope = (dy: Tensor, at: Tensor) => Tensor;

const fromInput =
  (slope: Slope): RowRule =>
  (call, x) =>
    call.pass(x, [x], (dy, x) => slope(dy, asFloat(x)));

const fromResult =
  (slope: Slope): RowRule =>
  (call, x) =>
    call.pass(x, [call.result], slope);

type PairSlope = (dy: Tensor, a: Tensor, b: Tensor) => Tensor;

const fromBoth =
  (forA: PairSlope, forB: PairSlope): RowRule =>
  (call, a, b) => {
    call.pass(a, [a, b], (dy, a, b) => forA(dy, asFloat(a), asFloat(b)));
    call.pass(b, [a, b], (dy, a, b) => forB(dy, asFloat(a), asFloat(b)));
  };

/** Unlike a product with the mask, this gives 0 also where `dy` is infinite. */
export const masked = (dy: Tensor, mask: Tensor): Tensor => where(mask, dy, 0);

const oneLessSquare = (x: Tensor): Tensor => mul(sub(1, x), add(x, 1));
const squaredNorm = (a: Tensor, b: Tensor): Tensor => add(square(a), square(b));

/** The slope of `x * sigmoid(u)`, where `stretch` is `x` times the slope of `u`. */
function gatedSlope(u: Tensor, stretch: Tensor): Tensor {
  const gate = sigmoid(u);
  return mul(gate, add(mul(stretch, sub(1, gate)), 1));
}

function geluSlope(x: Tensor): Tensor {
  const density = mul(exp(mul(square(x), -0.5)), Math.SQRT1_2 / Math.sqrt(Math.PI));
  return add(mul(add(erf(mul(x, Math.SQRT1_2)), 1), 0.5), mul(x, density));
}

function geluTanhSlope(x: Tensor): Tensor {
  const linear = mul(x, Math.sqrt(8 / Math.PI));
  const cubic = mul(mul(square(x), 0.044715), linear);
  return gatedSlope(add(linear, cubic), add(linear, mul(cubic, 3)));
}

const SELU_SLOPE = 1.0507009873554805;
const SELU_DEPTH = 1.7580993408473768;

const reluSlope: Slope = (dy, y) => masked(dy, greater(y, 0));
const eluSlope: Slope = (dy, y) => where(greater(y, 0), dy, mul(dy, add(y, 1)));
const sigmoidSlope: Slope = (dy, y) => mul(dy, mul(y, sub(1, y)));

/** The activations whose slope follows from their result, which is all that a fused op has. */
export const SLOPES_AT_RESULT: Partial<Record<string, Slope>> = {relu: reluSlope, elu: eluSlope, sigmoid: sigmoidSlope};

const divide: RowRule = (call, a, b) => {
  call.pass(a, [b], (dy, b) => div(dy, b));
  call.pass(b, [a, b], (dy, a, b) => mul(div(dy, b), neg(div(asFloat(a), b))));
};

export const ROWS: Record<string, RowRule> = {
  add(call, a, b) {
    call.pass(a, [], unchanged);
    call.pass(b, [], unchanged);
  },
  sub(call, a, b) {
    call.pass(a, [], unchanged);
    call.pass(b, [], neg);
  },
  mul(call, a, b) {
    call.pass(a, [b], mul);
    call.pass(b, [a], mul);
  },
  div: divide,
  // This is what `div` does to int32, whose gradient tfjs takes as if they were floats.
  floorDiv: (call, a, b) => (call.result.dtype === 'int32' ? divide(call, a, b) : stepwise(call, a, b)),
  mod(call, a, b) {
    call.pass(a, [], unchanged);
    call.pass(b, [a, b], (dy, a, b) => mul(dy, neg(floor(div(asFloat(a), b)))));
  },
  squaredDifference: fromBoth(
    (dy, a, b) => mul(dy, mul(sub(a, b), 2)),
    (dy, a, b) => mul(dy, mul(sub(b, a), 2)),
  ),
  maximum: fromBoth(
    (dy, a, b) => masked(dy, greaterEqual(a, b)),
    (dy, a, b) => masked(dy, less(a, b)),
  ),
  minimum: fromBoth(
    (dy, a, b) => masked(dy, lessEqual(a, b)),
    (dy, a, b) => masked(dy, greater(a, b)),
  ),
  prelu: fromBoth(
    (dy, x, slope) => where(greater(x, 0), dy, mul(dy, slope)),
    (dy, x) => masked(mul(dy, x), lessEqual(x, 0)),
  ),
  atan2: fromBoth(
    (dy, a, b) => mul(dy, div(b, squaredNorm(a, b))),
    (dy, a, b) => mul(dy, div(neg(a), squaredNorm(a, b))),
  ),

  neg: (call, x) => call.pass(x, [], neg),
  abs: fromInput((dy, x) => (isComplex(x.dtype) ? mul(conjugate(x), divNoNan(dy, abs(x))) : mul(dy, sign(x)))),
  square: fromInput((dy, x) => mul(dy, add(x, x))),
  sqrt: fromResult((dy, y) => div(dy, add(y, y))),
  rsqrt: fromResult((dy, y) => mul(mul(dy, -0.5), mul(square(y), y))),
  reciprocal: fromResult((dy, y) => neg(mul(dy, square(y)))),
  exp: fromResult(mul),
  expm1: fromInput((dy, x) => mul(dy, exp(x))),
  log: fromInput(div),
  log2: fromInput((dy, x) => div(dy, mul(x, Math.LN2))),
  log10: fromInput((dy, x) => div(dy, mul(x, Math.LN10))),
  log1p: fromInput((dy, x) => div(dy, add(x, 1))),
  sin: fromInput((dy, x) => mul(dy, cos(x))),
  cos: fromInput((dy, x) => neg(mul(dy, sin(x)))),
  tan: fromResult((dy, y) => mul(dy, add(square(y), 1))),
  asin: fromInput((dy, x) => div(dy, sqrt(oneLessSquare(x)))),
  acos: fromInput((dy, x) => neg(div(dy, sqrt(oneLessSquare(x))))),
  atan: fromInput((dy, x) => div(dy, add(square(x), 1))),
  sinh: fromInput((dy, x) => mul(dy, cosh(x))),
  cosh: fromInput((dy, x) => mul(dy, sinh(x))),
  tanh: fromResult((dy, y) => mul(dy, sub(1, square(y)))),
  asinh: fromResult((dy, y) => div(dy, cosh(y))),
  acosh: fromResult((dy, y) => div(dy, sinh(y))),
  atanh: fromInput((dy, x) => div(dy, oneLessSquare(x))),
  erf: fromInput((dy, x) => mul(mul(dy, 2 / Math.sqrt(Math.PI)), exp(neg(square(x))))),

  relu: fromResult(reluSlope),
  elu: fromResult(eluSlope),
  sigmoid: fromResult(sigmoidSlope),
  relu6: fromInput((dy, x) => masked(dy, logicalAnd(greater(x, 0), lessEqual(x, 6)))),
  selu: fromResult((dy, y) => mul(dy, where(greater(y, 0), SELU_SLOPE, add(y, SELU_DEPTH)))),
  softplus: fromInput((dy, x) => mul(dy, sigmoid(x))),
  logSigmoid: fromInput((dy, x) => mul(dy, sigmoid(neg(x)))),
  silu: fromInput((dy, x) => mul(dy, gatedSlope(x, x))),
  gelu: fromInput((dy, x) => mul(dy, geluSlope(x))),
  geluTanh: fromInput((dy, x) => mul(dy, geluTanhSlope(x))),

  sign: stepwise,
  round: stepwise,
  ceil: stepwise,
  floor: stepwise,
  step: stepwise,
  isNaN: stepwise,
  isInf: stepwise,
  isFinite: stepwise,
  equal: stepwise,
  notEqual: stepwise,
  less: stepwise,
  lessEqual: stepwise,
};
