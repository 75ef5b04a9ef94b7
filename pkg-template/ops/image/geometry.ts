import {float, word} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, Tensor4D, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {reverse} from '../layout/shape.js';
import {imageSize, isNearest, type Size} from './arguments.js';

type Interpolation = 'bilinear' | 'nearest';

const OPAQUE = 255;

function batchOfImages(image: TensorInput): Tensor4D {
  const input = asTensor(image, 'image');
  return input.rank === 4 ? (input as Tensor4D) : refuse(`image must have rank 4, got shape [${input.shape}]`);
}

/* @__NO_SIDE_EFFECTS__ */
function resize(name: string, nearest: boolean) {
  return op(
    name,
    <T extends Tensor>(
      images: TensorInput<T>,
      size: Size,
      alignCorners: boolean = false,
      halfPixelCenters: boolean = false,
    ): T =>
      rust.resize_images(
        asTensor(images, 'images'),
        ...imageSize(size, 'size'),
        nearest,
        !!alignCorners,
        !!halfPixelCenters,
      ),
  );
}

/**
 * Resizes one image or a batch by bilinear interpolation, giving float32. `alignCorners` puts the corner pixels on those of
 * the input; `halfPixelCenters` measures from the middle of each pixel, as most image libraries do.
 * @example
 * tf.image.resizeBilinear([[[0], [4]], [[8], [12]]], [3, 3], true).print();
 */
export const resizeBilinear = resize('image.resizeBilinear', false);

/**
 * Like `resizeBilinear`, but copies the nearest pixel and keeps the dtype.
 * @example
 * tf.image.resizeNearestNeighbor([[[1], [2]]], [1, 4]).print(); // → [[[1], [1], [2], [2]]]
 */
export const resizeNearestNeighbor = resize('image.resizeNearestNeighbor', true);

/**
 * Cuts each of `boxes` out of the image that `boxInd` names, and resizes it to `cropSize`, giving float32. A box is
 * `[top, left, bottom, right]`, where 0 and 1 are the first and last pixel; beyond those lies `extrapolationValue`.
 * @example
 * const image = tf.range(0, 9).reshape([1, 3, 3, 1]);
 * tf.image.cropAndResize(image, [[0, 0, 0.5, 0.5]], [0], [2, 2]).squeeze().print(); // → [[0, 1], [3, 4]]
 */
export const cropAndResize = op(
  'image.cropAndResize',
  (
    image: TensorInput,
    boxes: TensorInput,
    boxInd: TensorInput,
    cropSize: Size,
    method: Interpolation = 'bilinear',
    extrapolationValue: number = 0,
  ): Tensor4D =>
    rust.crop_and_resize(
      asTensor(image, 'image'),
      asTensor(boxes, 'boxes', 'float32'),
      asTensor(boxInd, 'boxInd', 'int32'),
      ...imageSize(cropSize, 'cropSize'),
      isNearest(method, 'method'),
      float(extrapolationValue, 'extrapolationValue'),
    ),
);

/** Mirrors each image from left to right. As in tfjs, int32 is an error. */
export const flipLeftRight = op('image.flipLeftRight', (image: TensorInput): Tensor4D => {
  const input = batchOfImages(image);
  return input.dtype === 'int32' ? refuse('image must not have dtype int32: cast it first') : reverse(input, 2);
});

/**
 * Applies a projective transform `[a0, a1, a2, b0, b1, b2, c0, c1]` to all images, or one to each. The output at `(x, y)`
 * reads the input at `((a0 x + a1 y + a2) / k, (b0 x + b1 y + b2) / k)`, where `k = c0 x + c1 y + 1`.
 */
export const transform = op(
  'image.transform',
  (
    image: TensorInput,
    transforms: TensorInput,
    interpolation: Interpolation = 'nearest',
    fillMode: 'constant' | 'reflect' | 'wrap' | 'nearest' = 'constant',
    fillValue: number = 0,
    outputShape?: Size,
  ): Tensor4D => {
    const input = batchOfImages(image);
    if (!input.dtype.startsWith('float')) refuse(`image must have a float dtype, got ${input.dtype}`);
    const size = imageSize(outputShape ?? input.shape.slice(1, 3), 'outputShape');
    const [nearest, border] = [isNearest(interpolation, 'interpolation'), word(fillMode, 'fillMode')];
    const fill = asTensor(float(fillValue, 'fillValue'), 'fillValue', 'float64');
    const matrices = asTensor(transforms, 'transforms', input.dtype);
    return rust.warp_images(input, matrices, ...size, nearest, border, fill, 0, 0);
  },
);

/** `value` as `length` numbers, from one for all or a list. */
function numbers(value: unknown, length: number, name: string): number[] {
  const items: unknown = typeof value === 'number' ? Array(length).fill(value) : value;
  if (!Array.isArray(items) || items.length !== length) expected(name, `a number or a list of ${length}`, value);
  return Array.from(items, (item) => float(item, name));
}

/**
 * Turns each image anticlockwise about `center`, which is a fraction of the width and height, taking the nearest pixels.
 * `fillValue` is for every channel, or is red, green and blue, in which case a fourth channel is opaque.
 */
export const rotateWithOffset = op(
  'image.rotateWithOffset',
  (
    image: TensorInput,
    radians: number,
    fillValue: number | readonly [number, number, number] = 0,
    center: number | readonly [number, number] = 0.5,
  ): Tensor4D => {
    const input = batchOfImages(image);
    const [, height, width, channels] = input.shape;
    if (typeof fillValue !== 'number' && channels > 4)
      expected('fillValue', `a number for ${channels} channels`, fillValue);
    const colour = typeof fillValue === 'number' ? [fillValue] : [...numbers(fillValue, 3, 'fillValue'), OPAQUE];
    const fill = asTensor(colour.slice(0, channels), 'fillValue', 'float64');
    const [across, down] = numbers(center, 2, 'center');
    const [x, y, cos, sin] = [across * width, down * height, Math.cos(float(radians, 'radians')), Math.sin(radians)];
    const turn = asTensor([[cos, -sin, x, sin, cos, y, 0, 0]], 'radians', 'float64');
    return rust.warp_images(input, turn, height, width, true, word('constant', 'fillMode'), fill, x, y);
  },
);
