// Residuals and errors of tilewise/linalg. tests/ops/numpy.test.mjs compares it with NumPy's recorded results.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import * as linalg from 'tilewise/linalg';
import {FLOATS, assertRefuses, assertTensor, seeded, test} from '../support/index.mjs';

const {cholesky, det, eig, eigh, inv, lstsq, pinv, slogdet, solve, svd, triangularSolve} = linalg;
const EPSILON = {float32: 2 ** -23, float64: 2 ** -52};
/** On both sides of the sizes at which faer turns to blocks, and to divide and conquer. */
const SIZES = [1, 2, 3, 5, 16, 17, 33, 65, 130];

const wide = (x) => x.cast('float64');
const doubles = (values) => tf.tensor(values, undefined, 'float64');
const times = (...factors) => factors.map(wide).reduce((a, b) => a.matMul(b));
const turned = (x) => x.transpose();
const identity = (n) => tf.eye(n, n, undefined, 'float64');
const largest = (x) => x.abs().max().arraySync();
const gram = (x) => times(turned(x), x);
const matrix = (m, n, at) => doubles(Array.from({length: m}, (_, i) => Array.from({length: n}, (_, j) => at(i, j))));
const hilbert = (n) => matrix(n, n, (i, j) => 1 / (i + j + 1));

/** Asserts that `got` is `want` but for some roundings of numbers as large as `scale`, for each of the longest axis. */
function assertNear(got, want, scale, dtype, label) {
  const [error, limit] = [largest(wide(got).sub(wide(want))), 20 * Math.max(...got.shape) * EPSILON[dtype] * scale];
  assert.ok(error <= limit, `${label} in ${dtype}, shape [${got.shape}]: off by ${error}, more than ${limit}`);
}

/** A matrix whose singular values fall evenly, on a logarithmic scale, from 1 to `1 / condition`. */
function conditioned(random, n, condition) {
  const [u, v] = [0, 1].map(() => tf.linalg.qr(random.tensor([n, n], 'float64'))[0]);
  return times(u.mul(doubles(Array.from({length: n}, (_, i) => condition ** (-i / Math.max(1, n - 1))))), v);
}

const ofRank = (random, m, n, rank) => times(random.tensor([m, rank]), random.tensor([rank, n]));

/** Matrices on which iterations tend to go wrong: repeated, clustered, graded and zero singular values. */
function awkward(random, m, n) {
  return {
    random: random.tensor([m, n], 'float64'),
    zeros: matrix(m, n, () => 0),
    ones: matrix(m, n, () => 1),
    identity: matrix(m, n, (i, j) => +(i === j)),
    shift: matrix(m, n, (i, j) => +(i + 1 === j)),
    hilbert: matrix(m, n, (i, j) => 1 / (i + j + 1)),
    wilkinson: matrix(m, n, (i, j) => (i === j ? Math.abs(i - (m >> 1)) : +(Math.abs(i - j) === 1))),
    chequered: matrix(m, n, (i, j) => (i + j) % 2),
    graded: random.tensor([m, n], 'float64').mul(matrix(m, n, (i, j) => 0.7 ** (i + j))),
    sparse: matrix(m, n, () => +(random.next() < 0.02)),
    'rank 2': ofRank(random, m, n, 2),
    'half rank': ofRank(random, m, n, Math.ceil(Math.min(m, n) / 2)),
  };
}

test('solve and inv leave residuals near rounding, however ill-conditioned the matrix', () => {
  const random = seeded(1);
  for (const dtype of FLOATS) {
    const conditions = dtype === 'float32' ? [10, 1e5] : [10, 1e12];
    const matrices = SIZES.flatMap((n) => conditions.map((condition) => conditioned(random, n, condition)));
    for (const a of [...matrices, hilbert(dtype === 'float32' ? 6 : 11)].map((x) => x.cast(dtype))) {
      const b = random.tensor([a.shape[0], 3], dtype);
      const [x, inverse] = [solve(a, b), inv(a)];
      assert.deepEqual([x.dtype, inverse.dtype], [dtype, dtype]);
      assertNear(times(a, x), b, largest(x), dtype, 'solve');
      assertNear(times(a, inverse), identity(a.shape[0]), largest(inverse), dtype, 'inv');
    }
  }
});

test('a matrix that is only badly scaled is not singular', () => {
  const a = matrix(2, 2, (i, j) => (1 + i + 2 * j) * 1e-100 ** i * 1e80 ** j);
  assertTensor(solve(a, [4, 6e-100]).mul(doubles([1, 1e80])), [2], [1, 1], {tolerance: 1e-14});
});

test('batch axes broadcast, and a vector serves every matrix', () => {
  const random = seeded(2);
  for (const [aBatch, bBatch] of [
    [[], [4]],
    [[4], []],
    [[2, 1], [5]],
    [[5], [2, 1]],
    [
      [1, 2, 1, 3],
      [2, 2, 4, 1],
    ],
    [[10000], [10000]],
  ]) {
    const a = random.tensor([...aBatch, 3, 3], 'float64').add(identity(3).mul(4));
    const b = random.tensor([...bBatch, 3, 2], 'float64');
    const want = b.broadcastTo([...tf.broadcastShapes(aBatch, bBatch), 3, 2]);
    for (const method of [solve, lstsq]) {
      assertTensor(a.matMul(method(a, b)), want.shape, want.dataSync(), {tolerance: 1e-13});
    }
    assertTensor(solve(a, [1, 2, 3]), [...aBatch, 3], inv(a).mul([1, 2, 3]).sum(-1).dataSync(), {tolerance: 1e-13});
  }
});

test('cholesky, triangularSolve and eigh read one triangle', () => {
  const random = seeded(3);
  for (const n of SIZES) {
    const a = gram(conditioned(random, n, 1e6));
    const spoilt = (x) => tf.where(matrix(n, n, (i, j) => +(j > i)).cast('bool'), NaN, x);
    const factor = cholesky(spoilt(a));
    assertTensor(factor, [n, n], tf.linalg.bandPart(factor, -1, 0).dataSync());
    assertNear(times(factor, turned(factor)), a, 1, 'float64', 'cholesky');
    assertTensor(eigh(spoilt(a)).values, [n], eigh(a).values.dataSync());
    const b = random.tensor([n, 2], 'float64');
    const [down, up] = [triangularSolve(spoilt(factor), b), triangularSolve(turned(spoilt(factor)), b, false)];
    assertNear(times(factor, down), b, largest(down), 'float64', 'lower');
    assertNear(times(turned(factor), up), b, largest(up), 'float64', 'upper');
  }
});

test('eigh gives rising values and orthonormal vectors', () => {
  const random = seeded(4);
  for (const n of [...SIZES, 200]) {
    for (const [name, x] of Object.entries(awkward(random, n, n))) {
      const a = x.add(turned(x));
      const {values, vectors} = eigh(a);
      assertTensor(values, [n], values.dataSync().toSorted());
      assertNear(gram(vectors), identity(n), 1, 'float64', name);
      assertNear(times(vectors.mul(values), turned(vectors)), a, largest(values), 'float64', name);
    }
  }
});

const SHAPES = [...SIZES.map((n) => [n, n]), [1, 4], [4, 1], [7, 3], [3, 7], [300, 20], [40, 150], [200, 170]];

test('svd gives falling values and orthonormal vectors', () => {
  const random = seeded(5);
  for (const [m, n] of SHAPES) {
    for (const [name, a] of Object.entries(awkward(random, m, n))) {
      const {u, s, vt} = svd(a);
      assertTensor(s, [Math.min(m, n)], s.abs().dataSync().sort().reverse(), {label: name});
      for (const vectors of [u, turned(vt)]) assertNear(gram(vectors), identity(s.size), 1, 'float64', name);
      assertNear(times(u.mul(s), vt), a, largest(s), 'float64', name);
    }
  }
});

test('pinv and lstsq meet the Moore-Penrose conditions at any rank', () => {
  const random = seeded(6);
  for (const dtype of FLOATS) {
    for (const [m, n] of SHAPES) {
      for (const rank of [1, Math.ceil(Math.min(m, n) / 3)]) {
        const [a, b] = [ofRank(random, m, n, rank).cast(dtype), random.tensor([m, 2], dtype)];
        const p = pinv(a);
        assertNear(times(a, p, a), a, largest(a), dtype, 'A P A');
        assertNear(times(p, a, p), p, largest(p), dtype, 'P A P');
        for (const product of [times(a, p), times(p, a)]) assertNear(product, turned(product), 1, dtype, 'symmetry');
        assertNear(lstsq(a, b), times(p, b), m * largest(p), dtype, 'lstsq');
      }
    }
  }
});

test('lstsq in float32 keeps a column that is small beside another', () => {
  const a = matrix(50, 2, (i, j) => (j ? 1e9 * (1 + (i % 7)) : 1)).cast('float32');
  const b = Array.from({length: 50}, (_, i) => 3 + 2 * (1 + (i % 7)));
  assertTensor(lstsq(a, b).mul([1, 1e9]), [2], [3, 2], {tolerance: 1e-5, dtype: 'float32'});
});

test('very large and very small numbers neither overflow nor vanish', () => {
  const a = gram(seeded(7).tensor([5, 5]));
  for (const scale of [1e-300, 1e300]) {
    const scaled = a.mul(scale);
    assertNear(svd(scaled).s.div(scale), svd(a).s, 10, 'float64', 'svd');
    assertNear(eigh(scaled).values.div(scale), eigh(a).values, 10, 'float64', 'eigh');
    assertNear(times(pinv(scaled), scaled), identity(5), 1e3, 'float64', 'pinv');
    const want = slogdet(a).logAbsDet.arraySync() + 5 * Math.log(scale);
    assertTensor(slogdet(scaled).logAbsDet, [], [want], {tolerance: 1e-14});
  }
  assertTensor(det(tf.diag(doubles([1e300, 1e300, 1e-300, -1e-300]))), [], [-1], {tolerance: 1e-14});
});

test('a singular matrix is an error that says which one it is', () => {
  const counting = (n) => matrix(n, n, (i, j) => 1 + i * n + j);
  const rows = seeded(8).tensor([39, 40]);
  for (const a of [tf.zeros([1, 1]), tf.ones([70, 70]), counting(3), counting(4), rows.concat(rows.slice(0, 1))]) {
    assertRefuses(() => inv(a), /^inv: a is singular/);
    assertRefuses(() => solve(a, a), /^solve: a is singular/);
  }
  const batch = tf.concat([tf.eye(2, 2, [29999]), tf.ones([1, 2, 2])]).reshape([3, 10000, 2, 2]);
  assertRefuses(() => inv(batch), /^inv: a\[2,9999\] is singular/);
  assertRefuses(() => cholesky(batch), /^cholesky: a\[2,9999\] is not positive definite/);
  assertRefuses(() => triangularSolve([[0]], [1]), /^triangularSolve: a is singular/);
  assertTensor(det(tf.ones([70, 70])), [], [0]);
});

test('every factorisation refuses NaN, infinities, vectors and what is not real, and works afterwards', () => {
  for (const [name, routine] of Object.entries(linalg).filter(([name]) => !/matrixRank|polyfit/.test(name))) {
    const refuses = (a, b, reason) => assertRefuses(() => routine(a, b), new RegExp(`^${name}: ${reason}`));
    for (const value of [NaN, -Infinity]) {
      refuses(tf.diag([1, value]), [1, 2], 'a holds NaN or an infinity');
      if (/solve|lstsq/i.test(name)) refuses(tf.eye(2), [1, value], 'b holds NaN or an infinity');
    }
    refuses([1, 2], [1, 2], 'a must have rank 2 or more');
    refuses([['1']], [1], 'a must hold real numbers, got dtype string');
    refuses(tf.complex([[1]], [[1]]), [1], 'a must hold real numbers, got dtype complex64');
    if (!/svd|pinv|lstsq/.test(name)) refuses([[1, 2]], [1], 'a must be square');
    if (/solve|lstsq/i.test(name)) refuses(tf.eye(2), [1, 2, 3], 'b must be a vector of 2 or matrices of 2 rows');
    routine(tf.eye(2), [1, 2]);
  }
});

test('integers become floats, and float64 on either side wins', () => {
  const two = (dtype) => tf.tensor([[2]], [1, 1], dtype);
  assertTensor(inv(two('int32')), [1, 1], [0.5], {dtype: 'float32'});
  assertTensor(inv(two('int64')), [1, 1], [0.5], {dtype: 'float64'});
  assertTensor(solve(two('float32'), doubles([0.1])), [1], [0.05], {dtype: 'float64'});
  assertTensor(solve(two('float64'), [0.1]), [1], [0.05], {dtype: 'float64'});
  assertTensor(solve([[0.1]], two('float64')), [1, 1], [20], {dtype: 'float64'});
});

test('a compiled function that solves is never stale', () => {
  const compiled = tf.compile((a, b) => solve(a.add(1), b).mul(2));
  try {
    for (const value of [1, 3, 7])
      assertTensor(compiled(tf.tensor([[value]]), tf.tensor([8])), [1], [16 / (value + 1)]);
  } finally {
    compiled.dispose();
  }
});

test('svd and pinv are right for a matrix that defeats divide and conquer', () => {
  const a = matrix(257, 257, (i, j) => +(i >> 3 === j >> 3));
  const {u, s, vt} = svd(a);
  assertNear(times(u.mul(s), vt), a, 8, 'float64', 'svd');
  assertNear(times(a, pinv(a), a), a, 8, 'float64', 'pinv');
});

test('eig gives unit vectors that the matrix only scales, however awkward it is', () => {
  const random = seeded(9);
  for (const n of [1, 2, 3, 6, 17, 80]) {
    const cyclic = matrix(n, n, (i, j) => +((i + 1) % n === j));
    const jordan = matrix(n, n, (i, j) => (i === j ? 2 : +(i + 1 === j)));
    for (const [label, a] of Object.entries({...awkward(random, n, n), cyclic, jordan})) {
      const {values, vectors} = eig(a);
      assert.deepEqual([values.dtype, values.shape, vectors.shape], ['complex128', [n], [n, n]]);
      const residual = a.matMul(vectors).sub(vectors.mul(values)).abs();
      assertNear(residual, tf.zeros([n, n]), +a.norm(), 'float64', label);
      assertNear(vectors.norm(2, 0), tf.ones([n]), 1, 'float64', `the lengths for ${label}`);
      assertNear(vectors.real().max(0), vectors.abs().max(0), 1, 'float64', `the phases for ${label}`);
      assertNear(
        values.sum(0, true).sub(a.trace()).abs(),
        tf.zeros([1]),
        n * a.norm(),
        'float64',
        `the trace of ${label}`,
      );
    }
  }
});

test('eig finds the same values whatever the units of the rows and columns', () => {
  const [a, units] = [seeded(10).tensor([5, 5], 'float64'), doubles([1, 1e-12, 1e9, 1e20, 1e-5])];
  const moduli = (x) => eig(x).values.abs().sort();
  assertNear(moduli(a.mul(units).div(units.reshape([5, 1]))), moduli(a), 1, 'float64', 'scaled');
  for (const scale of [1e-300, 1e300]) assertNear(moduli(a.mul(scale)).div(scale), moduli(a), 1, 'float64', scale);
});

test('polyfit takes powers whose squares would overflow', () => {
  const leading = linalg.polyfit([1e100, 2e100, 3e100], [1, 4, 9], 2).item(0);
  assert.ok(Math.abs(leading / 1e-200 - 1) < 1e-12, `${leading}`);
});

test('matrixRank and polyfit refuse bad input', () => {
  assertRefuses(() => linalg.matrixRank([[NaN]]), /^matrixRank: a holds NaN or an infinity/);
  assertRefuses(() => linalg.matrixRank([[1]], '1'), /^matrixRank: tolerance must be a number/);
  assertRefuses(() => linalg.polyfit([], [], 1), /^polyfit: x must be a vector that is not empty/);
  assertRefuses(() => linalg.polyfit([1, 2], [1], 1), /^polyfit: y must be a vector of 2/);
  assertRefuses(() => linalg.polyfit([1, 2], [1, NaN], 1), /^polyfit: y holds NaN/);
  assertRefuses(() => linalg.polyfit([1, 2], [1, 2], -1), /^polyfit: degree must be 0 or more/);
});
