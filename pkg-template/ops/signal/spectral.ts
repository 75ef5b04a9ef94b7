// Fourier transforms along the last axis, in float32. Every length takes O(n log n).
import {count} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {expected} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {withRowLength} from './rows.js';

/**
 * The discrete Fourier transform of each row of a complex64 tensor.
 * @example
 * tf.spectral.fft(tf.complex([1, 2, 3], [0, 0, 0])).print();
 */
export const fft = op('fft', (input: Tensor): Tensor => rust.fft(asTensor(input, 'input'), false));

/** Undoes `fft`. */
export const ifft = op('ifft', (input: Tensor): Tensor => rust.fft(asTensor(input, 'input'), true));

/**
 * The transform of each real row, from frequency 0 to `fftLength / 2`; the rest would mirror it. Rows are first cut, or
 * padded with zeros, to `fftLength`.
 * @example
 * tf.spectral.rfft([1, 3, 5, 6]).abs().print();
 */
export const rfft = op('rfft', (input: TensorInput, fftLength?: number): Tensor => {
  const x = asTensor(input, 'input');
  if (fftLength != null && count(fftLength, 'fftLength') === 0) expected('fftLength', '1 or more', fftLength);
  return rust.rfft(fftLength == null ? x : withRowLength(x, fftLength));
});

/** Undoes `rfft` of an even length: each row of `n` frequencies gives `2 * (n - 1)` samples. */
export const irfft = op('irfft', (input: Tensor): Tensor => rust.irfft(asTensor(input, 'input')));
