import {count, positive} from '../../core/arguments.js';
import {asTensor, constant, floatsAmong} from '../../core/convert.js';
import {isComplex} from '../../core/dtype.js';
import {expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {ScalarLike, Tensor, Tensor1D, TensorInput} from '../../core/tensor.js';
import {checkSize} from '../../core/upload.js';
import * as rust from '../../generated/exports.js';
import {tapered, type WindowFn} from './rows.js';
import {rfft} from './spectral.js';
import {cosineWindow, enclosingPowerOfTwo} from './tapers.js';

/** A raised cosine that starts at 0. */
export const hannWindow = op('signal.hannWindow', (windowLength: number, dtype?: 'float32' | 'float64'): Tensor1D =>
  cosineWindow(windowLength, 0.5, 0.5, dtype),
);

/** A raised cosine that starts at 0.08, which lowers the nearest side lobe. */
export const hammingWindow = op(
  'signal.hammingWindow',
  (windowLength: number, dtype?: 'float32' | 'float64'): Tensor1D => cosineWindow(windowLength, 0.54, 0.46, dtype),
);

/**
 * Cuts the last axis into frames that start `frameStep` apart. With `padEnd`, those that run past the end are kept and
 * completed with `padValue`.
 * @example
 * tf.signal.frame([1, 2, 3, 4, 5], 3, 2).print();
 */
export const frame = op(
  'signal.frame',
  (signal: TensorInput, frameLength: number, frameStep: number, padEnd?: boolean, padValue: ScalarLike = 0): Tensor => {
    const x = asTensor(signal, 'signal');
    const filler = padEnd ? constant(padValue, 'padValue', x.dtype) : undefined;
    return rust.frame(x, count(frameLength, 'frameLength'), count(frameStep, 'frameStep'), filler);
  },
);

/**
 * The short-time Fourier transform: the `rfft` of each frame, tapered by a window. `fftLength` defaults to the power of two
 * that encloses `frameLength`.
 * @example
 * tf.signal.stft(tf.range(0, 16), 8, 4).abs().print();
 */
export const stft = op(
  'signal.stft',
  (
    signal: TensorInput,
    frameLength: number,
    frameStep: number,
    fftLength?: number,
    windowFn: WindowFn = hannWindow,
  ): Tensor => {
    positive(frameLength, 'frameLength');
    if (typeof windowFn !== 'function') expected('windowFn', 'a function', windowFn);
    const x = asTensor(signal, 'signal');
    const length = count(fftLength ?? enclosingPowerOfTwo(frameLength), 'fftLength');
    if (x.rank && count(frameStep, 'frameStep')) {
      const perRow = Math.floor((x.shape.at(-1)! - frameLength) / frameStep) + 1;
      checkSize(
        [...x.shape.slice(0, -1), perRow, (length >> 1) + 1],
        floatsAmong(x) === 'float64' ? 'complex128' : 'complex64',
      );
    }
    const frames = frame(x, frameLength, frameStep);
    if (isComplex(frames.dtype)) refuse(`signal must hold real numbers, got dtype ${frames.dtype}`);
    return rfft(tapered(frames, windowFn), length);
  },
  /* keepsNull */ true,
);
