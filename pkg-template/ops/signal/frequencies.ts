// Which frequency each element of a spectrum stands for.
import {float, intOrInts, positive} from '../../core/arguments.js';
import type {Axes} from '../../core/axes.js';
import {asTensor} from '../../core/convert.js';
import {expected} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, Tensor1D, TensorInput} from '../../core/tensor.js';
import {range} from '../create/values.js';
import {div} from '../elementwise/arithmetic.js';
import {resolveAxis} from '../layout/axes.js';
import {roll} from '../layout/shifts.js';

/** Rolls each of `axes` by half its length, forwards for a `direction` of 1. */
function rollByHalves<T extends Tensor>(x: TensorInput<T>, axes: Axes | undefined, direction: number): T {
  const input = asTensor(x, 'x');
  const along = Array.from(intOrInts(axes ?? [...input.shape.keys()], 'axes'), (axis) => resolveAxis(input, axis));
  const shifts = along.map((axis) => direction * (input.shape[axis] >> 1));
  return roll(input, shifts, along) as T;
}

/**
 * Moves frequency 0 to the middle of the given axes, or of all.
 * @example
 * tf.fftshift([0, 1, 2, -2, -1]).print(); // → [-2, -1, 0, 1, 2]
 */
export const fftshift = op('fftshift', <T extends Tensor>(x: TensorInput<T>, axes?: Axes): T =>
  rollByHalves(x, axes, 1),
);

/** Undoes `fftshift`, from which it differs along an axis of odd length. */
export const ifftshift = op('ifftshift', <T extends Tensor>(x: TensorInput<T>, axes?: Axes): T =>
  rollByHalves(x, axes, -1),
);

/** The frequencies of `start` up to `end` cycles in `n` samples. */
function frequencies(start: number, end: number, n: number, spacing: number): Tensor1D {
  if (float(spacing, 'spacing') === 0) expected('spacing', 'other than 0', spacing);
  return div(range(start, end, 1, 'float64'), n * spacing);
}

/**
 * The frequency of each element that `fft` gives for `n` samples that lie `spacing` apart, in float64.
 * @example
 * tf.fftfreq(4, 0.5).print(); // → [0, 0.5, -1, -0.5]
 */
export const fftfreq = op('fftfreq', (n: number, spacing: number = 1): Tensor1D => {
  const negatives = positive(n, 'n') >> 1;
  return ifftshift(frequencies(-negatives, n - negatives, n, spacing));
});

/** Like `fftfreq`, for the elements that `rfft` gives. */
export const rfftfreq = op('rfftfreq', (n: number, spacing: number = 1): Tensor1D =>
  frequencies(0, (positive(n, 'n') >> 1) + 1, n, spacing),
);
