import {int} from '../../core/arguments.js';
import {asTensor, asTensors} from '../../core/convert.js';
import {refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {Tensor, type Tensor1D, type Tensor2D, type TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {stack} from '../layout/join.js';
import {unstack} from '../layout/shape.js';

/** As in tfjs, a count in a tensor may exceed the matrix, while a plain number may not. */
function diagonals(value: unknown, name: string, most: number): number {
  if (!(value instanceof Tensor)) return int(value, name);
  if (value.dtype !== 'int32' || value.size !== 1)
    refuse(`${name} must be one int32, got ${value.dtype} [${value.shape}]`);
  return Math.min(asTensor(value, name).dataSync()[0], most);
}

/**
 * Zeroes each matrix in `a` outside a band of `numLower` diagonals below the main one and `numUpper` above it.
 * A negative count keeps that whole triangle.
 * @example
 * tf.linalg.bandPart(tf.ones([4, 4]), 1, 0).print();
 */
export const bandPart = op(
  'linalg.bandPart',
  <T extends Tensor>(a: TensorInput<T>, numLower: number | Tensor, numUpper: number | Tensor): T => {
    const input = asTensor(a, 'a');
    const [rows = 0, columns = 0] = input.shape.slice(-2);
    return rust.band_part(input, diagonals(numLower, 'numLower', rows), diagonals(numUpper, 'numUpper', columns));
  },
);

/**
 * Factorises each matrix of `x` into `[q, r]`, where `q` has orthonormal columns and `r` is upper triangular. For an m × n
 * matrix, `q` has the lesser of m and n columns, or m with `fullMatrices`.
 * @example
 * const [q, r] = tf.linalg.qr([[1, 2], [3, 4], [5, 6]]);
 * q.matMul(r).print();
 */
export const qr = op(
  'linalg.qr',
  (x: TensorInput, fullMatrices: boolean = false) => rust.qr(asTensor(x, 'x'), !!fullMatrices) as [Tensor, Tensor],
);

/** Makes the rows of a matrix, or a list of vectors, orthonormal. The first `k` results span the first `k` inputs. */
export const gramSchmidt = op('linalg.gramSchmidt', (xs: Tensor | readonly TensorInput[]): Tensor | Tensor[] => {
  if (!Array.isArray(xs)) return rust.gram_schmidt(asTensor(xs, 'xs'));
  const vectors = asTensors(xs, 'xs');
  vectors.forEach((x, i) => x.rank === 1 || refuse(`xs[${i}] must be a vector, got shape [${x.shape}]`));
  return unstack(rust.gram_schmidt(stack(vectors)));
}) as {(xs: Tensor): Tensor2D; (xs: readonly TensorInput[]): Tensor1D[]};
