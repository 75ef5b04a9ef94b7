// Sparse and ragged tensors, against nested arrays.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {FLOATS, INTEGERS, assertRefuses, assertTensor, seeded, test} from '../../support/index.mjs';

test('sparseFillEmptyRows agrees with a plain loop', () => {
  const {int, pick} = seeded(1);
  for (let round = 0; round < 100; round++) {
    const rows = int(1, 9);
    const points = Array.from({length: int(0, 12)}, () => [int(0, rows - 1), int(0, 4), int(0, 4)]);
    const inRow = Array.from({length: rows}, (_, row) => [...points.keys()].filter((at) => points[at][0] === row));
    const order = inRow.flatMap((entries) => (entries.length ? entries : [-1]));
    const filled = inRow.flatMap((entries, row) =>
      entries.length ? entries.flatMap((at) => points[at]) : [row, 0, 0],
    );
    const indices = tf.tensor(points.flat(), [points.length, 3], pick(INTEGERS));
    const got = tf.sparse.sparseFillEmptyRows(indices, [...points.keys()], [rows, 5, 5], -1);
    assertTensor(got.outputIndices.toInt(), [order.length, 3], filled);
    assertTensor(got.outputValues, [order.length], order);
    assertTensor(got.emptyRowIndicator, [rows], ([row]) => +!inRow[row].length);
    assertTensor(got.reverseIndexMap.toInt(), [points.length], ([at]) => order.indexOf(at));
  }
});

test('sparseReshape handles dense shapes far past 32 bits', () => {
  const big = 2 ** 30;
  const {outputIndices, outputShape} = tf.sparse.sparseReshape([[big - 1, big - 3]], [big, big], [4, -1, big]);
  assertTensor(outputIndices, [1, 3], [3, big / 4 - 1, big - 3]);
  assertTensor(outputShape, [3], [4, big / 4, big]);
  assertTensor(tf.sparse.sparseReshape([[1n, 1n]], [2, 3], [6]).outputIndices, [1, 1], [4n]);
  assertRefuses(() => tf.sparse.sparseReshape([[0, 0]], [big, big], [-1]), /newShape/);
  assertRefuses(() => tf.sparse.sparseReshape([[0, 0, 0]], [big, big, big], [-1]), /limit/);
  assertRefuses(() => tf.sparse.sparseReshape([[0, 3]], [2, 3], [6]), /outside/);
});

const nested = ({int}, depth, length) =>
  Array.from({length}, () => (depth ? nested({int}, depth - 1, int(0, 4)) : int(1, 99)));

function flattened(rows, depth) {
  const splits = [];
  for (let level = 0; level < depth; level++, rows = rows.flat()) {
    splits.push(rows.reduce((ends, row) => [...ends, ends.at(-1) + row.length], [0]));
  }
  return {splits, values: rows};
}

test('raggedGather and raggedTensorToTensor agree with nested arrays', () => {
  const random = seeded(2);
  for (let round = 0; round < 200; round++) {
    const depth = random.int(1, 3);
    const rows = nested(random, depth, random.int(1, 5));
    const {splits, values} = flattened(rows, depth);

    const any = () => random.int(0, rows.length - 1);
    const picks = random.pick([
      any(),
      [],
      [any(), any(), any()],
      [
        [any(), any()],
        [any(), any()],
      ],
    ]);
    const follow = (pick) => (Array.isArray(pick) ? pick.map(follow) : rows[pick]);
    const levels = depth + tf.tensor(picks).rank - 1;
    const [got, want] = [tf.raggedGather(splits, values, picks, levels), flattened(follow(picks), levels)];
    assert.deepEqual(
      got.outputNestedSplits.map((x) => x.arraySync()),
      want.splits,
    );
    assert.deepEqual(got.outputDenseValues.arraySync(), want.values);

    const lengths = splits.map((ends) => ends.slice(1).map((end, row) => end - ends[row]));
    const asked = Array.from({length: depth + 1}, () => random.int(-1, 5));
    const shape = [[rows.length], ...lengths].map((all, axis) => (asked[axis] < 0 ? Math.max(0, ...all) : asked[axis]));
    const at = (index) => index.reduce((row, i) => row?.[i], rows) ?? -7;
    const ids = lengths.map((all) => all.flatMap((length, row) => Array(length).fill(row)));
    const types = (type) => Array(depth).fill(type);
    assertTensor(tf.raggedTensorToTensor(asked, values, -7, splits, types('ROW_SPLITS')), shape, at);
    const byIds = tf.raggedTensorToTensor(
      asked,
      values,
      -7,
      [rows.length, ...ids],
      ['FIRST_DIM_SIZE', ...types('VALUE_ROWIDS')],
    );
    assertTensor(byIds, shape, at);
  }
});

test('raggedTensorToTensor broadcasts its default and takes strings', () => {
  assertTensor(tf.raggedTensorToTensor(-1, [[1, 2]], [8, 9], [[0, 0, 1]], ['ROW_SPLITS']), [2, 1, 2], [8, 9, 1, 2]);
  assertTensor(tf.raggedTensorToTensor([1, 2], ['a'], '?', [[0, 1]], ['ROW_SPLITS']), [1, 2], ['a', '?']);
});

test('raggedRange counts in every dtype', () => {
  for (const dtype of [...FLOATS, ...INTEGERS]) {
    const {rtNestedSplits, rtDenseValues} = tf.raggedRange(tf.tensor([1, 9, 120], [3], dtype), [6, 2, 127], 3);
    assertTensor(rtNestedSplits, [4], [0, 2, 2, 5]);
    assertTensor(rtDenseValues, [5], tf.tensor([1, 4, 120, 123, 126], [5], dtype).dataSync(), {dtype});
  }
  const top = 2n ** 63n;
  assertTensor(tf.raggedRange(BigUint64Array.of(top - 1n), top + 1n, 1).rtDenseValues, [2], [top - 1n, top]);
  assertTensor(tf.raggedRange(top - 1n, -top, -top).rtDenseValues, [2], [top - 1n, -1n]);
  assert.equal(tf.raggedRange(0, 0.3, 0.1).rtDenseValues.size, 3);
});

test('malformed ragged tensors are refused', () => {
  assertRefuses(() => tf.raggedRange(0, NaN, 1), /NaN/);
  assertRefuses(() => tf.raggedRange([0, 0], 2e9, 1), /limit/);
  assertRefuses(() => tf.raggedGather([[0, 3]], [1, 2], [0], 1), /paramsNestedSplits holds 3/);
  assertRefuses(() => tf.raggedGather([[0, 2]], [1, 2], [0], 2), /outputRaggedRank must be 1/);
  const dense = (...partition) => tf.raggedTensorToTensor(-1, [1, 2], 0, ...partition);
  assertRefuses(() => dense([[0, 3]], ['ROW_SPLITS']), /hold 3 items/);
  assertRefuses(() => dense([2, [1, 0]], ['FIRST_DIM_SIZE', 'VALUE_ROWIDS']), /rising order/);
  assertRefuses(() => dense([[0, 0]], ['VALUE_ROWIDS']), /FIRST_DIM_SIZE/);
  assertRefuses(() => dense([[2]], ['ROW_LENGTHS']), /rowPartitionTypes/);
  assertRefuses(() => dense([], []), /one length/);
});
