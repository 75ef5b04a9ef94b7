import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {INTEGERS, REALS, assertRefuses, assertTensor, seeded, sizeOf, test, totalDtype} from '../../support/index.mjs';

/** Both sides of the width at which sums change their method, and of its multiples. */
const ROWS = [[], [0], [1], [3], [15], [16], [17], [2, 16], [5, 7]];

const closeIn = (dtype) => ({dtype, tolerance: {float32: 1e-6, float64: 1e-14}[dtype]});

/** Rows of `x` added up in doubles or BigInts, then stored as `dtype` would store them. */
function sumsOf(x, inner, targets, groups, picks = [...targets.keys()]) {
  const data = x.dataSync();
  const totals = Array(groups * inner).fill(x.dtype.endsWith('int64') ? 0n : 0);
  targets.forEach((target, row) => {
    for (let i = 0; target >= 0 && i < inner; i++) totals[target * inner + i] += data[picks[row] * inner + i];
  });
  return x.dtype === 'bool' ? totals : data.constructor.from(totals);
}

test('gatherND, scatterND and tensorScatterUpdate agree with plain loops', () => {
  const {int, pick, tensor} = seeded(1);
  for (let round = 0; round < 500; round++) {
    const [leading, rest] = [pick([[], [3], [100], [4, 5], [2, 1, 30]]), pick(ROWS)];
    const [batch, inner, shape] = [pick([[0], [1], [5], [3, 4]]), sizeOf(rest), [...leading, ...rest]];
    if (!shape.length) continue;
    const points = Array.from({length: sizeOf(batch)}, () => leading.map((length) => int(0, length - 1)));
    const rows = points.map((point) => point.reduce((row, at, axis) => row * leading[axis] + at, 0));
    const indices = tf.tensor(points.flat(), [...batch, leading.length], pick(INTEGERS));
    const x = tensor(shape, pick(REALS));
    const [updates, data, {dtype}] = [tensor([...batch, ...rest], x.dtype), x.dataSync(), x];

    const picked = (_, at) => data[rows[Math.floor(at / inner)] * inner + (at % inner)];
    assertTensor(tf.gatherND(x, indices), updates.shape, picked, {dtype});
    const sums = sumsOf(updates, inner, rows, sizeOf(leading));
    assertTensor(
      tf.scatterND(indices, updates, shape),
      shape,
      dtype === 'bool' ? sums.map(Math.sign) : sums,
      closeIn(dtype),
    );
    const updated = data.slice();
    rows.forEach((row, i) => updated.set(updates.dataSync().subarray(i * inner, (i + 1) * inner), row * inner));
    assertTensor(tf.tensorScatterUpdate(x, indices, updates), shape, updated, {dtype});
    assert.deepEqual(x.dataSync(), data);
  }
});

test('segment sums and means agree with plain loops', () => {
  const {int, pick, tensor} = seeded(2);
  for (let round = 0; round < 400; round++) {
    const [count, groups, rest] = [pick([1, 2, 9, 40, 120]), int(1, 12), pick(ROWS)];
    const [x, inner] = [tensor([count, ...rest], pick(REALS)), sizeOf(rest)];
    const dtype = totalDtype(x.dtype);
    const ids = Array.from({length: count}, () => int(-1, groups - 1));
    const got = x.unsortedSegmentSum(tf.tensor(ids, [count], pick(['int8', 'int32', 'int64'])), groups);
    assertTensor(got, [groups, ...rest], sumsOf(x.cast(dtype), inner, ids, groups), closeIn(dtype));

    const sorted = Array.from({length: int(0, 30)}, () => int(0, groups)).sort((a, b) => a - b);
    const [picks, used] = [sorted.map(() => int(0, count - 1)), (sorted.at(-1) ?? -1) + 1];
    const sums = sumsOf(x.cast(dtype), inner, sorted, used, picks);
    assertTensor(tf.sparse.sparseSegmentSum(x, picks, sorted), [used, ...rest], sums, closeIn(dtype));
    if (x.dtype === 'bool' || x.dtype === 'uint64') continue;
    const rounded = INTEGERS.includes(dtype) ? Math.trunc : Number;
    const exact = sumsOf(x.cast('float64'), inner, sorted, used, picks);
    const mean = ([group], at) => rounded(exact[at] / (sorted.filter((id) => id === group).length || 1));
    assertTensor(tf.sparse.sparseSegmentMean(x, picks, sorted).cast('float64'), [used, ...rest], mean, {
      tolerance: 1e-6,
    });
  }
});

test('segment sums take ids of any rank and complex numbers, and keep NaN in its own segment', () => {
  assertTensor(
    tf.unsortedSegmentSum(tf.range(0, 4).as2D(2, 2), tf.tensor([0, 1, 1, 1], [2, 2], 'int32'), 2),
    [2],
    [0, 6],
  );
  assertTensor(tf.unsortedSegmentSum([NaN, 1, Infinity], [0, 1, 2], 3), [3], [NaN, 1, Infinity]);
  assertTensor(tf.unsortedSegmentSum(tf.zeros([0, 20]), [], 2), [2, 20], () => 0);
  for (const inner of [1, 9]) {
    const z = tf.ones([3, inner], 'complex64');
    const parts = (...reals) => Float32Array.from(reals.flatMap((real) => Array(inner).fill([real, 0]).flat()));
    assert.deepEqual(z.unsortedSegmentSum([1, 0, 1], 2).dataSync(), parts(1, 2));
    assert.deepEqual(tf.sparse.sparseSegmentMean(z, [0, 1], [1, 1]).dataSync(), parts(0, 1));
  }
});

test('the mean of 64-bit integers is exact', () => {
  const big = 2n ** 63n + 3n;
  assertTensor(tf.sparse.sparseSegmentMean(BigUint64Array.of(big, 4n), [0, 1], [0, 0]), [1], [(big + 4n) / 2n]);
});

test('long segment sums do not drift', () => {
  const [ids, want] = [tf.zeros([100000], 'int32'), Math.fround(Math.fround(0.1) * 100000)];
  for (const inner of [1, 16])
    assertTensor(tf.fill([100000, inner], 0.1).unsortedSegmentSum(ids, 1), [1, inner], () => want, closeIn('float32'));
  assertTensor(tf.bincount(ids, tf.fill([100000], 0.1), 1), [1], [want]);
});

test('oneHot and sparseToDense work for every dtype', () => {
  for (const dtype of REALS) {
    const indices = tf.tensor([2n, -1n, 2n ** 32n, 0n]);
    const want = tf.tensor([0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0], [12], dtype).dataSync();
    assertTensor(tf.oneHot(indices, 3, 1, 0, dtype), [4, 3], want, {dtype});
    assertTensor(tf.sparseToDense([9, 2], tf.ones([], dtype), [12]), [12], want, {dtype});
  }
  assertTensor(tf.oneHot([1], 2, 'on', 'off', 'string'), [1, 2], ['off', 'on']);
  assertTensor(tf.sparseToDense([1, 1], ['a', 'b'], [3]), [3], ['', 'b', '']);
});

test('histograms agree with plain loops', () => {
  const {int, pick, tensor} = seeded(3);
  for (let round = 0; round < 200; round++) {
    const [rows, columns, size] = [int(1, 4), int(1, 20), int(0, 8)];
    const bins = Array.from({length: rows * columns}, () => int(0, 9));
    const [x, weights] = [tf.tensor(bins, [rows, columns], pick(INTEGERS)), tensor([rows, columns], pick(REALS))];
    const flat = bins.map((bin) => (bin < size ? bin : -1));
    const cells = flat.map((bin, at) => (bin < 0 ? -1 : Math.floor(at / columns) * size + bin));
    const counts = sumsOf(tf.ones(x.shape), 1, cells, rows * size);
    const wide = weights.cast(totalDtype(weights.dtype));
    assertTensor(tf.bincount(x, weights, size), [size], sumsOf(wide, 1, flat, size));
    assertTensor(tf.denseBincount(x, weights, size), [rows, size], sumsOf(wide, 1, cells, rows * size));
    assertTensor(tf.denseBincount(x, [], size), [rows, size], counts, {dtype: 'float32'});
    assertTensor(tf.denseBincount(x, [], size, true), [rows, size], counts.map(Math.sign));

    const guesses = bins.map(() => int(0, 9));
    const pairs = ([label, guess]) => bins.filter((bin, at) => bin === label && guesses[at] === guess).length;
    assertTensor(tf.math.confusionMatrix(x.flatten(), guesses, 10), [10, 10], pairs, {dtype: 'int32'});
  }
  assertTensor(tf.denseBincount([1, 1], [], 2, true), [2], [0, 1]);
});

test('indices out of range are refused, each coordinate on its own', () => {
  const x = tf.zeros([3, 3]);
  assertRefuses(() => tf.gatherND(x, [[0, 3]]), /gatherND: indices holds \[0,3\], which lies outside shape \[3,3\]/);
  assertRefuses(() => tf.gatherND(x, [[2n ** 32n, 0n]]), /outside/);
  assertRefuses(() => tf.scatterND([[1, -1]], [1], [3, 3]), /outside/);
  assertRefuses(() => tf.scatterND([0], ['a'], [3]), /updates has dtype string/);
  assertRefuses(() => tf.tensorScatterUpdate(x, [3], [[1, 2, 3]]), /indices holds 3/);
  assertRefuses(() => tf.tensorScatterUpdate(x, [0], [[1, 2]]), /updates must have shape \[1,3\]/);
  assertRefuses(() => tf.sparseToDense([0], [1], [0]), /sparseIndices holds 0/);
  assertRefuses(() => x.unsortedSegmentSum([0, 1, 2], 2), /segmentIds holds 2/);
  assertRefuses(() => x.unsortedSegmentSum([0, 1], 2), /start of that of x/);
  assertRefuses(() => tf.bincount([-1], [], 2), /negative/);
  assertRefuses(() => tf.math.confusionMatrix([2], [0], 2), /labels holds 2/);
  assertRefuses(() => tf.math.confusionMatrix([0], [0], 65536), /limit/);
  assertRefuses(() => tf.oneHot([0, 1], 2 ** 30), /limit/);
});
