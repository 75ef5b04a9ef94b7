// Linear algebra. This is an entry point of its own, so that only those who use it download its wasm module.
import '../methods.js';

import {op} from '../core/op.js';
import type {Tensor, TensorInput} from '../core/tensor.js';
import {onesLike} from '../ops/create/values.js';
import {complex} from '../ops/elementwise/complex.js';
import {factorise, matrices, singularParts, solveFor, squares} from './operands.js';

export {polyfit} from './polyfit.js';
export {matrixRank} from './rank.js';

/**
 * The `x` for which `a` times `x` is `b`. `b` is one vector, or matrices whose leading axes broadcast with those of `a`.
 * A matrix that is singular at the precision of its dtype is an error.
 * @example
 * solve([[3, 1], [1, 2]], [9, 8]).print();
 */
export const solve = op('solve', (a: TensorInput, b: TensorInput): Tensor => solveFor('solve', squares(a, b), b));

/** Like `solve`, reading only the lower triangle of `a`, or only the upper. */
export const triangularSolve = op('triangularSolve', (a: TensorInput, b: TensorInput, lower: boolean = true): Tensor =>
  solveFor(lower ? 'solve_lower' : 'solve_upper', squares(a, b), b),
);

/**
 * The `x` that brings `a` times `x` closest to `b`, and the shortest such if there are many. `b` is as for `solve`.
 * @example
 * lstsq([[0, 1], [1, 1], [2, 1]], [1, 3, 5]).print();
 */
export const lstsq = op('lstsq', (a: TensorInput, b: TensorInput): Tensor => solveFor('lstsq', matrices(a, b), b));

/**
 * The inverse of each matrix. A singular one is an error.
 * @example
 * inv([[2, 0], [0, 4]]).print(); // → [[0.5, 0], [0, 0.25]]
 */
export const inv = op('inv', (a: TensorInput): Tensor => factorise('inv', squares(a), (n) => [[n, n]])[0]);

/** The Moore-Penrose pseudo-inverse of each matrix, which may have any shape and rank. */
export const pinv = op('pinv', (a: TensorInput): Tensor => factorise('pinv', matrices(a), (m, n) => [[n, m]])[0]);

/**
 * The determinant of each matrix.
 * @example
 * det([[1, 2], [3, 4]]).print(); // → -2
 */
export const det = op('det', (a: TensorInput): Tensor => {
  const input = squares(a);
  const [value] = factorise('det', input, () => [[]]);
  return input.size ? value : onesLike(value);
});

/** The sign of each determinant and the logarithm of its magnitude, which do not overflow. Zero gives 0 and -Infinity. */
export const slogdet = op('slogdet', (a: TensorInput): {sign: Tensor; logAbsDet: Tensor} => {
  const input = squares(a);
  const [sign, logAbsDet] = factorise('slogdet', input, () => [[], []]);
  return {sign: input.size ? sign : onesLike(sign), logAbsDet};
});

/**
 * The lower triangular matrix whose product with its own transpose is `a`. Only the lower triangle of `a` is read, and a
 * matrix that is not positive definite is an error.
 * @example
 * cholesky([[4, 2], [2, 10]]).print(); // → [[2, 0], [1, 3]]
 */
export const cholesky = op(
  'cholesky',
  (a: TensorInput): Tensor => factorise('cholesky', squares(a), (n) => [[n, n]])[0],
);

/**
 * The eigenvalues of each symmetric matrix in rising order, and its orthonormal eigenvectors as columns. Only the lower
 * triangle is read.
 * @example
 * eigh([[2, 1], [1, 2]]).values.print();
 */
export const eigh = op('eigh', (a: TensorInput): {values: Tensor; vectors: Tensor} => {
  const [values, vectors] = factorise('eigh', squares(a), (n) => [[n], [n, n]]);
  return {values, vectors};
});

/**
 * The complex eigenvalues of each square matrix, in no particular order, and its eigenvectors as columns. Each vector has
 * length 1, and its largest element is real and positive.
 * @example
 * eig([[0, -2], [2, 0]]).values.imag().abs().print(); // → [2, 2]
 */
export const eig = op('eig', (a: TensorInput): {values: Tensor; vectors: Tensor} => {
  const parts = factorise('eig', squares(a), (n) => [[n], [n], [n, n], [n, n]]); // prettier-ignore
  return {values: complex(parts[0], parts[1]), vectors: complex(parts[2], parts[3])};
});

/**
 * The reduced singular value decomposition: `a` is `u` times the diagonal matrix of `s` times `vt`, and `s` falls.
 * @example
 * svd([[3, 0], [4, 5], [0, 0]]).s.print();
 */
export const svd = op('svd', (a: TensorInput): {u: Tensor; s: Tensor; vt: Tensor} => {
  const [u, s, vt] = singularParts(matrices(a));
  return {u, s, vt};
});
