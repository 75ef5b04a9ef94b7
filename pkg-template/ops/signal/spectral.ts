// Fourier transforms along the last axis, in double precision for float64 and complex128. Every length takes O(n log n).
import {positive} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {range} from '../create/values.js';
import {mul} from '../elementwise/arithmetic.js';
import {real} from '../elementwise/complex.js';
import {clipByValue} from '../elementwise/math.js';
import {withRowLength} from './rows.js';

/** The rows of `input`, cut or padded with zeros if there is a `length`. */
function rowsOf(input: TensorInput, length: number | undefined, name = 'length'): Tensor {
  const x = asTensor(input, 'input');
  return length == null ? x : withRowLength(x, positive(length, name));
}

/**
 * The discrete Fourier transform of each row, which may be complex or real. Rows are first cut, or padded with zeros, to `length`.
 * @example
 * tf.spectral.fft(tf.complex([1, 2, 3], [0, 0, 0])).print();
 */
export const fft = op('fft', (input: TensorInput, length?: number): Tensor => rust.fft(rowsOf(input, length), false));

/** Undoes `fft`. */
export const ifft = op('ifft', (input: TensorInput, length?: number): Tensor => rust.fft(rowsOf(input, length), true));

/**
 * The transform of each real row, from frequency 0 to `fftLength / 2`; the rest would mirror it. Rows are first cut, or
 * padded with zeros, to `fftLength`.
 * @example
 * tf.spectral.rfft([1, 3, 5, 6]).abs().print();
 */
export const rfft = op('rfft', (input: TensorInput, fftLength?: number): Tensor =>
  rust.rfft(rowsOf(input, fftLength, 'fftLength')),
);

/**
 * Undoes `rfft`, giving rows of `length` samples. By default, `n` frequencies give `2 * (n - 1)`. Rows are first cut, or padded
 * with zeros, to the frequencies that `length` has.
 * @example
 * tf.irfft(tf.rfft([1, 3, 5]), 3).round().print(); // → [1, 3, 5]
 */
export const irfft = op('irfft', (input: TensorInput, length?: number): Tensor => {
  const x = asTensor(input, 'input');
  if (length == null) return rust.irfft(x);
  const bins = (positive(length, 'length') >> 1) + 1;
  const half = withRowLength(x, bins);
  if (length % 2 === 0) return rust.irfft(half);
  // Every frequency but the first also stands for its mirror image.
  const doubled = mul(half, clipByValue(range(1, bins + 1), 1, 2));
  return real(ifft(doubled, length));
});
