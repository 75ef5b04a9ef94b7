// Fourier transforms over the last two axes.
import {intArray} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {swapWithLast} from '../layout/axes.js';
import {fft, ifft} from './spectral.js';

function alongBoth(transform: typeof fft, input: TensorInput, lengths?: readonly number[]): Tensor {
  const x = asTensor(input, 'input');
  if (x.rank < 2 || x.shape.slice(-2).includes(0)) {
    refuse(`input must have two last axes that are not empty, got shape [${x.shape}]`);
  }
  if (lengths != null && intArray(lengths, 'lengths').length !== 2) expected('lengths', '[rows, columns]', lengths);
  const [rows, columns] = lengths ?? [];
  const transposed = (planes: Tensor) => swapWithLast(planes, x.rank - 2);
  return transposed(transform(transposed(transform(x, columns)), rows));
}

/**
 * The discrete Fourier transform over the last two axes, which are first cut, or padded with zeros, to `lengths`.
 * @example
 * tf.fft2([[1, 2], [3, 4]]).real().print(); // → [[10, -2], [-4, 0]]
 */
export const fft2 = op('fft2', (input: TensorInput, lengths?: readonly number[]): Tensor =>
  alongBoth(fft, input, lengths),
);

/** Undoes `fft2`. */
export const ifft2 = op('ifft2', (input: TensorInput, lengths?: readonly number[]): Tensor =>
  alongBoth(ifft, input, lengths),
);
