// Which matrices count as singular: those that rounding their elements could make so, however they are scaled.
import * as tf from 'tilewise';
import {cholesky, det, inv, solve} from 'tilewise/linalg';
import {FLOATS, assertRefuses, assertTensor, seeded, test} from '../support/index.mjs';

const SIZES = [2, 3, 4, 7, 20, 65, 200];

const square = (values, dtype) => tf.tensor(values, [Math.sqrt(values.length), Math.sqrt(values.length)], dtype);

/** Powers of ten within 10⁻⁸ to 10⁸, which are no powers of two and so round what they scale. */
const units = (random, shape, dtype) => tf.pow(10, random.tensor(shape, dtype).mul(8));

function assertSingular(a) {
  assertRefuses(() => inv(a), /^inv: a is singular/);
  assertRefuses(() => solve(a, a), /^solve: a is singular/);
}

test('a matrix that only rounding keeps from being singular is refused', () => {
  const random = seeded(1);
  for (const dtype of FLOATS) {
    assertSingular(square([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9], dtype));
    for (const n of SIZES) {
      for (const rank of [1, n - 1, n - 1, n - 1]) {
        const a = random.tensor([n, rank], dtype).matMul(random.tensor([rank, n], dtype));
        assertSingular(a);
        assertSingular(a.mul(units(random, [n, 1], dtype)).mul(units(random, [n], dtype)));
      }
    }
  }
});

test('the units of rows and columns make no matrix singular, and cost no accuracy', () => {
  const random = seeded(2);
  for (const dtype of FLOATS) {
    assertTensor(
      inv(square([1e-20, 0, 0, 1e20], dtype)).mul(square([1e-20, 1, 1, 1e20], dtype)),
      [2, 2],
      [1, 0, 0, 1],
      {
        tolerance: 1e-6,
      },
    );
    for (const n of SIZES) {
      const [rows, columns] = [units(random, [n, 1], dtype), units(random, [n], dtype)];
      const plain = random.tensor([n, n], dtype).add(tf.eye(n).mul(n));
      const x = solve(plain.mul(rows).mul(columns), plain.sum(1).mul(rows.flatten()));
      assertTensor(x.mul(columns), [n], () => 1, {tolerance: dtype === 'float32' ? 1e-5 : 1e-12});
    }
  }
  // Pivoting on the first row, as its unscaled 2 invites, would give 0 for the first unknown.
  assertTensor(solve(square([2, 1e20, 1, 1], 'float64'), [1e20, 2]), [2], [1, 1], {tolerance: 1e-15});
  assertTensor(det(square([1e200, 1e-200, 1e200, 3e-200], 'float64')), [], [2], {tolerance: 1e-15});
});

test('the precision is that of the dtype, and integers are exact', () => {
  const near = (dtype, gap) => square([1, 1, 1, 1 + gap], dtype);
  assertSingular(near('float32', 2 ** -23));
  assertTensor(inv(near('float32', 2 ** -20)).min(), [], [-(2 ** 20)]);
  assertTensor(inv(near('float64', 2 ** -23)).min(), [], [-(2 ** 23)]);
  assertTensor(inv(square([10000, 9999, 9999, 9998], 'int32')), [2, 2], [-9998, 9999, 9999, -10000], {tolerance: 1e-6});
  assertTensor(det(square([2 ** 24 + 1, 2 ** 24, 1, 1], 'int32')), [], [1], {tolerance: 1e-6, dtype: 'float32'});
});

test('a large condition number alone is no reason to refuse', () => {
  const n = 60;
  const doubling = tf
    .eye(n)
    .mul(2)
    .sub(tf.linalg.bandPart(tf.ones([n, n]), 0, -1));
  assertTensor(inv(doubling).max(), [], [2 ** (n - 2)]);
});

test('cholesky refuses a pivot that is only rounding error', () => {
  const random = seeded(3);
  for (const dtype of FLOATS) {
    for (let round = 0; round < 50; round++) {
      const v = random.tensor([2], dtype);
      const a = tf.outerProduct(v, v);
      assertRefuses(() => cholesky(a), /^cholesky: a is not positive definite/);
    }
  }
  assertTensor(
    cholesky(tf.ones([9, 9]).add(tf.eye(9).mul(1e-6)))
      .diagonal()
      .min()
      .greater(0),
    [],
    [1],
  );
});
