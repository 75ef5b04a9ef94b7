import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {INTEGERS, assertRefuses, assertTensor, forEachIndex, reader, seeded, test} from '../../support/index.mjs';
import {ACTIVATIONS, fuse, product} from '../../support/products.mjs';

const tolerance = 5e-5;
const TRANSPOSES = [
  [false, false],
  [true, false],
  [false, true],
  [true, true],
];

function operands(random, [rows, depth, columns], [transposeA, transposeB], dtype, [aBatch, bBatch] = [[], []]) {
  return [
    random.tensor([...aBatch, ...(transposeA ? [depth, rows] : [rows, depth])], dtype),
    random.tensor([...bBatch, ...(transposeB ? [columns, depth] : [depth, columns])], dtype),
  ];
}

/** Multiplies twice, since the second product runs on kept panels, and must give the same bits. */
function check(random, size, transposes) {
  const [a, b] = operands(random, size, transposes);
  const [first, second] = [0, 1].map(() => tf.matMul(a, b, ...transposes));
  const label = `${size.join(' x ')}, transposes ${transposes}`;
  assertTensor(first, [size[0], size[2]], product(a, b, ...transposes), {tolerance, label});
  assert.deepEqual(second.dataSync(), first.dataSync(), label);
}

test('matMul is right for every number of rows and columns around a tile', () => {
  const random = seeded(1);
  forEachIndex([23, 26], ([row, column]) =>
    check(random, [row + 1, random.int(1, 19), column + 1], random.pick(TRANSPOSES)),
  );
});

test('matMul is right on both sides of each block edge', () => {
  const random = seeded(2);
  const sizes = [
    ...[511, 512, 513, 1025].map((depth) => [21, depth, 13]),
    ...[127, 128, 129, 260].map((columns) => [6, 512, columns]),
    ...[59, 60, 61, 1030].map((rows) => [rows, 9, 11]),
    ...[15, 16, 17, 2047, 2049, 4200].flatMap((depth) =>
      [1, 7, 9, 37].flatMap((n) => [
        [1, depth, n],
        [n, depth, 1],
      ]),
    ),
    [1, 9, 2051],
    [2051, 9, 1],
    [2, 1, 70000],
  ];
  for (const size of sizes) for (const transposes of TRANSPOSES) check(random, size, transposes);
});

test('batch axes broadcast on both sides', () => {
  const random = seeded(3);
  for (let round = 0; round < 150; round++) {
    const batch = Array.from({length: random.int(1, 3)}, () => random.int(1, 3));
    const batches = [0, 1].map(() => batch.slice(random.int(0, batch.length)).map((n) => random.pick([n, n, 1])));
    const size = [0, 1, 2].map(() => random.pick([1, 2, 5, 20]));
    const transposes = random.pick(TRANSPOSES);
    const [a, b] = operands(random, size, transposes, random.pick(['float32', 'float32', 'float64']), batches);
    const shape = [...tf.broadcastShapes(...batches), size[0], size[2]];
    assertTensor(tf.matMul(a, b, ...transposes), shape, product(a, b, ...transposes), {tolerance});
  }
});

test('kept panels follow the way their buffer is read', () => {
  const random = seeded(4);
  const weights = random.tensor([24 * 24]);
  for (const [rows, transposeB] of [
    [24, false],
    [24, true],
    [12, false],
    [48, true],
    [24, false],
  ]) {
    const b = weights.reshape([rows, -1]);
    const [depth, columns] = transposeB ? [b.shape[1], rows] : b.shape;
    for (let use = 0; use < 3; use++) {
      const a = random.tensor([5, depth]);
      assertTensor(tf.matMul(a, b, false, transposeB), [5, columns], product(a, b, false, transposeB), {tolerance});
    }
  }
});

test('thin float64 products match a plain loop in every layout', () => {
  const random = seeded(15);
  const sizes = [1, 3, 19].flatMap((rows) =>
    [1, 3, 8, 389].flatMap((depth) => [1, 3, 19].map((n) => [rows, depth, n])),
  );
  for (const size of [...sizes, [1, 700, 900], [900, 700, 1]]) {
    for (const transposes of TRANSPOSES) {
      const [a, b] = operands(random, size, transposes, 'float64');
      assertTensor(tf.matMul(a, b, ...transposes), [size[0], size[2]], product(a, b, ...transposes), {
        tolerance: 1e-13,
      });
    }
  }
});

test('float64 keeps its precision and integers wrap', () => {
  const random = seeded(5);
  for (const size of [
    [1, 1, 1],
    [5, 7, 3],
    [4, 385, 8],
    [130, 5, 9],
  ]) {
    for (const dtype of ['float64', ...INTEGERS]) {
      const transposes = random.pick(TRANSPOSES);
      const [a, b] = operands(random, size, transposes, dtype);
      const [exact, Elements] = [product(a, b, ...transposes), a.dataSync().constructor];
      const options = {dtype, tolerance: dtype === 'float64' ? 1e-13 : 0};
      assertTensor(
        tf.matMul(a, b, ...transposes),
        [size[0], size[2]],
        (index) => Elements.of(exact(index))[0],
        options,
      );
    }
  }
  const large = tf.tensor([[2 ** 31 - 1]], undefined, 'int32');
  assertTensor(tf.matMul(large, large), [1, 1], [1]);
  const many = tf.ones([1, 256], 'bool');
  assertTensor(tf.matMul(many, many, false, true), [1, 1], [1], {dtype: 'bool'});
});

test('complex matrices multiply', () => {
  const random = seeded(6);
  for (const transposes of TRANSPOSES) {
    const [[p, r], [q, s]] = [0, 1].map(() => operands(random, [3, 5, 6], transposes, 'float32', [[2], []]));
    const got = tf.matMul(tf.complex(p, q), tf.complex(r, s), ...transposes);
    const [pr, qs, ps, qr] = [
      [p, r],
      [q, s],
      [p, s],
      [q, r],
    ].map((pair) => product(...pair, ...transposes));
    assertTensor(tf.real(got), [2, 3, 6], (index) => pr(index) - qs(index), {tolerance});
    assertTensor(tf.imag(got), [2, 3, 6], (index) => ps(index) + qr(index), {tolerance});
  }
});

test('long sums do not drift', () => {
  const depth = 1 << 20;
  for (const [rows, columns] of [
    [1, 1],
    [1, 8],
    [2, 2],
  ]) {
    const got = tf.matMul(tf.fill([rows, depth], 0.1), tf.ones([depth, columns]));
    assertTensor(got, [rows, columns], () => Math.fround(0.1) * depth, {tolerance});
  }
});

test('NaN and infinity reach only their own row and column', () => {
  for (const activation of ['linear', 'relu', 'relu6', 'leakyrelu']) {
    const [a, b] = [tf.ones([7, 9]).bufferSync(), tf.ones([9, 11]).bufferSync()];
    a.set(NaN, 6, 8);
    b.set(-Infinity, 8, 10);
    const options = {a: a.toTensor(), b: b.toTensor(), activation};
    assertTensor(tf.fused.matMul(options), [7, 11], fuse(product(options.a, options.b), options));
  }
});

test('empty operands give zeros, or nothing, at once', () => {
  for (const dtype of ['float32', 'float64', 'int8']) {
    assertTensor(tf.matMul(tf.ones([2, 0], dtype), tf.ones([0, 3], dtype)), [2, 3], () => 0, {dtype});
    assert.deepEqual(tf.matMul(tf.ones([1e9, 0, 0], dtype), tf.ones([0, 2], dtype)).shape, [1e9, 0, 2]);
  }
  const fused = tf.fused.matMul({a: tf.ones([2, 0]), b: tf.ones([0, 2]), bias: [-1, 3], activation: 'relu'});
  assertTensor(fused, [2, 2], [0, 3, 0, 3]);
});

test('fused.matMul applies any bias and activation on every path', () => {
  const random = seeded(7);
  const sizes = [
    [2, 2, 2],
    [1, 40, 19],
    [19, 40, 1],
    [9, 30, 16],
    [9, 30, 12],
    [65, 3, 14],
    [6, 600, 219],
  ];
  for (const [rows, depth, columns] of sizes) {
    for (const activation of Object.keys(ACTIVATIONS)) {
      for (const shape of [[columns], random.pick([[], [1, columns], [rows, 1], [rows, columns]])]) {
        const [a, b] = operands(random, [rows, depth, columns], [], random.pick(['float32', 'float32', 'float64']));
        const slopes = random.tensor(random.pick([shape, [columns]]));
        const options = {a, b, activation, bias: random.tensor(shape), preluActivationWeights: slopes};
        const label = `${activation}, bias [${shape}]`;
        assertTensor(tf.fused.matMul(options), [rows, columns], fuse(product(a, b), options), {tolerance, label});
      }
    }
  }
});

test('fused.matMul keeps the dtype and the precision of its operands', () => {
  const precise = tf.zeros([1, 1], 'float64');
  assertTensor(tf.fused.matMul({a: precise, b: precise, bias: [0.1]}), [1, 1], [0.1], {dtype: 'float64'});
  const [a, b] = [-4, 1].map((value) => tf.tensor([[value]], undefined, 'int32'));
  assertTensor(tf.fused.matMul({a, b, activation: 'leakyrelu', leakyreluAlpha: 0.25}), [1, 1], [-1], {
    dtype: 'float32',
  });
  const bias = tf.complex([1], [1]);
  assertRefuses(() => tf.fused.matMul({a: precise, b: precise, bias}), /bias has dtype complex64/);
});

test('dot and outerProduct shape their results', () => {
  assertTensor(tf.dot([1, 2], [3, 4]), [], [11]);
  assertTensor(
    tf.dot(
      [1, 2],
      [
        [1, 2, 3],
        [4, 5, 6],
      ],
    ),
    [3],
    [9, 12, 15],
  );
  assertTensor(
    tf.dot(
      [
        [1, 2],
        [3, 4],
      ],
      [1, 1],
    ),
    [2],
    [3, 7],
  );
  assertTensor(tf.dot(tf.ones([0]), tf.ones([0])), [], [0]);
  assertTensor(tf.outerProduct([1, 2], [3, 4, 5]), [2, 3], [3, 4, 5, 6, 8, 10]);
});

test('einsum agrees with a loop over every label', () => {
  const random = seeded(8);
  const some = (labels) =>
    labels
      .filter(() => random.next() < 0.6)
      .map((label) => [random.next(), label])
      .sort()
      .map(([, label]) => label);
  for (let round = 0; round < 300; round++) {
    const inputs = Array.from({length: random.int(1, 2)}, () => some([...'abcdE']));
    const labels = [...new Set(inputs.flat())];
    const [output, lengths] = [some(labels), labels.map(() => random.int(1, 4))];
    const select = (values, term) => term.map((label) => values[labels.indexOf(label)]);
    const tensors = inputs.map((term) => random.tensor(select(lengths, term)));
    const [readers, want] = [tensors.map(reader), new Map()];
    forEachIndex(lengths, (index) => {
      const key = select(index, output).join();
      want.set(key, (want.get(key) ?? 0) + readers.reduce((term, read, i) => term * read(select(index, inputs[i])), 1));
    });
    const label = `${inputs.map((term) => term.join(''))}->${output.join('')}`;
    assertTensor(tf.einsum(label, ...tensors), select(lengths, output), (index) => want.get(index.join()), {
      tolerance,
      label,
    });
  }
});

test('bad products are refused', () => {
  const [a, b] = [tf.ones([2, 3]), tf.ones([3, 4])];
  assertRefuses(() => tf.matMul(a, b, true), /^matMul: a of shape \[2,3\] \(transposed\) has 2 columns/);
  assertRefuses(() => tf.matMul(a, [1, 2, 3]), /b must have rank 2 or more/);
  const [two, three, tall] = [tf.ones([2, 1, 1]), tf.ones([3, 1, 1]), tf.ones([65536, 1])];
  assertRefuses(() => tf.matMul(two, three), /batch axes/);
  assertRefuses(() => tf.matMul(tall, tall, false, true), /limit/);
  assertRefuses(() => tf.matMul([['a']], [['b']]), /string/);
  assertRefuses(() => tf.fused.matMul({a, b, bias: [1, 2]}), /^fused.matMul: bias of shape \[2\]/);
  assertRefuses(() => tf.fused.matMul({a, b, activation: 'prelu'}), /preluActivationWeights/);
  assertRefuses(() => tf.fused.matMul({a, b, activation: 'tanh'}), /got 'tanh'/);
  assertRefuses(() => tf.fused.matMul(), /object of options/);
  assertRefuses(() => tf.dot(a, a), /^dot: .*\[2,3\] and \[2,3\]/);
  assertRefuses(() => tf.einsum('ij,jk->ik', a, a), /^einsum: label 'j' has length 3/);
  assertRefuses(() => tf.einsum('ij->k', a), /result's labels/);
});
