// From spectra back to a signal.
import {positive} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {isComplex} from '../../core/dtype.js';
import {expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, Tensor1D} from '../../core/tensor.js';
import {range, scalar} from '../create/values.js';
import {divNoNan, mod} from '../elementwise/arithmetic.js';
import {square} from '../elementwise/math.js';
import {gather} from '../indexing/gather.js';
import {unsortedSegmentSum} from '../indexing/groups.js';
import {broadcastTo} from '../layout/shape.js';
import {hannWindow} from './frames.js';
import {overlapAndAdd} from './overlap.js';
import {tapered, withRowLength, type WindowFn} from './rows.js';
import {irfft} from './spectral.js';
import {enclosingPowerOfTwo} from './tapers.js';

/**
 * Turns each spectrum of `stfts` back into a frame, tapers that by a window unless `windowFn` is null, and adds up the frames.
 * As in TensorFlow, this gives back the signal of `stft` only with the window from `inverseStftWindowFn`.
 * @example
 * const spectra = tf.signal.stft(tf.ones([16]), 8, 2);
 * tf.signal.inverseStft(spectra, 8, 2, 8, tf.signal.inverseStftWindowFn(2)).print();
 */
export const inverseStft = op(
  'signal.inverseStft',
  (
    stfts: Tensor,
    frameLength: number,
    frameStep: number,
    fftLength?: number,
    windowFn: WindowFn | null = hannWindow,
  ): Tensor => {
    const spectra = asTensor(stfts, 'stfts');
    if (!isComplex(spectra.dtype) || spectra.rank < 2) {
      refuse(`stfts must be complex and of rank 2 or more, got ${spectra.dtype} [${spectra.shape}]`);
    }
    if (windowFn !== null && typeof windowFn !== 'function') expected('windowFn', 'a function or null', windowFn);
    const enclosing = enclosingPowerOfTwo(positive(frameLength, 'frameLength'));
    const frames = withRowLength(irfft(spectra, positive(fftLength ?? enclosing, 'fftLength')), frameLength);
    return overlapAndAdd(windowFn ? tapered(frames, windowFn) : frames, positive(frameStep, 'frameStep'));
  },
  /* keepsNull */ true,
);

/** The `windowFn` with which `inverseStft` undoes an `stft` by `forwardWindowFn`, wherever the frames fully overlap. */
export const inverseStftWindowFn = op(
  'signal.inverseStftWindowFn',
  (frameStep: number, forwardWindowFn: WindowFn = hannWindow): ((...args: Parameters<WindowFn>) => Tensor1D) => {
    positive(frameStep, 'frameStep');
    if (typeof forwardWindowFn !== 'function') expected('forwardWindowFn', 'a function', forwardWindowFn);
    return op('signal.inverseStftWindowFn', (length: number, dtype?: 'float32' | 'float64'): Tensor1D => {
      const window = broadcastTo(asTensor(forwardWindowFn(length, dtype), 'the result of forwardWindowFn', dtype), [
        length,
      ]);
      const phases = mod(range(0, length, 1, 'int32'), scalar(frameStep, 'int32'));
      return divNoNan(window, gather(unsortedSegmentSum(square(window), phases, Math.min(length, frameStep)), phases));
    });
  },
);
