// The functions and products of complex numbers, against their definitions in plain JavaScript.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertRefuses, seeded, test} from '../../support/index.mjs';

const random = seeded(2);
const randomComplex = (shape) => tf.complex(random.tensor(shape, 'float64'), random.tensor(shape, 'float64'));
const complexOf = (real, imag) => tf.complex(Float64Array.from(real), Float64Array.from(imag));

const times = ([a, b], [c, d]) => [a * c - b * d, a * d + b * c];
const over = (z, [c, d]) => times(z, [c, -d]).map((part) => part / (c * c + d * d));
const exp = ([a, b]) => [Math.exp(a) * Math.cos(b), Math.exp(a) * Math.sin(b)];
const log = ([a, b]) => [Math.log(Math.hypot(a, b)), Math.atan2(b, a)];
const power = (z, w) => exp(times(w, log(z)));
const sinh = ([a, b]) => exp([a, b]).map((part, at) => (part - exp([-a, -b])[at]) / 2);
const cosh = ([a, b]) => exp([a, b]).map((part, at) => (part + exp([-a, -b])[at]) / 2);
const sin = (z) => over(sinh(times(z, [0, 1])), [0, 1]);
const cos = (z) => cosh(times(z, [0, 1]));

function pairsOf(z) {
  const parts = z.dataSync();
  return Array.from({length: z.size}, (_, at) => [parts[2 * at], parts[2 * at + 1]]);
}

function assertNear(got, want, dtype, label) {
  assert.deepEqual([got.dtype, got.size], [dtype, want.length], label);
  const tolerance = dtype === 'complex128' ? 1e-12 : 1e-5;
  pairsOf(got).forEach(([a, b], at) => {
    const [c, d] = want[at];
    assert.ok(Math.hypot(a - c, b - d) <= tolerance * Math.hypot(c, d), `${label}: ${[a, b]} is not ${[c, d]}`);
  });
}

test('each function has the values of its definition, compiled or not', () => {
  const cases = [
    ...Object.entries({exp, log, sinh, cosh, sin, cos}).map(([name, want]) => [(z) => z[name](), want]),
    [(z) => tf.log2(z), (z) => over(log(z), [Math.LN2, 0])],
    [(z) => tf.log10(z), (z) => over(log(z), [Math.LN10, 0])],
    [(z) => z.tanh(), (z) => over(sinh(z), cosh(z))],
    [(z) => z.tan(), (z) => over(sin(z), cos(z))],
    [(z) => z.reciprocal(), (z) => over([1, 0], z)],
    [(z) => z.sqrt(), (z) => power(z, [0.5, 0])],
    ...[5, -2, 0, 1.5].map((n) => [(z) => z.pow(n), (z) => power(z, [n, 0])]),
    [(z) => z.pow(z), (z) => power(z, z)],
    [(z) => tf.pow(-2, z), (z) => power([-2, 0], z)],
  ];
  for (const dtype of ['complex64', 'complex128']) {
    const z = randomComplex([40]).cast(dtype);
    for (const [f, want] of cases) {
      const compiled = tf.compile(f);
      for (const got of [f(z), compiled(z)]) assertNear(got, pairsOf(z).map(want), dtype, `${f} as ${want}`);
      compiled.dispose();
    }
  }
});

test('zeros, the branch cut and overflow', () => {
  assert.deepEqual(complexOf([-4, -4, 0], [0, -0, 0]).sqrt().arraySync(), [0, 2, 0, -2, 0, 0]);
  assert.deepEqual(complexOf([0], [0]).log().arraySync(), [-Infinity, 0]);
  assert.deepEqual(complexOf([800], [0]).exp().arraySync(), [Infinity, 0]);
  assert.deepEqual(complexOf([800], [0]).tanh().arraySync(), [1, 0]);
  assert.deepEqual(complexOf([0], [1]).pow(2).arraySync(), [-1, 0]);
  assert.deepEqual(complexOf([0], [0]).pow([0, 0.5]).arraySync(), [1, 0, 0, 0]);
});

test('rounding and tests for special values look at both parts', () => {
  const z = complexOf([1.26, 1, 1], [2.5, NaN, Infinity]);
  assert.deepEqual(
    [z.isNaN(), z.isInf(), z.isFinite()].map((x) => x.arraySync().join('')),
    ['010', '001', '100'],
  );
  assert.deepEqual(
    [z.round().item(0), tf.around(z, 1).item(0)],
    [
      [1, 2],
      [1.3, 2.5],
    ],
  );
});

test('products and running totals, at odd and even lengths', () => {
  const running = (pairs, step, total) => pairs.map((pair) => (total = step(total, pair)));
  const plus = ([a, b], [c, d]) => [a + c, b + d];
  for (const length of [1, 2, 7, 16, 37]) {
    const z = randomComplex([1, length]);
    const products = running(pairsOf(z), times, [1, 0]);
    const fromEnd = [[1, 0], ...running(pairsOf(z).reverse(), times, [1, 0])].slice(0, -1).reverse();
    assertNear(z.prod(), products.slice(-1), 'complex128', 'prod');
    assertNear(z.cumprod(1), products, 'complex128', 'cumprod');
    assertNear(z.cumprod(-1, true, true), fromEnd, 'complex128', 'exclusive cumprod from the end');
    assertNear(z.cumsum(1), running(pairsOf(z), plus, [0, 0]), 'complex128', 'cumsum');
  }
  const vector = randomComplex([2]);
  assertRefuses(() => vector.prod(1), /^prod: axis 1/);
});

test('statistics and slopes', () => {
  const z = complexOf([1, 3], [0, 4]);
  assert.equal(z.variance().item(), 5);
  assert.deepEqual(tf.average(z, 0, [3, 1]).item(), [1.5, 1]);
  assert.deepEqual(tf.gradient(z).arraySync(), [2, 4, 2, 4]);
});
