// Holds `attention` and `rotary` to plain float64 loops.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, reader, seeded, test} from '../../support/index.mjs';

const random = seeded(25);

/** The element of the result at an index. */
function reference(q, k, v, {scale = q.shape.at(-1) ** -0.5, causal, mask, length = k.shape.at(-2)}) {
  const [queryAt, keyAt, valueAt] = [q, k, v].map(reader);
  const maskAt = mask ? reader(mask) : () => 0;
  const group = (q.shape.at(-3) ?? 1) / (k.shape.at(-3) ?? 1);
  function resultRow(row) {
    const [query, head] = [row.at(-1), row.length > 1 ? [...row.slice(0, -2), Math.floor(row.at(-2) / group)] : []];
    const vector = Array.from({length: q.shape.at(-1)}, (_, i) => queryAt([...row, i]));
    const seen = [];
    for (let key = 0; key < (causal ? length - (q.shape.at(-2) - 1 - query) : length); key++) {
      const bias = mask?.dtype === 'bool' ? Math.log(maskAt([...row, key])) : maskAt([...row, key]);
      const at = [...head, key, 0];
      const product = vector.reduce((sum, x, i) => sum + x * keyAt(at.fill(i, -1)), 0);
      if (bias > -Infinity) seen.push({at, score: product * scale + bias});
    }
    const peak = Math.max(...seen.map(({score}) => score));
    const weights = seen.map(({score}) => Math.exp(score - peak));
    const total = weights.reduce((sum, weight) => sum + weight, 0);
    return (column) => seen.reduce((sum, {at}, i) => sum + (weights[i] / total) * valueAt(at.fill(column, -1)), 0);
  }
  let row;
  return (index) => {
    if (index.at(-1) === 0) row = resultRow(index.slice(0, -1));
    return row(index.at(-1));
  };
}

function assertAttends(q, k, v, options = {}) {
  const shape = [
    ...tf.broadcastShapes(q.shape.slice(0, -3), k.shape.slice(0, -3)),
    ...q.shape.slice(-3, -1),
    v.shape.at(-1),
  ];
  const {mask, ...rest} = options;
  const label = `[${q.shape}] [${k.shape}] [${v.shape}] ${JSON.stringify(rest)} ${mask?.dtype} [${mask?.shape}]`;
  const tolerance = q.dtype === 'float64' ? 1e-13 : 5e-6;
  assertTensor(tf.attention(q, k, v, options), shape, reference(q, k, v, options), {dtype: q.dtype, tolerance, label});
}

function randomOptions(scores) {
  const shape = scores.map((length, axis) => (random.next() < (axis === scores.length - 1 ? 0.1 : 0.5) ? 1 : length));
  const values = random.tensor(shape.slice(random.int(0, 2)));
  const masks = [
    undefined,
    values.greater(random.pick([-0.5, 0.9])),
    tf.where(values.less(-0.5), -Infinity, values.mul(4)),
  ];
  return {
    scale: random.pick([undefined, 1.5, -0.25]),
    causal: random.next() < 0.5,
    mask: random.pick(masks),
    length: random.pick([undefined, random.int(0, scores.at(-1))]),
  };
}

test('attention agrees with a plain loop, for any sizes and options', () => {
  for (let trial = 0; trial < 250; trial++) {
    const [heads, group, keys] = [random.int(1, 2), random.pick([1, 1, 2, 3, 7]), random.int(1, 21)];
    const queries = random.pick([1, 1, random.int(2, 4), random.int(5, 18)]);
    const [width, valueWidth] = [0, 0].map(() => random.pick([8, 16, 32, random.int(1, 20)]));
    const [batch, dtype] = [random.pick([[], [], [2]]), trial % 6 ? 'float32' : 'float64'];
    const keyBatch = random.pick([batch, []]);
    tf.tidy(() =>
      assertAttends(
        random.tensor([...batch, heads * group, queries, width], dtype),
        random.tensor([...keyBatch, heads, keys, width], dtype),
        random.tensor([...keyBatch, heads, keys, valueWidth], dtype),
        randomOptions([...batch, heads * group, queries, keys]),
      ),
    );
  }
});

test('attention agrees with it across blocks of queries and keys', () => {
  for (const [heads, queries, keys, width] of [
    [1, 66, 130, 4],
    [2, 131, 129, 3],
    [1, 9, 300, 8],
    [3, 1, 1025, 16],
    [1, 2, 2100, 5],
    [70, 1, 10, 4],
    [1, 6, 3, 700],
  ]) {
    const [q, k, v] = [
      [heads, queries],
      [1, keys],
      [1, keys],
    ].map((shape) => random.tensor([...shape, width]));
    // Scores that keep rising move the peak in every block.
    const rising = tf.range(0, keys).mul(0.05);
    const windowed = tf.range(0, keys).greater(0.9 * keys);
    for (const options of [{causal: true}, {mask: rising}, {mask: windowed}, randomOptions([heads, queries, keys])]) {
      assertAttends(q, k, v, options);
    }
  }
  assertAttends(random.tensor([5, 4]), random.tensor([3, 4]), random.tensor([3, 2]));
});

test('attention never builds the scores, nor does its spelled-out form under compile', () => {
  // They would take 64 MiB.
  const x = random.tensor([1, 4096, 4]);
  const spelledOut = tf.compile((y) => y.matMul(y, false, true).mul(0.5).softmax().matMul(y));
  const before = tf.memory().heapBytes;
  const difference = tf.attention(x, x, x).sub(spelledOut(x)).abs().max().arraySync();
  spelledOut.dispose();
  assert.ok(difference < 1e-5, `they differ by ${difference}`);
  assert.ok(tf.memory().heapBytes - before < 2 ** 23, `the heap grew from ${before} to ${tf.memory().heapBytes}`);
});

test('what a query does not see has no say, even if it is not finite', () => {
  for (const dtype of ['float32', 'float64']) {
    for (const queries of [1, 3, 11]) {
      const [q, k, v] = [queries, 13, 13].map((tokens) => random.tensor([2, tokens, 16], dtype));
      const without = (key) => tf.range(0, 13).notEqual(key);
      for (const stray of [NaN, Infinity]) {
        const spoil = (key) => [k, v].map((x) => tf.where(without(key).expandDims(1), x, stray));
        assertAttends(q, ...spoil(9), {length: 9});
        assertAttends(q, ...spoil(4), {mask: without(4)});
        assertAttends(q, ...spoil(4), {mask: without(4).toFloat().log().tile([queries]).reshape([-1, 13])});
        assertAttends(q, ...spoil(12), {causal: true});
      }
    }
  }
});

test('a query that sees no key gives zeros, and extreme values stay finite', () => {
  for (const queries of [1, 9]) {
    const [q, k] = [random.tensor([queries, 8]), random.tensor([200, 8])];
    for (const options of [{length: 0}, {mask: false}, {mask: -Infinity}, {length: tf.scalar(0, 'int32')}]) {
      assertTensor(tf.attention(q, k, k, options), [queries, 8], () => 0);
    }
    const none = tf.zeros([0, 8]);
    assertTensor(tf.attention(q, none, none), [queries, 8], () => 0);
    assertAttends(q, k, tf.fill([200, 16], 3e38));
    assertAttends(q, k, k, {scale: 1e30});
    const even = tf.attention(q, k, k, {mask: -3.4028234663852886e38});
    assertTensor(even, [queries, 8], reference(q, k, k, {scale: 0}), {tolerance: 1e-6});
  }
});

test('attention refuses bad arguments', () => {
  const x = tf.ones([4, 3, 2]);
  const refuses = (k, v, options, message) => assertRefuses(() => tf.attention(x, k, v, options), message);
  refuses([1, 2], x, {}, /^attention: k must have rank 2 or more/);
  refuses(tf.ones([4, 3, 5]), x, {}, /q and k must have the same width, got q \[4,3,2\], k \[4,3,5\] and/);
  refuses(x, tf.ones([4, 5, 2]), {}, /k and v must have the same heads and tokens/);
  refuses(tf.ones([3, 3, 2]), tf.ones([3, 3, 2]), {}, /the heads of k and v must divide those of q/);
  refuses(tf.ones([2, 4, 3, 2]), tf.ones([3, 4, 3, 2]), {}, /must broadcast together/);
  refuses(x, x, {mask: tf.ones([2, 3])}, /mask must broadcast to the scores, got mask \[2,3\]/);
  refuses(x, x, {mask: tf.ones([1, 1, 1, 3])}, /mask must broadcast to the scores/);
  refuses(x, x, {mask: tf.ones([3], 'int32')}, /mask must be bool or float, got dtype int32/);
  for (const length of [-1, 4]) refuses(x, x, {length}, /length must be from 0 to the 3 tokens of k, got/);
  refuses(x, x, {length: 1.5}, /length must be a whole number/);
  refuses(x, x, {length: tf.scalar(1)}, /length must have dtype int32/);
  refuses(x, x, {length: [1, 2]}, /length must have rank 0/);
  refuses(x, x, {casual: true}, /each option must be one of scale, causal, mask, length, got 'casual'/);
});

test('rotary turns each pair by its angle, also far along', () => {
  for (let trial = 0; trial < 40; trial++) {
    const [tokens, pairs, dtype] = [random.int(1, 5), random.int(1, 19), trial % 4 ? 'float32' : 'float64'];
    const x = random.tensor([...random.pick([[], [3], [2, 2]]), tokens, 2 * pairs], dtype);
    const positions = Array.from({length: tokens}, () => random.int(-5, random.pick([9, 1e5])));
    const [base, interleaved, at] = [random.pick([undefined, 500000, 2.5]), random.next() < 0.5, reader(x)];
    const want = (index) => {
      const column = index.at(-1);
      const [pair, isSecond] = interleaved ? [column >> 1, column % 2] : [column % pairs, column >= pairs];
      const sign = isSecond ? 1 : -1;
      const partner = at(index.with(-1, column - sign * (interleaved ? 1 : pairs)));
      const angle = positions[index.at(-2)] / (base ?? 10000) ** (pair / pairs);
      return at(index) * Math.cos(angle) + sign * partner * Math.sin(angle);
    };
    const tolerance = dtype === 'float32' ? 3e-7 : 1e-9;
    assertTensor(tf.rotary(x, positions, {base, interleaved}), x.shape, want, {dtype, tolerance});
  }
  assert.deepEqual(tf.rotary(tf.ones([2, 0, 4]), []).shape, [2, 0, 4]);
});

test('rotary refuses bad arguments', () => {
  const [x, odd, floats] = [tf.ones([2, 4]), tf.ones([2, 3]), tf.zeros([2])];
  assertRefuses(() => tf.rotary([1, 2], [0]), /^rotary: x must have rank 2 or more/);
  assertRefuses(() => tf.rotary(odd, [0, 1]), /a last axis of even size, got shape \[2,3\]/);
  assertRefuses(() => tf.rotary(x, [0]), /positions must be int32 \[2\] for x of shape \[2,4\], got int32 \[1\]/);
  assertRefuses(() => tf.rotary(x, [0, 0.5]), /positions must be a list of whole numbers/);
  assertRefuses(() => tf.rotary(x, floats), /positions must be int32 .* got float32/);
  assertRefuses(() => tf.rotary(x, [0, 1], {base: 0}), /base must be finite and above 0, got 0/);
});
