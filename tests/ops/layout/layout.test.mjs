// Each layout op against indexing by hand, over lengths on both sides of the copy kernels' vectors, tiles and thresholds.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, reader, seeded, sizeOf, test} from '../../support/index.mjs';

const WIDTHS = ['uint8', 'int16', 'float32', 'int32', 'int64'];
const LENGTHS = [1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 64, 65, 130, 257];
const random = seeded(1);

function randomShape(most = 6000) {
  const shape = Array.from({length: random.int(1, 5)}, () => random.pick(LENGTHS));
  return sizeOf(shape) <= most ? shape : randomShape(most);
}

/** `make(x)` gives the result, its shape, and for each of its indices the index in `x` that it comes from. */
function holds(name, make, {shape = () => randomShape(), rounds = 150} = {}) {
  test(`${name} matches plain indexing`, () => {
    for (let round = 0; round < rounds; round++) {
      const x = random.tensor(shape(round), random.pick(WIDTHS));
      const [[got, wanted, source], read] = [make(x), reader(x)];
      assertTensor(got, wanted, (index) => read(source(index)), {dtype: x.dtype, label: `${x.dtype} [${x.shape}]`});
    }
  });
}

const shuffled = (items) =>
  items
    .map((item) => [random.next(), item])
    .sort(([a], [b]) => a - b)
    .map(([, item]) => item);

const permuted = (x, perm) => [
  tf.transpose(x, perm),
  perm.map((axis) => x.shape[axis]),
  (index) => x.shape.map((_, axis) => index[perm.indexOf(axis)]),
];

holds('transpose', (x) => permuted(x, shuffled([...x.shape.keys()])));
holds('transpose of rows that alias in the cache', (x) => permuted(x, [1, 0]), {
  shape: (round) => shuffled([256, [32, 35, 64, 67, 128, 131][round % 6]]),
  rounds: 48,
});

test('broadcastTo matches plain indexing', () => {
  for (let round = 0; round < 300; round++) {
    const shape = randomShape(20000);
    const from = shape.slice(random.int(0, 1)).map((length) => random.pick([1, length]));
    const x = random.tensor(from, random.pick(WIDTHS));
    assertTensor(tf.broadcastTo(x, shape), shape, reader(x), {label: `${x.dtype} [${from}]`});
  }
});

holds(
  'tile',
  (x) => {
    const reps = x.shape.map((_, axis) => (axis < 3 ? random.pick([1, 2, 3, 4, x.rank === 1 ? 40 : 5]) : 1));
    return [tf.tile(x, reps), x.shape.map((n, i) => n * reps[i]), (index) => index.map((at, i) => at % x.shape[i])];
  },
  {shape: () => randomShape(600)},
);

holds(
  'tile of large blocks',
  (x) => [tf.tile(x, [3, 2]), [3 * x.shape[0], 2 * x.shape[1]], (index) => index.map((at, i) => at % x.shape[i])],
  {
    shape: (round) =>
      [
        [3001, 3],
        [130, 65],
        [2, 9001],
      ][round % 3],
    rounds: 9,
  },
);

holds('slice', (x) => {
  const begin = x.shape.map((length) => random.pick([0, random.int(0, length - 1)]));
  const size = x.shape.map((length, i) => random.pick([1, length - begin[i], random.int(0, length - begin[i])]));
  return [tf.slice(x, begin, size), size, (index) => index.map((at, i) => at + begin[i])];
});

holds('reverse', (x) => {
  const axes = [...x.shape.keys()].filter(() => random.int(0, 1));
  return [tf.reverse(x, axes), x.shape, (index) => index.map((at, i) => (axes.includes(i) ? x.shape[i] - 1 - at : at))];
});

holds('gather', (x) => {
  const axis = random.int(0, x.rank - 1);
  const batchDims = random.int(0, axis);
  const shape = [...x.shape.slice(0, batchDims), random.int(1, 6)];
  const values = Array.from({length: sizeOf(shape)}, () => random.int(0, Math.min(127, x.shape[axis] - 1)));
  const indices = tf.tensor(values, shape, random.pick(['int8', 'int32', 'uint64']));
  const pick = reader(indices);
  const source = (index) => index.with(axis, Number(pick([...index.slice(0, batchDims), index[axis]])));
  return [tf.gather(x, indices, axis, batchDims), x.shape.with(axis, shape.at(-1)), source];
});

holds('split, then concat', (x) => {
  const axis = random.int(0, x.rank - 1);
  const cut = random.int(0, x.shape[axis]);
  const [head, none, tail] = tf.split(x, [cut, 0, -1], axis);
  const source = (index) => index.with(axis, (index[axis] + cut) % x.shape[axis]);
  return [tf.concat([tail, none, head], axis), x.shape, source];
});

holds('unstack, then stack', (x) => {
  const [from, to] = [random.int(0, x.rank - 1), random.int(0, x.rank - 1)];
  const perm = [...x.shape.keys()].toSpliced(from, 1).toSpliced(to, 0, from);
  return permuted(x, perm).with(0, tf.stack(tf.unstack(x, from), to));
});

const EDGES = {
  reflect: [tf.mirrorPad, (n) => n - 1, (at, n) => (at < 0 ? -at : at >= n ? 2 * n - 2 - at : at)],
  symmetric: [tf.mirrorPad, (n) => n, (at, n) => (at < 0 ? -1 - at : at >= n ? 2 * n - 1 - at : at)],
  edge: [tf.padWith, () => 9, (at, n) => Math.min(n - 1, Math.max(0, at))],
  wrap: [tf.padWith, () => 9, (at, n) => ((at % n) + n) % n],
};
const margins = (shape, widest) =>
  shape.map((length, axis) =>
    [0, 1].map(() => (axis < 3 ? random.pick([0, random.int(0, Math.min(9, widest(length)))]) : 0)),
  );
const padded = (shape, paddings) => shape.map((length, i) => length + paddings[i][0] + paddings[i][1]);

for (const [mode, [op, widest, fold]] of Object.entries(EDGES)) {
  holds(
    `padding by '${mode}'`,
    (x) => {
      const paddings = margins(x.shape, widest);
      const source = (index) => index.map((at, i) => fold(at - paddings[i][0], x.shape[i]));
      return [op(x, paddings, mode), padded(x.shape, paddings), source];
    },
    {shape: () => randomShape(800), rounds: 80},
  );
}

test('pad matches plain indexing', () => {
  for (let round = 0; round < 120; round++) {
    const x = random.tensor(randomShape(800), random.pick(WIDTHS));
    const [paddings, read, seven] = [margins(x.shape, () => 9), reader(x), x.dtype === 'int64' ? 7n : 7];
    assertTensor(tf.pad(x, paddings, 7), padded(x.shape, paddings), (index) => {
      const inner = index.map((at, i) => at - paddings[i][0]);
      return inner.every((at, i) => at >= 0 && at < x.shape[i]) ? read(inner) : seven;
    });
  }
});

test('pad is exact for 64-bit integers, and pads strings', () => {
  assert.deepEqual(tf.pad(tf.tensor([1n]), [[0, 1]], 2n ** 62n + 1n).arraySync(), [1n, 2n ** 62n + 1n]);
  assert.deepEqual(tf.pad(['é'], [[1, 0]]).arraySync(), ['', 'é']);
});

test('bandPart matches plain indexing', () => {
  for (let round = 0; round < 60; round++) {
    const x = random.tensor([2, random.pick(LENGTHS), random.pick(LENGTHS)]);
    const [lower, upper, read] = [random.int(-1, x.shape[1]), random.int(-1, x.shape[2]), reader(x)];
    const inBand = ([, row, col]) => (lower < 0 || row - col <= lower) && (upper < 0 || col - row <= upper);
    assertTensor(tf.linalg.bandPart(x, lower, upper), x.shape, (index) => (inBand(index) ? read(index) : 0));
  }
});

test('ops reach rank 16 and refuse more', () => {
  const shape = Array(16).fill(1).with(0, 2).with(15, 3);
  assertTensor(tf.transpose(tf.range(0, 6).reshape(shape)), shape.toReversed(), [0, 3, 1, 4, 2, 5]);
  assert.equal(tf.tile(tf.ones(shape), Array(16).fill(2)).size, 6 << 16);
  const full = tf.ones(shape);
  assertRefuses(() => tf.expandDims(full), /^expandDims: .*at most 16 axes/);
});

test('errors name the op and the shapes', () => {
  const x = tf.ones([2, 3]);
  assertRefuses(
    () => tf.broadcastTo(x, [2, 4]),
    /^broadcastTo: x of shape \[2,3\] does not broadcast to shape \[2,4\]$/,
  );
  assertRefuses(() => tf.broadcastTo(x, [2.5, 3]), /^broadcastTo: shape must be .*whole.*, got \[2.5,3\]$/);
  assertRefuses(
    () => tf.broadcastTo(x, [65536, 65536, 2, 3]),
    /^broadcastTo: shape \[65536,65536,2,3\] is past the limit/,
  );
  assertRefuses(() => tf.tile(x, [2 ** 30, 2 ** 30]), /^tile: shape .* is past the limit/);
  assertRefuses(() => tf.gather(x, [2 ** 31 - 1]), /^gather: indices holds 2147483647, .* size of 2$/);
  assertRefuses(() => tf.unstack(x, 2), /^unstack: axis 2 is out of range for shape \[2,3\]$/);
});
