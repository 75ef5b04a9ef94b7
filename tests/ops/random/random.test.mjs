import assert from 'node:assert/strict';
import '@tensorflow/tfjs-backend-cpu';
import tfjs from '@tensorflow/tfjs-core';
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, FLOATS, INTEGERS, test} from '../../support/index.mjs';

tfjs.enableProdMode();

function moments(x) {
  const {mean, variance} = tf.moments(x.cast('float64'));
  return [mean.dataSync()[0], variance.dataSync()[0]];
}

function assertNear(got, want, tolerance, label) {
  got.forEach((value, i) => assert.ok(Math.abs(value - want[i]) < tolerance, `${label}: got ${got}, want ${want}`));
}

test("a seed gives tfjs's numbers", () => {
  const calls = [
    (lib, n, seed) => lib.randomUniform([n], -3, 8, 'float32', seed),
    (lib, n, seed) => lib.randomUniformInt([n], 2, 1000, seed),
    (lib, n, seed) => lib.randomNormal([n], 1, 3, 'float32', seed),
    (lib, n, seed) => lib.randomNormal([n], 1, 30, 'int32', seed),
    (lib, n, seed) => lib.randomStandardNormal([n, 2], undefined, seed),
    (lib, n, seed) => lib.truncatedNormal([n], -1, 0.5, 'float32', seed),
    (lib, n, seed) => lib.randomGamma([n], 2.5, 1, 'float32', seed),
    (lib, n, seed) => lib.randomGamma([n], 0.3, 1, 'float32', seed),
    (lib, n, seed) => lib.multinomial([0, 1, -1, 2, 0.5], n, seed),
    (lib, n, seed) => lib.multinomial([[0.25, 0, 0.75]], n, seed, true),
    (lib, n, seed) => lib.dropout(lib.range(0, n), 0.3, null, seed),
    (lib, n, seed) => lib.dropout(lib.ones([n, 3]), 0.6, [null, 1], seed),
  ];
  for (const call of calls) {
    for (const [n, seed] of [
      [1, 1],
      [33, -2.5],
      [256, 'text'],
      [3001, 42],
    ]) {
      const want = call(tfjs, n, seed);
      assertTensor(call(tf, n, seed), want.shape, want.dataSync(), {dtype: want.dtype, label: `${call}`});
    }
  }
});

test('0 is a seed, and without one each call differs', () => {
  const draw = (seed) => tf.randomNormal([8], 0, 1, 'float32', seed).dataSync();
  assert.deepEqual(draw(0), draw(0));
  assert.notDeepEqual(draw(), draw());
});

test('each dtype has the right distribution', () => {
  for (const dtype of [...FLOATS, ...INTEGERS]) {
    const rounding = INTEGERS.includes(dtype) ? 1 / 12 : 0;
    const [uniform, normal] = [tf.randomUniform([20000], 2, 8, dtype, 1), tf.randomNormal([20000], 50, 2, dtype, 1)];
    assert.deepEqual([uniform.dtype, normal.dtype], [dtype, dtype]);
    assertNear(moments(uniform), [rounding ? 4.5 : 5, 3 - rounding], 0.06, `uniform ${dtype}`);
    assertNear(moments(normal), [50, 4 + rounding], 0.12, `normal ${dtype}`);
  }
  assertNear(moments(tf.randomGamma([20000], 3, 2, 'float64', 1)), [1.5, 0.75], 0.03, 'gamma with a rate');
});

test('uniform numbers include minval and never reach maxval', () => {
  const values = (x) => [...new Set(x.dataSync())].sort((a, b) => a - b);
  assert.deepEqual(values(tf.randomUniformInt([500], -4, -1, 1)), [-4, -3, -2]);
  assert.deepEqual(values(tf.randomUniform([500], 2 ** 23, 2 ** 23 + 2, 'float32', 1)), [2 ** 23, 2 ** 23 + 1]);
  assert.deepEqual(values(tf.randomUniform([5], 3, 3)), [3]);
  assert.ok(values(tf.randomUniform([50], 0, 2 ** 40, 'float64', 1)).some((value) => value % 256));
});

test('multinomial draws each row independently, and never an impossible outcome', () => {
  const drawn = tf.multinomial(tf.tile([[0, -Infinity, 0, -Infinity]], [4000, 1]), 1, 7);
  assert.deepEqual(new Set(drawn.dataSync()), new Set([0, 2]));
  assertNear(moments(drawn), [1, 1], 0.06, 'multinomial');
});

test('rand calls its function once for each element', () => {
  let calls = 0;
  assertTensor(
    tf.rand([2, 2], () => calls++, 'int64'),
    [2, 2],
    [0n, 1n, 2n, 3n],
  );
});

test('bad input is refused', () => {
  assertRefuses(() => tf.randomUniform([2 ** 20, 2 ** 20]), /^randomUniform: .*past the limit/);
  assertRefuses(() => tf.randomUniform([2], 0, 1, 'string'), /^randomUniform: dtype must be/);
  assertRefuses(() => tf.randomNormal([2], 0, 1, 'bool'), /^randomNormal: dtype must be/);
  assertRefuses(() => tf.randomNormal([2], 0, 1, 'float32', {}), /^randomNormal: seed must be/);
  assertRefuses(() => tf.randomGamma([2], NaN), /^randomGamma: alpha must be positive and finite, got NaN/);
  assertRefuses(
    () =>
      tf.multinomial(
        [
          [0, 1],
          [NaN, 1],
        ],
        2,
      ),
    /^multinomial: row 1 of logits/,
  );
  assertRefuses(() => tf.dropout([1, 2], 0.5, [3, 2]), /^dropout: noiseShape must be a shape that broadcasts to \[2\]/);
  assertRefuses(() => tf.dropout([1, 2], 1), /^dropout: rate must be/);
  assertRefuses(() => tf.rand([2], Symbol), /^rand: the results of randFunction/);
  assertTensor(tf.truncatedNormal([2], 0, NaN), [2], [NaN, NaN]);
});
