import assert from 'node:assert/strict';
import {test as asyncTest} from 'node:test';
import * as tf from 'tilewise';
import {REALS, assertRefuses, assertTensor, forEachIndex, seeded, sizeOf, test} from '../../support/index.mjs';

/** Small whole numbers, so that many are equal. */
function repetitive({int}, shape, dtype, most = 3) {
  const values = Array.from({length: sizeOf(shape)}, () => int(0, most));
  return tf.tensor(dtype === 'string' ? values.map(String) : values, shape, dtype);
}

test('unique agrees with a Map along any axis', () => {
  const random = seeded(1);
  for (let round = 0; round < 300; round++) {
    const shape = random.pick([[0], [1], [50], [700], [20, 2], [2, 20], [3, 0], [2, 9, 2]]);
    const x = repetitive(random, shape, random.pick([...REALS, 'string']), random.pick([1, 120]));
    const axis = random.int(0, x.rank - 1);
    const keysOf = (tensor) => tf.tidy(() => tf.unstack(tensor, axis).map((slice) => slice.dataSync().join()));
    const [keys, {values, indices}] = [keysOf(x), x.unique(axis - x.rank)];
    const distinct = [...new Set(keys)];
    assert.deepEqual(keysOf(values), distinct);
    assertTensor(indices, [keys.length], ([at]) => distinct.indexOf(keys[at]), {dtype: 'int32'});
  }
});

test('unique merges the zeros and the NaNs, but not 64-bit neighbours', () => {
  const nans = new Float32Array(Uint32Array.of(0x7fc00000, 0x80000000, 0xffc00001, 0).buffer);
  for (const dtype of ['float32', 'float64']) assertTensor(tf.cast(nans, dtype).unique().indices, [4], [0, 1, 0, 1]);
  assertTensor(tf.unique([2n ** 60n, 2n ** 60n + 1n, 1n]).indices, [3], [0, 1, 2]);
});

test('searchSorted agrees with counting', () => {
  const random = seeded(2);
  for (let round = 0; round < 200; round++) {
    const [rows, length, columns] = [random.int(1, 3), random.pick([0, 1, 2, 7, 64]), random.pick([0, 1, 9, 1500])];
    const dtype = random.pick([...REALS, 'string']);
    const order = (a, b) => (a < b ? -1 : +(a > b));
    const lists = Array.from({length: rows}, () => [...repetitive(random, [length], dtype, 20).dataSync()].sort(order));
    const sequence = tf.tensor(lists.flat(), [rows, length], dtype);
    const values = repetitive(random, [rows, columns], dtype, 21);
    const data = values.dataSync();
    assertTensor(
      tf.lowerBound(sequence, values),
      values.shape,
      ([row], at) => lists[row].filter((item) => item < data[at]).length,
    );
    assertTensor(
      tf.upperBound(sequence, values),
      values.shape,
      ([row], at) => lists[row].filter((item) => item <= data[at]).length,
    );
  }
});

test('searchSorted puts NaN last, mixes dtypes exactly and keeps the shape of its values', () => {
  assertTensor(tf.lowerBound([1, Infinity, NaN], [NaN, Infinity]), [2], [2, 1]);
  assertTensor(tf.upperBound([1, Infinity, NaN], [NaN, Infinity]), [2], [3, 2]);
  assertTensor(tf.upperBound(Int32Array.of(2 ** 24 + 1), tf.scalar(2 ** 24)), [], [0]);
  assertTensor(tf.lowerBound(BigUint64Array.of(1n, 2n ** 63n), BigUint64Array.of(2n ** 63n + 1n)), [1], [2]);
  assertTensor(tf.searchSorted([1, 3], [[0], [2]]), [2, 1], [0, 1]);
  assertRefuses(() => tf.searchSorted([1], [1], 'middle'), /side/);
  assertRefuses(() => tf.searchSorted([[1], [2]], [1]), /a row for each/);
});

asyncTest('whereAsync and booleanMaskAsync agree with plain loops', async () => {
  const {pick, tensor} = seeded(3);
  for (let round = 0; round < 100; round++) {
    const mask = tensor(pick([[0], [1], [40], [3, 5], [2, 1, 7]]), 'bool');
    const [flags, points, positions] = [mask.dataSync(), [], []];
    forEachIndex(mask.shape, (index, at) => flags[at] && points.push(...index) && positions.push(at));
    assertTensor(await tf.whereAsync(mask), [positions.length, mask.rank], points, {dtype: 'int32'});
    const x = tensor([2, ...mask.shape, 3], pick(REALS));
    const data = x.dataSync();
    const want = ([outer, kept, inner]) => data[(outer * mask.size + positions[kept]) * 3 + inner];
    assertTensor(await tf.booleanMaskAsync(x, mask, 1), [2, positions.length, 3], want);
  }
  assertTensor(await tf.whereAsync(true), [1, 0], []);
  await assert.rejects(tf.booleanMaskAsync([1, 2], true), /booleanMaskAsync: mask must have rank 1 or more/);
  await assert.rejects(tf.booleanMaskAsync([1, 2], [true]), /mask of shape \[1\] does not match shape \[2\]/);
});

asyncTest('setdiff1dAsync agrees with a filter', async () => {
  const random = seeded(4);
  for (const dtype of [...REALS, 'string']) {
    for (const [length, others] of [
      [0, 3],
      [5, 0],
      [200, 20],
    ]) {
      const [x, y] = [repetitive(random, [length], dtype, 40), repetitive(random, [others], dtype, 40)];
      const data = x.dataSync();
      const kept = [...data.keys()].filter((at) => !y.dataSync().includes(data[at]));
      const [values, indices] = await tf.setdiff1dAsync(x, y);
      assertTensor(indices, [kept.length], kept);
      assertTensor(values, [kept.length], ([at]) => data[kept[at]], {dtype});
    }
  }
  assertTensor((await tf.setdiff1dAsync([NaN, -0], [NaN, 0]))[0], [1], [NaN]);
  await assert.rejects(tf.setdiff1dAsync([[1]], [1]), /x must have rank 1/);
  await assert.rejects(tf.setdiff1dAsync([1], [[1]]), /y must have rank 1/);
  await assert.rejects(tf.setdiff1dAsync([1], Int32Array.of(1)), /y must have dtype float32, got int32/);
});

asyncTest('inTopKAsync agrees with a stable sort', async () => {
  const random = seeded(5);
  for (const dtype of REALS) {
    const classes = random.int(1, 40);
    const [x, k] = [repetitive(random, [30, classes], dtype, 9), random.int(1, classes)];
    const [rows, targets] = [x.arraySync(), Array.from({length: 30}, () => random.int(-1, classes))];
    const best = (row) => [...row.keys()].sort((a, b) => Number(row[b] - row[a])).slice(0, k);
    assertTensor(await tf.inTopKAsync(x, targets, k), [30], ([at]) => +best(rows[at]).includes(targets[at]));
  }
  assertTensor(await tf.inTopKAsync(tf.tile([[NaN, 1]], [3, 1]), [0, 1, 1.5], 2), [3], [0, 1, 0]);
  await assert.rejects(tf.inTopKAsync([1], [0]), /predictions must have rank 2 or more/);
  await assert.rejects(tf.inTopKAsync([[1]], [[0]]), /targets of shape \[1,1\]/);
  await assert.rejects(tf.inTopKAsync([[1]], [0], 2), /k must be from 1 to the 1 classes, got 2/);
});
