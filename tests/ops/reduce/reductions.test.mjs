import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {
  FLOATS,
  REALS,
  assertRefuses,
  assertTensor,
  forEachIndex,
  seeded,
  sizeOf,
  test,
  totalDtype,
} from '../../support/index.mjs';

/** Shapes on both sides of each edge in the kernels: vectors, groups, tiles, spans, strips and tasks. */
const EDGES = [
  ...[1, 2, 3, 4, 5, 15, 16, 17, 31, 32, 33, 63, 64, 128, 129, 255, 257, 1024, 1025, 2051].flatMap((n) => [
    [3, n],
    [n, 3],
    [n, 37],
    [33, n],
  ]),
  ...[
    [70001],
    [2100, 2],
    [300, 31],
    [129, 1025],
    [2, 1060, 31],
    [3, 129, 32],
    [2, 7, 7, 40],
    [400, 5, 3],
    [33, 63, 4],
    [9000, 2, 2],
  ],
];
const FEW_EDGES = [[2100], [40, 5], [35, 33], [1030, 3], [2, 130, 19], [40, 3, 2], [7, 6]];

/** The elements that make each result, in order, and the result's shape. */
function groups(x, axes) {
  const shape = x.shape.filter((_, axis) => !axes.includes(axis));
  const [data, lists] = [x.dataSync(), Array.from({length: sizeOf(shape)}, () => [])];
  const kept = x.shape.map((length, axis) => (axes.includes(axis) ? 0 : length));
  forEachIndex(x.shape, (index, position) => {
    lists[kept.reduce((at, length, axis) => (length ? at * length + index[axis] : at), 0)].push(Number(data[position]));
  });
  return {shape, lists};
}

const total = (list) => list.reduce((a, b) => a + b, 0);
const largest = (list) => list.reduce((a, b) => Math.max(a, b));
const smallest = (list) => list.reduce((a, b) => Math.min(a, b));
const REFERENCES = {
  sum: total,
  mean: (list) => total(list) / list.length,
  max: largest,
  min: smallest,
  argMax: (list) => list.indexOf(largest(list)),
  argMin: (list) => list.indexOf(smallest(list)),
};

function check(x, axes, names) {
  const {shape, lists} = groups(x, axes);
  for (const name of names) {
    const tolerance = name === 'mean' || (name === 'sum' && FLOATS.includes(x.dtype)) ? 2e-5 : 0;
    const got = x[name](name.startsWith('arg') ? axes[0] : axes).cast('float64');
    const label = `${name} of ${x.dtype} [${x.shape}] along [${axes}]`;
    assertTensor(got, shape, lists.map(REFERENCES[name]), {tolerance, label});
  }
}

for (const dtype of REALS) {
  test(`reductions of ${dtype} agree with a plain loop along each axis`, () => {
    const random = seeded(1);
    for (const shape of dtype === 'float32' ? EDGES : FEW_EDGES) {
      const x = random.tensor(shape, dtype);
      shape.forEach((_, axis) => check(x, [axis], Object.keys(REFERENCES)));
    }
  });
}

test('reductions take any set of axes, in any order', () => {
  const random = seeded(2);
  for (let turn = 0; turn < 300; turn++) {
    const shape = Array.from({length: random.int(0, 6)}, (_, axis) =>
      random.pick([1, 1, 2, 3, axis === turn % 6 ? 140 : 4]),
    );
    const axes = [...shape.keys()].filter(() => random.int(0, 1)).reverse();
    const x = random.tensor(shape, random.pick(REALS));
    check(x, axes, ['sum', 'mean', 'max', 'min']);
    const fromEnd = axes.map((axis) => axis - shape.length);
    assert.deepEqual(
      x.sum(fromEnd, true).shape,
      shape.map((length, axis) => (axes.includes(axis) ? 1 : length)),
    );
  }
});

test('prod, all and any see every element', () => {
  const random = seeded(3);
  for (const shape of FEW_EDGES) {
    for (const axis of shape.keys()) {
      const rare = random.tensor(shape).greater(1 - 2 / shape[axis]);
      const {shape: result, lists} = groups(rare, [axis]);
      assertTensor(rare.any(axis), result, lists.map(largest), {dtype: 'bool'});
      assertTensor(rare.logicalNot().all(axis), result, (_, i) => 1 - largest(lists[i]), {dtype: 'bool'});
      for (const dtype of [...FLOATS, 'int8', 'int32', 'uint64']) {
        const factors = tf.where(rare, 3, 1).cast(dtype);
        assertTensor(factors.prod(axis).cast('float64'), result, (_, i) => 3 ** total(lists[i]), {label: dtype});
      }
    }
  }
});

test('long sums do not drift', () => {
  const tenth = Math.fround(0.1);
  for (const [shape, axes] of [
    [[3e6], [0]],
    [[1e6, 3], [0]],
    [[5e4, 40], [0]],
    [
      [1e5, 2, 9],
      [0, 2],
    ],
  ]) {
    const [x, count] = [tf.fill(shape, 0.1), sizeOf(axes.map((axis) => shape[axis]))];
    for (const sum of x.sum(axes).dataSync())
      assert.ok(Math.abs(sum / (count * tenth) - 1) < 1e-6, `[${shape}]: ${sum}`);
  }
});

test('min and max give a NaN wherever it is, and argMin and argMax pass over it', () => {
  for (const dtype of FLOATS) {
    for (const n of [2, 5, 40, 300]) {
      const holed = (_, i) => (i % (n + 1) === 0 ? NaN : i % n);
      const x = tf.tensor(Array.from({length: n * n}, holed), [n, n], dtype);
      for (const [input, axis] of [
        [x, 1],
        [x.transpose(), 0],
      ]) {
        assertTensor(input.max(axis), [n], () => NaN);
        assertTensor(input.min(axis), [n], () => NaN);
        assertTensor(input.argMax(axis), [n], ([row]) => (row === n - 1 ? n - 2 : n - 1));
        assertTensor(input.argMin(axis), [n], ([row]) => (row === 0 ? 1 : 0));
      }
    }
  }
  assertTensor(
    tf.argMax(
      [
        [NaN, NaN],
        [-Infinity, -Infinity],
        [-0, 0],
      ],
      1,
    ),
    [3],
    [0, 0, 0],
  );
});

test('integers are exact at the ends of their range', () => {
  for (const [dtype, low, high] of [
    ['int32', -(2 ** 31), 2 ** 31 - 1],
    ['uint32', 0, 2 ** 32 - 1],
    ['int64', -(2n ** 63n), 2n ** 63n - 1n],
    ['uint64', 0n, 2n ** 64n - 1n],
  ]) {
    const x = tf.tensor([1, high, low], [3], dtype);
    const values = ['max', 'min', 'argMax', 'argMin'].map((name) => x[name]().dataSync()[0]);
    assert.deepEqual(values, [high, low, 1, 2]);
    const total = dtype === 'uint32' ? 2n ** 32n : low;
    assertTensor(tf.tensor([high, 1], [2], dtype).sum(), [], [total], {dtype: totalDtype(dtype)});
    assertTensor(tf.tensor([high, high], [2], dtype).mean(), [], [Number(high)], {tolerance: 1e-7});
  }
});

test('narrow integers are summed in 64 bits, and bools as int32', () => {
  for (const dtype of ['int8', 'uint8', 'int16', 'uint16', 'bool']) {
    const x = tf.ones([70000], dtype);
    assertTensor(x.sum(), [], [dtype === 'bool' ? 70000 : 70000n], {dtype: totalDtype(dtype)});
    assertTensor(x.mean(), [], [1], {dtype: 'float32'});
    assertTensor(x.max(), [], [1], {dtype});
  }
  assertTensor(tf.fill([2160, 3840, 3], 128, 'uint8').sum(), [], [2160n * 3840n * 3n * 128n]);
  for (const shape of [[70000], [70000, 3], [70000, 40]]) {
    const loudest = tf.fill(shape, 65535, 'uint16');
    assertTensor(loudest.sum(0), shape.slice(1), () => 70000n * 65535n);
    const compiled = tf.compile((x) => x.add(0).sum(0));
    for (let call = 0; call < 4; call++) assertTensor(compiled(loudest), shape.slice(1), () => 70000n * 65535n);
    compiled.dispose();
  }
});

test('complex numbers have sums and means', () => {
  const z = tf.complex(
    [
      [1, 2],
      [3, 4],
    ],
    [
      [5, 6],
      [7, 8],
    ],
  );
  assert.deepEqual([...z.sum(1).dataSync(), ...z.mean().dataSync()], [3, 11, 7, 15, 2.5, 6.5]);
  assertRefuses(() => z.max(), /^max: x has dtype complex64/);
});

test('an empty axis gives the identity, and has no extreme', () => {
  const [x, bools] = [tf.zeros([3, 0]), tf.zeros([3, 0], 'bool')];
  for (const [name, value] of Object.entries({sum: 0, prod: 1, mean: NaN, logSumExp: -Infinity, euclideanNorm: 0})) {
    assertTensor(x[name](1), [3], () => value, {label: name});
  }
  assertTensor(bools.all(1), [3], [1, 1, 1]);
  assertTensor(bools.any(1), [3], [0, 0, 0]);
  for (const name of ['min', 'max', 'argMin', 'argMax']) {
    assertRefuses(() => x[name](1), /no extreme/);
    assertTensor(tf.zeros([2 ** 31 - 1, 0])[name](0), [0], []);
  }
});

test('bad axes and dtypes are refused', () => {
  const x = tf.zeros([2, 3]);
  assertRefuses(() => x.sum(2), /^sum: axis 2 is out of range/);
  assertRefuses(() => x.mean([1, -1]), /^mean: .*twice/);
  assertRefuses(() => x.max(0.5), /^max: axis must be/);
  assertRefuses(() => x.all(), /^all: x must have dtype bool/);
  assertRefuses(() => tf.mean(['a']), /^mean: x has dtype string/);
  assertRefuses(() => x.norm(3), /^norm: ord must be/);
  assertRefuses(() => x.norm(1, []), /^norm: axis must be/);
});

test('moments are taken about the mean', () => {
  const {mean, variance} = tf.moments(
    [
      [1e6 + 1, 1e6 + 3],
      [0, 10],
    ],
    1,
  );
  assertTensor(mean, [2], [1e6 + 2, 5]);
  assertTensor(variance, [2], [1, 25]);
  assertTensor(tf.moments(tf.tensor([0, 255], [2], 'uint8'), 0, true).variance, [1], [127.5 ** 2], {dtype: 'float32'});
});

test('logSumExp neither overflows nor trips over infinities', () => {
  const x = [
    [1000, 1000],
    [-Infinity, -Infinity],
    [Infinity, 0],
    [-Infinity, 3],
    [NaN, 0],
  ];
  assertTensor(tf.logSumExp(x, 1), [5], [1000 + Math.LN2, -Infinity, Infinity, 3, NaN], {tolerance: 1e-7});
});

test('matrix norms take their two axes in either order and from either end', () => {
  const x = tf.tensor([
    [
      [1, -2, 3],
      [-4, 5, -6],
    ],
  ]);
  for (const [ord, straight, turned] of [
    [1, 9, 15],
    [Infinity, 15, 9],
    [-Infinity, 6, 5],
  ]) {
    assertTensor(x.norm(ord, [1, 2]), [1], [straight]);
    assertTensor(x.norm(ord, [-2, -1], true), [1, 1, 1], [straight]);
    assertTensor(x.norm(ord, [2, 1]), [1], [turned]);
  }
  assertTensor(tf.norm(tf.tensor([-128, 0], [2], 'int8'), 1), [], [128]);
  assertTensor(tf.norm(tf.tensor([3e5, 4e5], [2], 'int32')), [], [5e5], {tolerance: 1e-7});
  assertTensor(tf.norm(tf.complex([3, 0], [0, 4])), [], [5]);
});
