// Holds `quantize` and its products to the bounds in docs/transformers.md.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, seeded, test} from '../../support/index.mjs';

const random = seeded(16);
const peakOf = (line) => line.reduce((peak, x) => Math.max(peak, Math.abs(x)), 1e-30);
const linesOf = (matrix, axis) => (axis ? matrix.transpose() : matrix).arraySync();

/** Values whose lines along the last axis differ in size, with a few outliers of a thousand times the rest. */
function uneven(rows, columns) {
  const sizes = Array.from({length: rows}, () => 10 ** random.int(-6, 6));
  const value = (_, i) => (2 * random.next() - 1) * sizes[Math.floor(i / columns)] * (random.next() < 0.002 ? 1000 : 1);
  return tf.tensor(Float32Array.from({length: rows * columns}, value), [rows, columns]);
}

function assertRoundsWithinBound(matrix, axis) {
  const restored = linesOf(tf.dequantize(tf.quantize(matrix, axis)), axis);
  linesOf(matrix, axis).forEach((line, i) => {
    const bound = (peakOf(line) / 254) * 1.0001;
    line.forEach((x, k) => Math.abs(restored[i][k] - x) <= bound || assert.fail(`${x} became ${restored[i][k]}`));
  });
}

/** Against a plain product with the dequantized weights, from which only the rounding of `a` sets it apart. */
function assertProductWithinBound(a, channels, axis, options) {
  const q = tf.quantize(axis ? channels.transpose() : channels, axis, options);
  const [rows, weights, got] = [a.arraySync(), linesOf(tf.dequantize(q), axis), tf.matMul(a, q, false, axis === 0)];
  assert.deepEqual([got.dtype, got.shape], ['float32', [rows.length, weights.length]]);
  got.arraySync().forEach((sums, i) => {
    const step = peakOf(rows[i]) / 16000;
    sums.forEach((sum, j) => {
      let [want, bound] = [0, 0];
      weights[j].forEach((weight, k) => {
        want += rows[i][k] * weight;
        bound += step * Math.abs(weight);
      });
      if (!(Math.abs(sum - want) <= bound))
        assert.fail(`[${a.shape}] by ${weights.length} at [${[i, j]}]: ${sum}, want ${want}`);
    });
  });
}

test('a value moves by at most 1/254 of the largest that shares its scale', () => {
  for (const [rows, columns] of [
    [1, 1],
    [3, 5],
    [4, 16],
    [9, 23],
    [6, 2053],
    [530, 517],
  ]) {
    tf.tidy(() => {
      assertRoundsWithinBound(uneven(rows, columns), 0);
      assertRoundsWithinBound(uneven(rows, columns).transpose(), 1);
    });
  }
  const largest = 3.4028234663852886e38;
  assertRoundsWithinBound(
    tf.tensor([
      [largest, -largest, 1],
      [1e-45, -1e-40, 0],
      [1e-30, 3e-31, 0],
    ]),
    0,
  );
});

test('products keep their bound at every edge of a tile, a run and a block', () => {
  for (let trial = 0; trial < 120; trial++) {
    const [rows, depth, columns] = [random.int(1, 20), random.int(1, 41), random.int(1, 37)];
    tf.tidy(() => assertProductWithinBound(uneven(rows, depth), uneven(columns, depth), trial % 2));
  }
  for (const [rows, depth, columns] of [
    [7, 2048, 5],
    [7, 2049, 18],
    [8, 4101, 70],
    [7, 9, 2051],
    [100, 390, 6],
  ]) {
    tf.tidy(() => assertProductWithinBound(uneven(rows, depth), uneven(columns, depth), depth % 2));
  }
});

test('the largest sums do not wrap', () => {
  const signs = tf.tensor([1, -1, 1, -1, 1, -1, 1], [7, 1]);
  for (const depth of [2048, 2112, 70001]) {
    const x = signs.tile([1, depth]);
    const want = ([i, j]) => (-1) ** (i + j) * depth;
    assertTensor(tf.matMul(x, tf.quantize(x, 0), false, true), [7, 7], want, {tolerance: 1e-5});
  }
});

test('a product has the same bits on every engine, and for a row alone as among others', () => {
  const own = seeded(1);
  const [a, q] = [own.tensor([13, 2101]), tf.quantize(own.tensor([2101, 19]), 1)];
  const product = tf.matMul(a, q).dataSync();
  assert.deepEqual(tf.concat(tf.split(a, 13).map((row) => tf.matMul(row, q))).dataSync(), product);
  // The hash was recorded in Node on x86, without relaxed SIMD.
  assert.equal(
    product.reduce((hash, x) => (Math.imul(hash, 31) + x * 2 ** 24) | 0, 0),
    -839929263,
  );
});

test('zeros stay exact, and a value that is not finite makes NaN of its row or channel alone', () => {
  for (const stray of [NaN, Infinity, -Infinity]) {
    for (const depth of [3, 19]) {
      const lines = Array.from({length: 7}, (_, i) => Array(depth).fill(i === 1 ? 0 : 1));
      lines[2][depth - 1] = lines[6][0] = stray;
      const kind = (i) => [1, 0, NaN, 1, 1, 1, NaN][i];
      const q = tf.quantize(lines, 0);
      assertTensor(tf.dequantize(q), [7, depth], ([i]) => kind(i), {tolerance: 1e-6});
      const product = tf.matMul(lines, q, false, true);
      assertTensor(product, [7, 7], ([i, j]) => kind(i) * kind(j) * depth, {tolerance: 1e-6});
      assert.deepEqual([product.arraySync()[0][1], product.arraySync()[1][0]], [0, 0]);
    }
  }
});

test('a may be batched, transposed, plain or of any real dtype', () => {
  const [a, q] = [random.tensor([2, 3, 4, 9], 'int8'), tf.quantize(random.tensor([9, 5], 'float64'), -1)];
  assert.deepEqual([q.shape, q.axis], [[9, 5], 1]);
  const want = tf.matMul(a.toFloat().reshape([24, 9]), q).dataSync();
  for (const got of [a.matMul(q), tf.matMul(a.arraySync(), q), tf.matMul(a.transpose([0, 1, 3, 2]), q, true)]) {
    assertTensor(got, [2, 3, 4, 5], want, {dtype: 'float32'});
  }
});

test('fused.matMul applies every epilogue', () => {
  const [a, b] = [random.tensor([8, 10]).mul(5), tf.quantize(random.tensor([10, 1030]), 1)];
  const slopes = random.tensor([1030]);
  const activations = {
    linear: tf.clone,
    relu: tf.relu,
    relu6: tf.relu6,
    elu: tf.elu,
    sigmoid: tf.sigmoid,
    gelu: tf.gelu,
    silu: tf.silu,
    leakyrelu: tf.leakyRelu,
    prelu: (x) => tf.prelu(x, slopes),
  };
  for (const [activation, apply] of Object.entries(activations)) {
    for (const bias of [undefined, 2, random.tensor([1030]), random.tensor([8, 1])]) {
      const got = tf.fused.matMul({a, b, bias, activation, preluActivationWeights: slopes});
      assertTensor(got, [8, 1030], apply(tf.matMul(a, b).add(bias ?? 0)).dataSync(), {
        tolerance: 1e-6,
        label: activation,
      });
    }
  }
});

test('gather gives the dequantized rows', () => {
  for (const axis of [0, 1]) {
    const q = tf.quantize(uneven(11, 7), axis);
    for (const indices of [
      10,
      [],
      [
        [3, 0],
        [3, 9],
      ],
      tf.tensor([5n]),
    ]) {
      const want = tf.gather(tf.dequantize(q), indices);
      assertTensor(tf.gather(q, indices), want.shape, want.dataSync(), {dtype: 'float32'});
    }
  }
});

test('empty operands give empty results or the bias', () => {
  for (const [rows, depth, columns] of [
    [0, 3, 2],
    [2, 0, 3],
    [2, 3, 0],
  ]) {
    const b = tf.quantize(tf.ones([depth, columns]), 1);
    assertTensor(tf.fused.matMul({a: tf.ones([rows, depth]), b, bias: 2}), [rows, columns], () => 2);
    assertTensor(tf.dequantize(b), [depth, columns], () => 1, {tolerance: 1e-6});
  }
});

test('it takes about a quarter of the float bytes, however often it is used', () => {
  const [matrix, a] = [tf.ones([768, 3072]), tf.ones([12, 768])];
  const before = tf.memory().numBytes;
  const q = tf.quantize(matrix, 1);
  for (let i = 0; i < 3; i++) tf.matMul(a, q).dispose();
  assert.equal(tf.memory().numBytes - before, 768 * 3072 + 8 * 3072);
});

test('tidy, keep and dispose treat it like a tensor', () => {
  const make = () => tf.quantize([[1, 2]], 0);
  let [dropped, kept] = [];
  const returned = tf.tidy(() => {
    [dropped, kept] = [make(), tf.keep(make())];
    return {q: make()};
  });
  assert.deepEqual(
    [dropped, kept, returned.q].map((q) => q.isDisposed),
    [true, false, false],
  );
  tf.dispose(returned);
  kept[Symbol.dispose ?? Symbol.for('Symbol.dispose')]();
  kept.dispose();
  assert.ok(returned.q.isDisposed && kept.isDisposed);
  assertRefuses(() => tf.matMul([[1, 2]], kept, false, true), /^matMul: b is disposed/);
  assertRefuses(() => tf.gather(kept, 0), /^gather: x is disposed/);
});

const fourBits = () => ({bits: 4, blockSize: random.pick([undefined, 16, 32, 64, 128, 256])});

test('in four bits, a value moves by about 1/15 of the largest in its block at most', () => {
  const extremes = tf.tensor([
    [3.4028234663852886e38, -3e38, 1],
    [1e-45, -1e-40, 0],
    [1, -1, 0.5],
  ]);
  for (const matrix of [extremes, uneven(1, 1), uneven(9, 23), uneven(6, 515), uneven(530, 517)]) {
    for (const axis of [0, 1]) {
      const q = tf.quantize(axis ? matrix.transpose() : matrix, axis, fourBits());
      const restored = linesOf(tf.dequantize(q), axis);
      matrix.arraySync().forEach((line, i) => {
        for (let start = 0; start < line.length; start += q.blockSize) {
          const block = line.slice(start, start + q.blockSize);
          const bound = peakOf(block) / 14.99;
          block.forEach((x, k) => assert.ok(Math.abs(restored[i][start + k] - x) <= bound));
        }
      });
      const indices = [q.shape[0] - 1, 0];
      assertTensor(tf.gather(q, indices), [2, q.shape[1]], tf.dequantize(q).gather(indices).dataSync());
    }
  }
});

test('four bits take 0.625 bytes a value, and leave normal weights an error of 0.09', () => {
  const matrix = tf.randomNormal([256, 512], 0, 1, 'float32', 1);
  const before = tf.memory().numBytes;
  const q = tf.quantize(matrix, 0, {bits: 4});
  assert.deepEqual([q.bits, q.blockSize, tf.memory().numBytes - before], [4, 32, 0.625 * matrix.size]);
  assert.ok(tf.dequantize(q).sub(matrix).norm().div(matrix.norm()).arraySync() < 0.09);
});

test('four-bit products keep the same bound, and the same bits for a row alone', () => {
  for (let trial = 0; trial < 80; trial++) {
    const [rows, depth, columns] = [random.int(1, 20), random.int(0, trial % 4 ? 70 : 600), random.int(1, 37)];
    tf.tidy(() => assertProductWithinBound(uneven(rows, depth), uneven(columns, depth), trial % 2, fourBits()));
  }
  assertProductWithinBound(uneven(9, 40), uneven(2051, 40), 0, {bits: 4});
  const [a, q] = [random.tensor([13, 301]), tf.quantize(random.tensor([301, 19]), 1, {bits: 4})];
  assert.deepEqual(tf.concat(tf.split(a, 13).map((row) => tf.matMul(row, q))).dataSync(), tf.matMul(a, q).dataSync());
});

test('in four bits, zeros stay exact, and a value that is not finite makes NaN of its block and its column', () => {
  for (const stray of [NaN, Infinity, -Infinity]) {
    const lines = [2, 0, 2].map((value) => Array(40).fill(value));
    lines[0][7] = 0;
    lines[2][35] = stray;
    const q = tf.quantize(lines, 0, {bits: 4});
    assert.deepEqual(tf.dequantize(q).arraySync(), lines.with(2, lines[2].fill(NaN, 32)));
    assertTensor(tf.matMul(tf.ones([9, 40]), q, false, true), [9, 3], ([, j]) => [78, 0, NaN][j], {tolerance: 1e-6});
  }
});

test('bad arguments are refused', () => {
  const [x, q] = [tf.ones([2, 3]), tf.quantize(tf.ones([3, 4]), 1)];
  assertRefuses(() => tf.quantize([1, 2], 0), /^quantize: matrix must have rank 2/);
  assertRefuses(() => tf.quantize(x), /^quantize: axis must be a whole number/);
  assertRefuses(() => tf.quantize(x, 2), /^quantize: axis/);
  assertRefuses(() => tf.quantize([['a']], 0), /^quantize: matrix has dtype string/);
  assertRefuses(() => tf.quantize(x, 0, {bits: 3}), /^quantize: bits must be 4 or 8, got 3/);
  assertRefuses(() => tf.quantize(x, 0, {bits: 4, blockSize: 24}), /blockSize must be 16, 32, 64, 128 or 256, got 24/);
  assertRefuses(() => tf.quantize(x, 0, {blockSize: 32}), /blockSize must be left out unless bits is 4/);
  assertRefuses(() => tf.dequantize(x), /^dequantize: q must be a QuantizedMatrix, got a Tensor/);
  assertRefuses(() => tf.matMul(x, q, false, true), /b must be quantized along axis 0.* got axis 1/);
  assertRefuses(() => tf.matMul(x, q, true), /a of shape \[2,3\] \(transposed\) has 2 columns, but b of shape \[3,4\]/);
  assertRefuses(() => tf.matMul([1, 2, 3], q), /a must have rank 2 or more/);
  assertRefuses(() => tf.matMul([['a', 'b', 'c']], q), /a has dtype string/);
  assertRefuses(() => tf.matMul(q, x), /a must be a tensor.* got a QuantizedMatrix/);
  assertRefuses(() => tf.gather(q, [3]), /indices holds 3, which is out of range/);
  assertRefuses(() => tf.gather(q, [0], 1), /axis must be 0 for a QuantizedMatrix/);
  assertRefuses(() => new tf.QuantizedMatrix(), /comes from tf.quantize/);
});
