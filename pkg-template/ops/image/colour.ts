import {float} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {isInteger, type DataType} from '../../core/dtype.js';
import {expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {adopt} from '../../core/results.js';
import type {Tensor, Tensor3D, TensorInput} from '../../core/tensor.js';
import * as wasm from '../../generated/wasm.js';
import {scalar} from '../create/values.js';
import {div, mul} from '../elementwise/arithmetic.js';
import {cast} from '../elementwise/cast.js';
import {greater, lessEqual} from '../elementwise/comparison.js';
import {broadcastTo} from '../layout/shape.js';
import {sum} from '../reduce/reductions.js';

/** The shares of red, green and blue in brightness, by ITU-R BT.601 as TensorFlow rounds it. */
const LUMA = [0.2989, 0.587, 0.114];
const WHITE = 255;

function withChannels(image: TensorInput, channels: readonly number[]): Tensor {
  const input = asTensor(image, 'image');
  if (input.rank < 2 || !channels.includes(input.shape[input.rank - 1]))
    refuse(`image must have rank 2 or more and a last axis of ${channels.join(' or ')}, got shape [${input.shape}]`);
  if (input.dtype === 'string' || input.dtype === 'complex64')
    refuse(`image must have a real dtype, got ${input.dtype}`);
  return input;
}

const brightness = (rgb: Tensor): Tensor => sum(mul(rgb, LUMA), -1, true);

/** Repeats the one channel of `image` three times. */
export const grayscaleToRGB = op('image.grayscaleToRGB', <T extends Tensor>(image: TensorInput<T>): T => {
  const input = withChannels(image, [1]);
  return broadcastTo(input, [...input.shape.slice(0, -1), 3]) as T;
});

/**
 * The brightness of integer pixels, such that truncating it keeps every grey, which it would not with shares that add up to
 * 0.9999. TensorFlow does so for bytes, by stretching their range by a half. Wider integers need shares that add up to 1.
 */
function wholeBrightness(rgb: Tensor): Tensor {
  const top = {uint8: 255, int8: 127}[rgb.dtype as string];
  const weighted = (dtype: DataType, shares: number[]) => sum(mul(cast(rgb, dtype), shares), -1, true);
  if (top)
    return weighted(
      'float32',
      LUMA.map((share) => (share * (top + 0.5)) / top),
    );
  const parts = LUMA.map((share) => Math.round(share * 10000));
  return div(weighted('float64', parts), parts[0] + parts[1] + parts[2]);
}

/** The brightness of each RGB pixel, as one channel of the same dtype. A grey of integers keeps its value. */
export const rgbToGrayscale = op('image.rgbToGrayscale', <T extends Tensor>(image: TensorInput<T>): T => {
  const input = withChannels(image, [3]);
  return cast((isInteger(input.dtype) ? wholeBrightness : brightness)(input), input.dtype) as T;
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
    const line =
      method === 'otsu' ? adopt(wasm.otsu_threshold(levels.handle)) : float(threshValue, 'threshValue') * WHITE;
    return mul((inverted ? lessEqual : greater)(levels, line), scalar(WHITE, 'int32'));
  },
);
