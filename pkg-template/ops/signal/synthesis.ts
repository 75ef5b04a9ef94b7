// From spectra back to a signal.
import {positive} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {isComplex} from '../../core/dtype.js';
import {expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {sizeOf} from '../../core/shape.js';
import type {Tensor, Tensor1D} from '../../core/tensor.js';
import {range, scalar, zeros} from '../create/values.js';
import {add, divNoNan, mod} from '../elementwise/arithmetic.js';
import {square} from '../elementwise/math.js';
import {gather} from '../indexing/gather.js';
import {unsortedSegmentSum} from '../indexing/groups.js';
import {broadcastTo, reshape} from '../layout/shape.js';
import {hannWindow} from './frames.js';
import {tapered, withRowLength, type WindowFn} from './rows.js';
import {irfft} from './spectral.js';
import {enclosingPowerOfTwo} from './tapers.js';

const counting = (count: number, step = 1) => range(0, count * step, step, 'int32');

/** Adds up frames that start `step` apart. They are cut into blocks of `step`, which then line up. */
function overlapAndAdd(frames: Tensor, step: number): Tensor {
  const [batch, [count, length]] = [frames.shape.slice(0, -2), frames.shape.slice(-2)];
  const shape = [...batch, Math.max(0, length + (count - 1) * step)];
  if (frames.size === 0) return zeros(shape, frames.dtype);
  const [signals, width] = [sizeOf(batch), count === 1 ? length : step];
  const blocksPerFrame = Math.ceil(length / width);
  const blocks = count - 1 + blocksPerFrame;
  const firsts = add(reshape(counting(signals, blocks), [-1, 1]), counting(count));
  const targets = add(reshape(firsts, [-1, 1]), counting(blocksPerFrame));
  const pieces = reshape(withRowLength(frames, blocksPerFrame * width), [...targets.shape, width]);
  const sums = reshape(unsortedSegmentSum(pieces, targets, signals * blocks), [...batch, -1]);
  return withRowLength(sums, shape[batch.length]);
}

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
      const phases = mod(counting(length), scalar(frameStep, 'int32'));
      return divNoNan(window, gather(unsortedSegmentSum(square(window), phases, Math.min(length, frameStep)), phases));
    });
  },
);
