import {float} from '../../core/arguments.js';
import {asTensor, floatDtype} from '../../core/convert.js';
import {isInteger, isReal, type DataType} from '../../core/dtype.js';
import {expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, Tensor3D, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {scalar} from '../create/values.js';
import {mul} from '../elementwise/arithmetic.js';
import {asFloat, cast} from '../elementwise/cast.js';
import {greater, lessEqual} from '../elementwise/comparison.js';
import {inParts} from '../layout/parts.js';
import {broadcastTo} from '../layout/shape.js';
import {sum} from '../reduce/reductions.js';

/** The shares of red, green and blue in brightness, by ITU-R BT.601 as TensorFlow rounds it. */
const LUMA = [0.2989, 0.587, 0.114];
const WHITE = 255;

function withChannels(image: TensorInput, channels: readonly number[]): Tensor {
  const input = asTensor(image, 'image');
  if (input.rank < 2 || !channels.includes(input.shape[input.rank - 1]))
    refuse(`image must have rank 2 or more and a last axis of ${channels.join(' or ')}, got shape [${input.shape}]`);
  if (!isReal(input.dtype)) refuse(`image must have a real dtype, got ${input.dtype}`);
  return input;
}

const brightness = (rgb: Tensor, scale = 1): Tensor =>
  sum(
    mul(
      rgb,
      LUMA.map((share) => share * scale),
    ),
    -1,
    true,
  );

/** Repeats the one channel of `image` three times. */
export const grayscaleToRGB = op('image.grayscaleToRGB', <T extends Tensor>(image: TensorInput<T>): T => {
  const input = withChannels(image, [1]);
  return broadcastTo(input, [...input.shape.slice(0, -1), 3]) as T;
});

/**
 * The shares add up to 0.9999, so truncating would darken every grey of integers unless they are scaled by this. For bytes it
 * is TensorFlow's factor. For wider integers it brings the sum to just enough above 1 to outweigh rounding.
 */
function greyKeeper(dtype: DataType, floats: DataType): number {
  const top = {uint8: 255, int8: 127}[dtype as string];
  return top ? (top + 0.5) / top : (1 + 2 ** (floats === 'float64' ? -50 : -21)) / 0.9999;
}

/** The brightness of each RGB pixel, as one channel of the same dtype. A grey of integers keeps its value. */
export const rgbToGrayscale = op('image.rgbToGrayscale', <T extends Tensor>(image: TensorInput<T>): T => {
  const input = withChannels(image, [3]);
  const {dtype} = input;
  const scale = isInteger(dtype) ? greyKeeper(dtype, floatDtype(dtype)) : 1;
  return inParts([input], (pixels) => cast(brightness(asFloat(pixels), scale), dtype), [], true) as T;
});

/**
 * Turns one grey or RGB image with values from 0 to 255 into an int32 channel that is 255 where it is bright and 0
 * elsewhere. 'binary' draws the line at `threshValue * 255`, and 'otsu' finds it from the histogram.
 */
export const threshold = op(
  'image.threshold',
  (
    image: TensorInput,
    method: 'binary' | 'otsu' = 'binary',
    inverted: boolean = false,
    threshValue: number = 0.5,
  ): Tensor3D => {
    const input = withChannels(image, [1, 3]);
    if (input.rank !== 3) refuse(`image must have rank 3, got shape [${input.shape}]`);
    if (method !== 'binary' && method !== 'otsu') expected('method', `'binary' or 'otsu'`, method);
    const levels = input.shape[2] === 3 ? brightness(input) : input;
    const line = method === 'otsu' ? rust.otsu_threshold(levels) : float(threshValue, 'threshValue') * WHITE;
    return mul((inverted ? lessEqual : greater)(levels, line), scalar(WHITE, 'int32'));
  },
);
