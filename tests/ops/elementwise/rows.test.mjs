// The ops that keep their axis: softmax, topk and the running totals.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {FLOATS, REALS, assertRefuses, assertTensor, seeded, test} from '../../support/index.mjs';

const rowsOf = (x) => x.cast('float64').arraySync();

test('softmax and logSoftmax agree with a plain loop', () => {
  const random = seeded(1);
  const short = [1, 2, 3, 4, 5, 15, 16, 17, 31, 32, 33, 130].flatMap((n) => [
    [1, n],
    [17, n],
    [35, n],
  ]);
  for (const dtype of FLOATS) {
    for (const shape of [...short, [2100, 2], [300, 31], [9, 1024], [3, 1025], [1, 50001]]) {
      const x = random.tensor(shape, dtype).mul(4).add(1000);
      const logs = rowsOf(x).flatMap((row) => {
        const total = Math.log(row.reduce((sum, value) => sum + Math.exp(value - 1000), 0));
        return row.map((value) => value - 1000 - total);
      });
      const options = {dtype, tolerance: dtype === 'float32' ? 1e-6 : 1e-12};
      assertTensor(x.logSoftmax(), shape, logs, options);
      // Scaled so that the tolerance is relative.
      assertTensor(x.softmax().mul(2 ** 30), shape, (_, i) => Math.exp(logs[i]) * 2 ** 30, options);
    }
  }
});

test('softmax gives masked logits exactly 0, and keeps a NaN to its own row', () => {
  for (const dtype of FLOATS) {
    for (const n of [2, 20, 70]) {
      const row = (first, others) => [first, ...Array(n - 1).fill(others)];
      const x = tf.tensor([row(5, -Infinity), row(NaN, 1), row(5, -1e9), row(-Infinity, -Infinity)], undefined, dtype);
      assertTensor(x.softmax(), [4, n], [row(1, 0), row(NaN, NaN), row(1, 0), row(NaN, NaN)].flat());
      assertTensor(x.logSoftmax().slice(0, 1), [1, n], row(0, -Infinity));
    }
    assertTensor(tf.zeros([3, 0], dtype).softmax(), [3, 0], []);
    assertTensor(tf.zeros([], dtype).softmax(), [], [1]);
  }
});

function checkTopk(x, k) {
  const key = (value) => (Number.isNaN(value) ? Infinity : Math.min(value, Number.MAX_VALUE));
  const rows = rowsOf(x);
  const best = rows.map((row) => [...row.keys()].sort((a, b) => key(row[b]) - key(row[a]) || a - b));
  const [{values, indices}, shape, label] = [x.topk(k), [rows.length, k], `${x.dtype} [${x.shape}]`];
  assertTensor(indices, shape, ([row, i]) => best[row][i], {dtype: 'int32', label});
  assertTensor(values.cast('float64'), shape, ([row, i]) => rows[row][best[row][i]], {label});
  assert.equal(values.dtype, x.dtype);
}

test('topk agrees with a stable sort', () => {
  const random = seeded(2);
  for (const dtype of REALS) {
    for (const n of [1, 5, 17, 34, 35, 50, 51, 333, 1500]) {
      for (const k of new Set([0, 1, random.int(1, Math.min(n, 20)), n >> 2, n]))
        checkTopk(random.tensor([2, n], dtype), k);
    }
  }
  checkTopk(random.tensor([50, 2000]), 7);
});

test('topk takes rows in any order, with NaN as the largest', () => {
  const random = seeded(3);
  const odd = [NaN, Infinity, -Infinity, 0, -0, 1];
  for (const dtype of FLOATS) {
    for (const value of [
      (i) => i,
      (i) => -i,
      () => 1,
      () => random.pick(odd),
      (i) => (i % 211 === 99 ? NaN : i % 50),
    ]) {
      const x = tf.tensor([Array.from({length: 700}, (_, i) => value(i))], undefined, dtype);
      for (const k of [1, 10, 300, 700]) checkTopk(x, k);
    }
  }
});

test('topk orders wide integers exactly', () => {
  assertTensor(tf.tensor([2n ** 63n, 2n ** 63n + 1n, 1n], [3], 'uint64').topk(3).indices, [3], [1, 0, 2]);
  assertTensor(tf.tensor([2n ** 62n, 2n ** 62n + 1n, -1n], [3], 'int64').topk(3).indices, [3], [1, 0, 2]);
  assertTensor(tf.tensor([1, 2 ** 32 - 1], [2], 'uint32').topk().values, [1], [2 ** 32 - 1]);
});

test('cumsum and cumprod agree with a plain loop in every direction', () => {
  const random = seeded(4);
  const STEPS = {cumsum: [0, (a, b) => a + b], cumprod: [1, (a, b) => a * b]};
  for (const dtype of REALS) {
    for (const shape of [
      [2, 1, 1],
      [3, 7, 1],
      [2, 4, 5],
      [1, 3, 259],
    ]) {
      const x = random.tensor(shape, dtype);
      const blocks = rowsOf(x);
      for (const [name, [identity, combine]] of Object.entries(STEPS)) {
        for (const [exclusive, reverse] of [
          [false, false],
          [true, false],
          [false, true],
          [true, true],
        ]) {
          const got = x[name](-2, exclusive, reverse);
          const want = ([block, at, column]) => {
            const rows = blocks[block].filter((_, i) => (i === at ? !exclusive : i > at === reverse));
            const total = rows.map((row) => row[column]).reduce(combine, identity);
            return got.dtype === 'int32' ? total | 0 : got.dtype === 'uint32' ? total >>> 0 : total;
          };
          const tolerance = FLOATS.includes(dtype) ? 1e-7 : 0;
          assertTensor(got.cast('float64'), shape, want, {tolerance, label: `${name} of ${dtype}`});
        }
      }
    }
  }
});

test('a long cumsum does not drift', () => {
  assertTensor(tf.fill([2, 1e5], 0.1).cumsum(1), [2, 1e5], ([, i]) => (i + 1) * Math.fround(0.1), {tolerance: 1e-7});
});

test('bad arguments are refused', () => {
  assertRefuses(() => tf.softmax([[1, 2]], 0), /^softmax: only the last axis/);
  assertRefuses(() => tf.topk([1, 2], 3), /^topk: k must be from 0 to 2/);
  assertRefuses(() => tf.topk(1), /^topk: x must have rank 1 or more/);
  assertRefuses(() => tf.cumsum([1], 1), /^cumsum: axis 1 is out of range/);
});
