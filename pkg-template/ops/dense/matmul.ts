import {operand} from '../../core/convert.js';
import {refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {QuantizedMatrix} from '../../core/quantized-matrix.js';
import type {Tensor, Tensor2D, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {mul} from '../elementwise/arithmetic.js';
import {reshape} from '../layout/shape.js';
import {quantizedProduct} from './quantized-product.js';

/**
 * The matrix product over the last two axes, each operand optionally transposed there. Earlier axes broadcast.
 * Integers wrap: for weights in int8, make `b` with `quantize`, and the result is float32.
 * @example
 * tf.matMul([[1, 2]], [[1, 2], [3, 4]]).print();
 */
export const matMul = op(
  'matMul',
  <T extends Tensor>(
    a: TensorInput,
    b: TensorInput | QuantizedMatrix,
    transposeA: boolean = false,
    transposeB: boolean = false,
  ): T =>
    b instanceof QuantizedMatrix
      ? quantizedProduct(a, b, transposeA, transposeB)
      : rust.mat_mul(operand(a, 'a', b), operand(b, 'b', a), !!transposeA, !!transposeB),
);

/**
 * The product of two vectors or matrices, summed over the last axis of `t1` and the first of `t2`.
 * @example
 * tf.dot([1, 2], [3, 4]).print(); // → 11
 */
export const dot = op('dot', (t1: TensorInput, t2: TensorInput): Tensor => {
  const [a, b] = [operand(t1, 't1', t2), operand(t2, 't2', t1)];
  const shapes = `[${a.shape}] and [${b.shape}]`;
  if ([a, b].some(({rank}) => rank !== 1 && rank !== 2))
    refuse(`t1 and t2 must have rank 1 or 2, got shapes ${shapes}`);
  if (a.shape[a.rank - 1] !== b.shape[0]) refuse(`t1's last axis must be as long as t2's first, got shapes ${shapes}`);
  const product = matMul(a.rank === 1 ? reshape(a, [1, a.size]) : a, b.rank === 1 ? reshape(b, [b.size, 1]) : b);
  return reshape(product, [...a.shape.slice(0, -1), ...b.shape.slice(1)]);
});

/**
 * The matrix whose element `[i, j]` is `v1[i] * v2[j]`.
 * @example
 * tf.outerProduct([1, 2], [3, 4]).print(); // → [[3, 4], [6, 8]]
 */
export const outerProduct = op('outerProduct', (v1: TensorInput, v2: TensorInput): Tensor2D => {
  const [a, b] = [operand(v1, 'v1', v2), operand(v2, 'v2', v1)];
  if (a.rank !== 1 || b.rank !== 1) refuse(`v1 and v2 must have rank 1, got shapes [${a.shape}] and [${b.shape}]`);
  return mul(reshape(a, [a.size, 1]), b);
});
