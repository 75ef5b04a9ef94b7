import {refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {checkSize} from '../../core/upload.js';
import {zeros} from '../create/values.js';
import {cast} from '../elementwise/cast.js';
import {realTensor} from '../reduce/arguments.js';
import {imageSize, type Size} from './arguments.js';
import {cubicWeight, placesOf, resample} from './resample.js';

const single = Math.fround;

/** The float32 numbers from here on are 1/1024 apart. */
const COARSE = 2 ** 13;

/** TensorFlow looks its weights up in a table, which rounds a place to 1/1024 of a pixel. */
function onTable(place: number): number {
  const whole = Math.floor(place);
  return whole + single(COARSE + single(place - whole)) - COARSE;
}

/**
 * Like `resizeBilinear`, but from the 4 by 4 pixels around each place, so results may overshoot the input's range. It gives what
 * TensorFlow's `ResizeBicubic` does; with `halfPixelCenters`, that is `tf.image.resize` with the method 'bicubic'.
 * @example
 * tf.image.resizeBicubic([[[0], [32]]], [1, 3], true).print(); // → [[[0], [16], [32]]]
 */
export const resizeBicubic = op(
  'image.resizeBicubic',
  <T extends Tensor>(
    images: TensorInput<T>,
    size: Size,
    alignCorners: boolean = false,
    halfPixelCenters: boolean = false,
  ): T => {
    const input = realTensor(images, 'images');
    const lengths = imageSize(size, 'size');
    if (input.rank !== 3 && input.rank !== 4) refuse(`images must have rank 3 or 4, got shape [${input.shape}]`);
    if (alignCorners && halfPixelCenters) refuse('alignCorners and halfPixelCenters exclude each other');
    const rowAxis = input.rank - 3;
    const shape = input.shape.map((length, axis) => lengths[axis - rowAxis] ?? length);
    if (shape.includes(0)) return zeros(shape) as T;
    if (input.size === 0) refuse(`images of shape [${input.shape}] have no pixels to resize`);
    checkSize(shape, 'float32');

    const weightAt = (distance: number) => cubicWeight(distance, halfPixelCenters ? -0.5 : -0.75);
    const filter = {reach: 2, weightAt, excludesOutside: !!halfPixelCenters};
    const centre = halfPixelCenters ? 0.5 : 0;
    const along = (x: Tensor, axis: number): Tensor => {
      const inset = alignCorners && shape[axis] > 1 ? 1 : 0;
      const scale = single((x.shape[axis] - inset) / (shape[axis] - inset));
      const places = placesOf(shape[axis], (at) => onTable(single(single((at + centre) * scale) - centre)));
      return resample(x, axis, places, filter);
    };
    // Whole rows are the cheaper to gather, so the columns go when there are fewest rows.
    const axes = shape[rowAxis] <= input.shape[rowAxis] ? [rowAxis, rowAxis + 1] : [rowAxis + 1, rowAxis];
    return axes.reduce(along, cast(input, 'float32')) as T;
  },
);
