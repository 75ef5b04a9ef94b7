import * as tf from 'tilewise';
import {check} from '../differences.mjs';

const names = (text) => text.split(/\s+/);
const within = (low, high, shape = [2, 5]) => ({shape, low, high});
const unary = (text, input) => names(text).map((name) => check(name, [input], (x) => tf[name](x)));

const BROADCASTS = [[[2, 3], [2, 3]], [[2, 1, 3], [4, 1]], [[], [3]], [[3], [1, 1]], [[0, 3], [1, 3]]]; // prettier-ignore
const binary = (text, low, high) =>
  names(text).flatMap((name) =>
    BROADCASTS.map((shapes) =>
      check(
        `${name} ${JSON.stringify(shapes)}`,
        shapes.map((shape) => within(low, high, shape)),
        tf[name],
      ),
    ),
  );

const complex = (name, f) =>
  check(
    `complex ${name}`,
    Array(4).fill(within(0.5, 1.5, [3, 3])),
    (a, b, c, d) => f(tf.complex(a, b), tf.complex(c, d)),
    {single: true},
  );

export default [
  ...unary('neg abs square exp expm1 sin cos atan sinh cosh tanh asinh erf sigmoid', within(-2, 2)),
  ...unary('relu relu6 elu selu softplus logSigmoid silu gelu leakyRelu', within(-8, 8, [20])),
  ...unary('sqrt rsqrt reciprocal log log2 log10 log1p', within(0.3, 3)),
  ...unary('tan asin acos atanh', within(-0.9, 0.9)),
  ...unary('acosh', within(1.2, 4)),
  ...unary('sign round ceil floor step isNaN isInf isFinite zerosLike onesLike', within(-3, 3)),
  check('approximate gelu', [within(-4, 4)], (x) => tf.gelu(x, true)),
  check('tanh, three times', [[4]], tf.tanh, {orders: 3}),
  ...binary('add sub mul squaredDifference maximum minimum prelu atan2', -2, 2),
  ...binary('div divNoNan pow mod floorDiv equal notEqual less lessEqual greater greaterEqual', 0.5, 3),
  check('one tensor as both operands', [[3]], (x) => x.add(x).mul(x).sub(x.mul(x))),
  check('addN', [[3], [3]], (a, b) => tf.addN([a, b, a])),
  check('a polynomial at 0', [{values: [[0], [-2]]}], (x) => x.pow([0, 1, 2, 3])),
  check('a power with the exponent 0', [{values: [2, 3]}, {values: 0}], tf.pow),
  check('divNoNan by 0', [[3], [3]], (a, b) => tf.divNoNan(a, b.mul([1, 0, 1]))),
  check('the root of relu', [{values: [-1, 2]}], (x) => x.relu().sqrt(), {orders: 1}),
  check('where', [[2, 3], [3]], (a, b) => tf.where(a.greater(0).logicalOr([[true], [false]]), a, b)),
  check('clipByValue', [[9]], (x) => x.clipByValue(-0.5, 0.4)),
  check('clipByValue between tensors', [[3, 4], {shape: [4], high: 0}, {shape: [3, 1], low: 0}], (x, low, high) =>
    x.clipByValue(low, high),
  ),
  check('cast to float32', [[4]], (x) => x.cast('float32').square(), {single: true}),
  check('cast to integers', [within(-5, 5)], (x) => x.cast('int32').cast('float64').mul(x)),
  check('an integer operand', [[3]], (x) => x.mul(tf.tensor([1, 2, 3], [3], 'int32')).div(tf.scalar(2, 'int32'))),
  check('batchNorm', [[2, 3, 4], [4], within(0.5, 2, [4]), [3, 1], [1, 1, 1, 4]], tf.batchNorm),
  check('batchNorm with its own moments', [[5, 3]], (x) => x.batchNorm(x.moments(0).mean, x.moments(0).variance)),
  check('real and imag of reals', [[3]], (x) => [x.real(), x.imag()]),
  complex('arithmetic', (z, w) => z.mul(w).sub(z.square().neg()).add(w).div(z).mul(0.2)),
  complex('exp and log', (z, w) => z.exp().mul(w.log()).mul(0.2)),
  complex('sqrt and pow', (z, w) => z.neg().sqrt().add(z.sqrt().pow(w)).add(w.pow(-2))),
  complex('sin and tanh', (z, w) => z.sin().mul(w.mul(0.5).tanh())),
  complex('products', (z, w) => z.mul(0.5).prod(0).add(w.mul(0.5).cumprod(1).cumsum())),
  complex('abs', (z, w) => z.abs().mul(w)),
  complex('conjugate', (z, w) => z.transpose([1, 0], true).mul(w)),
  complex('matMul and sum', (z, w) => z.matMul(w).sum(0).mul(0.1)),
];
