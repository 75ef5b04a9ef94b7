// Products whose left operand has whole columns of zeros, as after a relu, skip those terms.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertTensor, seeded, test} from '../../support/index.mjs';
import {ACTIVATIONS, fuse, product} from '../../support/products.mjs';

const tolerance = 5e-5;

/** Runs of about eight rows have their zeros in the same columns. A few runs have no zeros, and a few nothing else. */
function sparse(random, rows, depth) {
  const values = random.tensor([rows, depth]).dataSync();
  let zeros;
  for (let row = 0; row < rows; row++) {
    if (!zeros || random.int(1, 8) === 1) {
      const share = random.pick([0, 0.6, 0.6, 0.8, 0.8, 0.95, 1]);
      zeros = Array.from({length: depth}, () => random.next() < share);
    }
    zeros.forEach((isZero, column) => isZero && (values[row * depth + column] = 0));
  }
  return tf.tensor(values, [rows, depth]);
}

/** The same product, 16 columns at a time, which is too few to skip zeros for. */
function inStrips({b, bias, preluActivationWeights, ...options}) {
  const strips = [];
  for (let start = 0; start < b.shape[1]; start += 16) {
    const columns = Int32Array.from({length: 16}, (_, i) => Math.min(start + i, b.shape[1] - 1));
    const cut = (x) => x && tf.gather(x, columns, x.rank - 1);
    const strip = {b: cut(b), bias: cut(bias), preluActivationWeights: cut(preluActivationWeights)};
    strips.push(tf.fused.matMul({...options, ...strip}));
  }
  return tf.concat(strips, 1).slice([0, 0], [-1, b.shape[1]]);
}

test('skipping zeros changes no bit of a product', () => {
  const random = seeded(1);
  for (let round = 0; round < 120; round++) {
    const [rows, columns] = [random.int(4, 45), random.int(24, 90)];
    const depth = random.pick([random.int(32, 70), random.int(32, 70), random.int(509, 530)]);
    const options = {
      a: sparse(random, rows, depth),
      b: random.tensor([depth, columns]),
      bias: random.pick([undefined, random.tensor([columns])]),
      activation: random.pick(Object.keys(ACTIVATIONS)),
      preluActivationWeights: random.tensor([columns]),
    };
    const label = `${rows} x ${depth} x ${columns}, ${options.activation}`;
    // The second product runs on kept panels.
    const [first, second] = [0, 1].map(() => tf.fused.matMul(options));
    assertTensor(first, [rows, columns], fuse(product(options.a, options.b), options), {tolerance, label});
    assert.deepEqual(second.dataSync(), first.dataSync(), label);
    assert.deepEqual(first.dataSync(), inStrips(options).dataSync(), label);
  }
});

test('a zero still meets an infinite or NaN weight', () => {
  const random = seeded(2);
  const a = tf.concat([tf.ones([9, 4]), tf.zeros([9, 596])], 1);
  for (const weight of [Infinity, -Infinity, NaN]) {
    for (const [row, column] of [
      [4, 0],
      [299, 17],
      [599, 39],
    ]) {
      const buffer = random.tensor([600, 40]).bufferSync();
      buffer.set(weight, row, column);
      const b = buffer.toTensor();
      for (let use = 0; use < 3; use++) assertTensor(tf.matMul(a, b), [9, 40], product(a, b), {tolerance});
    }
  }
});

test('a zero term still turns a bias of -0 into +0', () => {
  const a = tf.zeros([8, 64]);
  const b = tf.concat([tf.ones([64, 20]), tf.fill([64, 20], -1)], 1).add(tf.oneHot(63, 64).expandDims(1).mul(2));
  const options = {a, b, bias: tf.fill([40], -0)};
  assert.deepEqual(tf.fused.matMul(options).dataSync(), new Float32Array(8 * 40));
});

test('a compiled layer adds its residual to a product that skips zeros', () => {
  const random = seeded(3);
  const [b, bias] = [random.tensor([70, 44]), random.tensor([44])];
  const layer = (a, residual) => tf.matMul(a, b).add(bias).add(residual).relu();
  const compiled = tf.compile(layer);
  for (let call = 0; call < 4; call++) {
    const inputs = [sparse(random, 27, 70), random.tensor([27, 44])];
    assertTensor(compiled(...inputs), [27, 44], layer(...inputs).dataSync(), {tolerance});
  }
  compiled.dispose();
});
