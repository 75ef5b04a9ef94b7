import {asTensor} from '../../core/convert.js';
import {refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {sizeOf} from '../../core/shape.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {stridedSlice} from '../layout/rearrange.js';
import {reshape} from '../layout/shape.js';
import {sum} from '../reduce/reductions.js';

/**
 * The main diagonal of each matrix in the last two axes.
 * @example
 * tf.diagonal([[1, 2, 3], [4, 5, 6]]).print();
 */
export const diagonal = op('diagonal', (x: TensorInput): Tensor => {
  const input = asTensor(x, 'x');
  if (input.rank < 2) refuse(`x must have rank 2 or more, got shape [${input.shape}]`);
  const [batch, [rows, columns]] = [input.shape.slice(0, -2), input.shape.slice(-2)];
  const [count, length] = [sizeOf(batch), Math.min(rows, columns)];
  const flat = reshape(input, [count, rows * columns]);
  const picked = input.size ? stridedSlice(flat, [0, 0], [count, length * columns], [1, columns + 1]) : flat;
  return reshape(picked, [...batch, length]);
});

/** The sum of the main diagonal of each matrix in the last two axes, with the dtype of `sum`. */
export const trace = op('trace', (x: TensorInput): Tensor => sum(diagonal(x), -1));
