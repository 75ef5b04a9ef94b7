import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, reader, REALS, seeded, test} from '../../support/index.mjs';

const random = seeded(2);
const sumOver = (length, term) => Array.from({length}, (_, k) => term(k)).reduce((a, b) => a + b, 0);

function assertFactorises(x, full, tolerance) {
  const [[batch, m, n], [q, r]] = [x.shape, tf.linalg.qr(x, full)];
  const [inner, readQ, readR] = [full ? m : Math.min(m, n), reader(q), reader(r)];
  assert.deepEqual([q.shape, q.dtype], [[batch, m, inner], x.dtype]);
  assertTensor(r, [batch, inner, n], (index) => (index[1] > index[2] ? 0 : readR(index)), {dtype: x.dtype});
  assertTensor(x, x.shape, ([b, i, j]) => sumOver(inner, (k) => readQ([b, i, k]) * readR([b, k, j])), {tolerance});
  const gram = ([b, i, j]) => sumOver(m, (k) => readQ([b, k, i]) * readQ([b, k, j]));
  assertTensor(tf.eye(inner, inner, [batch]), [batch, inner, inner], gram, {tolerance});
}

test('qr gives an orthonormal and a triangular factor', () => {
  for (let trial = 0; trial < 120; trial++) {
    const [dtype, tolerance] = random.pick([
      ['float32', 1e-6],
      ['float64', 1e-14],
    ]);
    const x = random.tensor([random.int(0, 3), random.int(0, 19), random.int(0, 19)], dtype);
    assertFactorises(x, trial % 2 === 0, tolerance);
  }
});

test('qr copes with zero columns, dependent ones and extreme scales', () => {
  assertFactorises(
    tf.tensor([
      [
        [0, 1, 2],
        [0, 2, 4],
        [0, 3, 6],
      ],
    ]),
    false,
    1e-6,
  );
  for (const scale of [1e-300, 1e300]) {
    const [q] = tf.linalg.qr(tf.tensor([[3 * scale], [4 * scale]], undefined, 'float64'));
    assertTensor(q, [2, 1], [-0.6, -0.8], {tolerance: 1e-15});
  }
  for (const column of [
    [NaN, 0],
    [0, NaN],
  ]) {
    assertTensor(tf.linalg.qr(tf.tensor(column, [2, 1]))[1], [1, 1], [NaN]);
  }
  assertTensor(tf.linalg.qr(tf.tensor([[3], [4]], undefined, 'int32'))[1], [1, 1], [-5], {dtype: 'float32'});
  assert.deepEqual(tf.linalg.qr(tf.zeros([2 ** 30, 0, 1]))[1].shape, [2 ** 30, 0, 1]);
});

test('gramSchmidt matches the process', () => {
  for (let trial = 0; trial < 30; trial++) {
    const length = random.int(1, 20);
    const [x, basis] = [random.tensor([random.int(1, length), length], 'float64'), []];
    for (let v of x.arraySync()) {
      for (const unit of basis) {
        const along = sumOver(length, (k) => v[k] * unit[k]);
        v = v.map((value, k) => value - along * unit[k]);
      }
      basis.push(v.map((value) => value / Math.hypot(...v)));
    }
    assertTensor(tf.linalg.gramSchmidt(x), x.shape, basis.flat(), {tolerance: 1e-10});
    assertTensor(tf.stack(tf.linalg.gramSchmidt(x.unstack())), x.shape, basis.flat(), {tolerance: 1e-10});
  }
});

test('eye, diag and meshgrid keep every dtype', () => {
  for (const dtype of REALS) {
    const x = random.tensor([2, 3], dtype);
    const [read, [zero], [one]] = [reader(x), tf.zeros([], dtype).dataSync(), tf.ones([], dtype).dataSync()];
    assertTensor(tf.eye(4, 3, [2], dtype), [2, 4, 3], ([, i, j]) => (i === j ? one : zero), {dtype});
    assertTensor(tf.diag(x), [2, 3, 2, 3], ([i, j, k, l]) => (i === k && j === l ? read([i, j]) : zero), {dtype});
    const data = x.dataSync();
    assertTensor(tf.meshgrid(x, [1, 2])[0], [2, 6], ([, j]) => data[j], {dtype});
    assertTensor(tf.meshgrid([1, 2], x, {indexing: 'ij'})[1], [2, 6], ([, j]) => data[j], {dtype});
  }
});

test('bad input is refused', () => {
  const [tall, complex] = [tf.ones([1 << 16, 1]), tf.ones([2, 2], 'complex64')];
  assertRefuses(() => tf.linalg.qr([1]), /^linalg.qr: x must have rank 2 or more/);
  assertRefuses(() => tf.linalg.qr(complex), /^linalg.qr: x must hold real numbers/);
  assertRefuses(() => tf.linalg.qr(tall, true), /^linalg.qr: .*past the limit/);
  assertRefuses(() => tf.linalg.gramSchmidt(tall), /^linalg.gramSchmidt: xs holds 65536 vectors/);
  assertRefuses(() => tf.diag(tall), /^diag: .*past the limit/);
  assertRefuses(() => tf.eye(-1), /^eye: numRows must be 0 or more/);
});
