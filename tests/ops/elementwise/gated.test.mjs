// Holds the activations that multiply x by a gate to the error that docs/accuracy.md states for them.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, seeded, test} from '../../support/index.mjs';

/** The normal distribution function: by a series near 0, and by Laplace's continued fraction in the tails. */
function normal(x) {
  const [t, density] = [Math.abs(x), Math.exp((-x * x) / 2) / Math.sqrt(2 * Math.PI)];
  if (t < 2) {
    let sum = x;
    for (let n = 1, term = x; n < 40; n++) sum += term *= (x * x) / (2 * n + 1);
    return 0.5 + density * sum;
  }
  let fraction = t;
  for (let n = 150; n > 0; n--) fraction = t + n / fraction;
  return x < 0 ? density / fraction : 1 - density / fraction;
}

const sigmoid = (x) => 1 / (1 + Math.exp(-x));
const FUNCTIONS = {
  silu: [tf.silu, (x) => x * sigmoid(x)],
  gelu: [tf.gelu, (x) => x * normal(x)],
  'approximate gelu': [(x) => tf.gelu(x, true), (x) => x * sigmoid(Math.sqrt(8 / Math.PI) * (x + 0.044715 * x ** 3))],
};

const random = seeded(3);
const XS = Float32Array.from(
  {length: 60000},
  (_, i) => (2 * random.next() - 1) * [1, 4, 16, 120, 2 ** random.int(-149, 127)][i % 5],
);
const ulpOf = (x) => 2 ** (Math.max(-126, Math.floor(Math.log2(Math.abs(x)))) - 23);

for (const [name, [apply, reference]] of Object.entries(FUNCTIONS)) {
  test(`${name} of float32 is within 4 ULP of its value at an argument within 2 ULP`, () => {
    apply(XS)
      .dataSync()
      .forEach((got, i) => {
        const [x, want] = [XS[i], reference(XS[i])];
        const bound = 4 * ulpOf(want) + Math.abs(reference(x + 2 * ulpOf(x)) - want) + 1e-42;
        if (!(Math.abs(got - want) <= bound)) assert.fail(`${name} of ${x} is ${got}, want ${want}`);
      });
  });

  test(`${name} of float64 has double precision`, () => {
    const xs = Float64Array.from(XS.subarray(0, 500));
    assertTensor(apply(xs), [xs.length], (_, i) => reference(xs[i]), {dtype: 'float64', tolerance: 1e-14});
  });

  test(`${name} keeps NaN and the sign of zero, and reaches its limits`, () => {
    for (const kind of [Float32Array, Float64Array]) {
      const got = apply(kind.of(NaN, 0, -0, Infinity, -Infinity, 2 ** 127, -(2 ** 127))).arraySync();
      assert.deepEqual(got, [NaN, 0, -0, Infinity, -0, 2 ** 127, -0]);
    }
  });
}

test("gelu refuses PyTorch's words for its form", () => {
  assertRefuses(() => tf.gelu([1], 'none'), /^gelu: approximate must be true or false, got 'none'/);
});
