// Fourier transforms and their windows. ONNX has no complex dtype: a last axis holds the real part and any imaginary one.
import {refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import {swapWithLast} from '../../ops/layout/axes.js';
import {frame} from '../../ops/signal/frames.js';
import {dtypeOfCode} from '../element-types.js';
import * as tf from '../tf.js';
import {converted, plain} from '../values/layout.js';
import {numberIn} from '../values/reading.js';
import {axisOf, shapeOf, type Value} from '../values/value.js';
import {NUMBER, operator, optional, type Operator} from './operator.js';
import {unsqueezed} from './shapes.js';
import {cut, padded} from './slicing.js';

/** The real part of `x`, and the imaginary part if it has one. */
function partsOf(x: Value): Tensor[] {
  const count = x.shape.at(-1);
  if (count !== 1 && count !== 2) refuse(`the last axis must have length 1 or 2, got shape [${x.shape}]`);
  return tf.unstack(plain(x), x.shape.length - 1);
}

const withLength = (rows: Tensor, length: number): Tensor =>
  plain(padded(rows, [0, length - rows.shape.at(-1)!], [rows.rank - 1]));

const halfLength = (length: number): number => Math.floor(length / 2) + 1;

const complexOf = ([real, imaginary]: Tensor[]): Tensor => tf.complex(real, imaginary ?? tf.zerosLike(real));

/** Transforms rows, which are given and returned as their parts. */
function transform([real, imaginary]: Tensor[], isInverse: boolean, isOneSided: boolean): Tensor[] {
  const whole = () => (isInverse ? tf.ifft : tf.fft)(complexOf([real, imaginary]));
  const spectrum = isOneSided && !imaginary ? tf.rfft(real) : whole();
  const parts = [tf.real(spectrum), tf.imag(spectrum)];
  return isOneSided ? parts.map((part) => plain(cut(part, -1, 0, halfLength(real.shape.at(-1)!)))) : parts;
}

const LONGEST_SHORT_FRAME = 64;

/**
 * An angle far below float32's rounding. PyTorch gives a negative real bin a phase of +π, and its exports do so only if the imaginary
 * part is above zero. With the -π that an exact zero gets, Kokoro speaks a fifth more quietly than on onnxruntime.
 */
const TILT = 2 ** -36;

/**
 * Transforms real frames in float64. Vocoders such as Kokoro's take the phase of short frames as `atan(imaginary / real)`. In float32
 * the faint bins of a smooth sound cancel to exactly zero, and then all of the result is NaN.
 */
function shortTransform(frames: Tensor, isOneSided: boolean): Tensor {
  const length = frames.shape.at(-1)!;
  const bins = isOneSided ? halfLength(length) : length;
  const turns = tf.outerProduct(tf.range(0, length, 1, 'float64'), tf.range(0, bins, 1, 'float64'));
  const angles = tf.sub(tf.mul(turns, (-2 * Math.PI) / length), TILT);
  const basis = tf.reshape(tf.stack([tf.cos(angles), tf.sin(angles)], 2), [length, 2 * bins]);
  return tf.reshape(tf.matMul(frames, basis), [...frames.shape.slice(0, -1), bins, 2]);
}

/** A sum of cosines, with these weights for the whole multiples of the window's frequency. */
function cosineWindow(...weights: number[]): Operator {
  return operator('size', {output_datatype: 1, periodic: 1}, (p) => {
    const dtype = dtypeOfCode(p.output_datatype);
    return (size) => {
      const length = numberIn(size, 'size');
      const angles = tf.mul(tf.range(0, length, 1, 'float64'), (2 * Math.PI) / (p.periodic ? length : length - 1));
      const terms = weights.map((weight, multiple) => tf.mul(tf.cos(tf.mul(angles, multiple)), weight));
      return converted(tf.addN(terms), dtype);
    };
  });
}

export const SIGNAL = {
  DFT: operator(
    'input dft_length? axis?',
    {axis: optional(NUMBER), inverse: 0, onesided: 0},
    (p, {opset}) =>
      (x, givenLength, givenAxis) => {
        const rank = shapeOf(x, 'input', 2, Infinity).length;
        const axis = axisOf(givenAxis ? numberIn(givenAxis, 'axis') : (p.axis ?? (opset < 20 ? 1 : -2)), rank);
        if (axis === rank - 1) refuse('axis must not be the last, which holds the parts of a number');
        const isToReal = p.inverse && p.onesided;
        const ownLength = isToReal ? 2 * (x.shape[axis] - 1) : x.shape[axis];
        const length = givenLength ? numberIn(givenLength, 'dft_length') : ownLength;
        const rows = partsOf(x).map((part) => swapWithLast(part, axis));
        const fitted = () => rows.map((part) => withLength(part, length));
        const parts = isToReal ? [tf.irfft(complexOf(rows), length)] : transform(fitted(), !!p.inverse, !!p.onesided);
        const restored = parts.map((part) => converted(swapWithLast(part, axis), x.dtype));
        return tf.stack(restored, rank - 1);
      },
  ),
  STFT: operator('signal frame_step window? frame_length?', {onesided: 1}, (p) => (x, step, window, givenLength) => {
    const length = givenLength ? numberIn(givenLength, 'frame_length') : window?.size;
    if (length === undefined) refuse('window or frame_length must be given');
    const parts = partsOf(shapeOf(x, 'signal', 2, 3).length === 2 ? unsqueezed(x, [2]) : x);
    const isShort = parts.length === 1 && length <= LONGEST_SHORT_FRAME;
    const frames = parts.map((part) => {
      const cutUp = frame(isShort ? converted(part, 'float64') : part, length, numberIn(step, 'frame_step'));
      return window ? tf.mul(cutUp, plain(window)) : cutUp;
    });
    const spectra = isShort
      ? shortTransform(frames[0], !!p.onesided)
      : tf.stack(transform(frames, false, !!p.onesided), 3);
    return converted(spectra, x.dtype);
  }),
  HannWindow: cosineWindow(0.5, -0.5),
  HammingWindow: cosineWindow(25 / 46, -21 / 46),
  BlackmanWindow: cosineWindow(0.42, -0.5, 0.08),
};
