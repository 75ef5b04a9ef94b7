// A filter's axes are the spatial ones, the input channels and the output channels. Inputs may lack the batch axis.
import {intArray} from '../../core/arguments.js';
import {asTensor, floatsAmong} from '../../core/convert.js';
import {expected} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {
  isChannelsFirst,
  windowOptions,
  type Padding,
  type RoundingMode,
  type WindowArguments,
} from '../../core/window.js';
import * as rust from '../../generated/exports.js';

function convolve<T extends Tensor>(axes: number, x: TensorInput<T>, filter: TensorInput, window: WindowArguments): T {
  const plain = floatsAmong(x, filter);
  const [input, weights] = [asTensor(x, 'x', plain), asTensor(filter, 'filter', plain)];
  return rust.convolve(input, weights, axes, windowOptions(axes, window), !!window.channelsFirst);
}

function transposed<T extends Tensor>(
  axes: number,
  x: TensorInput<T>,
  filter: TensorInput,
  shape: unknown,
  window: WindowArguments,
): T {
  const plain = floatsAmong(x, filter);
  const [input, weights] = [asTensor(x, 'x', plain), asTensor(filter, 'filter', plain)];
  return rust.conv_transpose(input, weights, intArray(shape, 'outputShape'), axes, windowOptions(axes, window));
}

/** tfjs spells the explicit padding of a sequence as that of an image one pixel high. */
function withoutHeight(pad: Padding): Padding {
  const isImagePadding = Array.isArray(pad) && pad.length === 4 && pad[1]?.[0] === 0 && pad[1][1] === 0;
  return isImagePadding ? [pad[0], pad[2], pad[3]] : pad;
}

/**
 * Slides `filter` of shape `[width, in, out]` along `x` of shape `[batch, width, in]`.
 * @example
 * tf.conv1d([[1], [2], [3]], tf.ones([2, 1, 1]), 1, 'valid').print(); // → [[3], [5]]
 */
export const conv1d = op(
  'conv1d',
  <T extends Tensor>(
    x: TensorInput<T>,
    filter: TensorInput,
    stride: number,
    pad: Padding,
    dataFormat: 'NWC' | 'NCW' = 'NWC',
    dilation: number = 1,
    dimRoundingMode?: RoundingMode,
  ): T => {
    const channelsFirst = isChannelsFirst(dataFormat, 1);
    const margins = channelsFirst ? pad : withoutHeight(pad);
    return convolve(1, x, filter, {strides: stride, pad: margins, dilations: dilation, dimRoundingMode, channelsFirst});
  },
);

/**
 * Slides `filter` of shape `[height, width, in, out]` over the images `x`. Strides and dilations cannot both exceed 1.
 * @example
 * tf.conv2d(tf.ones([1, 4, 4, 1]), tf.ones([3, 3, 1, 2]), 1, 'same').print();
 */
export const conv2d = op(
  'conv2d',
  <T extends Tensor>(
    x: TensorInput<T>,
    filter: TensorInput,
    strides: number | readonly [number, number],
    pad: Padding,
    dataFormat: 'NHWC' | 'NCHW' = 'NHWC',
    dilations: number | readonly [number, number] = 1,
    dimRoundingMode?: RoundingMode,
  ): T =>
    convolve(2, x, filter, {strides, pad, dilations, dimRoundingMode, channelsFirst: isChannelsFirst(dataFormat, 2)}),
);

/** Slides `filter` of shape `[depth, height, width, in, out]` through `x` of shape `[batch, depth, height, width, in]`. */
export const conv3d = op(
  'conv3d',
  <T extends Tensor>(
    x: TensorInput<T>,
    filter: TensorInput,
    strides: number | readonly [number, number, number],
    pad: Padding,
    dataFormat: 'NDHWC' | 'NCDHW' = 'NDHWC',
    dilations: number | readonly [number, number, number] = 1,
  ): T => {
    if (dataFormat !== 'NDHWC') expected('dataFormat', `'NDHWC'`, dataFormat);
    return convolve(3, x, filter, {strides, pad, dilations});
  },
);

/**
 * The transpose of the `conv2d` that takes `outputShape` to the shape of `x`: each pixel of `x` adds a scaled copy of
 * `filter`, of shape `[height, width, out, in]`, to the result.
 * @example
 * tf.conv2dTranspose(tf.ones([2, 2, 1]), tf.ones([2, 2, 1, 1]), [4, 4, 1], 2, 'valid').print();
 */
export const conv2dTranspose = op(
  'conv2dTranspose',
  <T extends Tensor>(
    x: TensorInput<T>,
    filter: TensorInput,
    outputShape: readonly number[],
    strides: number | readonly [number, number],
    pad: Padding,
    dimRoundingMode?: RoundingMode,
  ): T => transposed(2, x, filter, outputShape, {strides, pad, dimRoundingMode}),
);

/** Like `conv2dTranspose`, for `conv3d`. */
export const conv3dTranspose = op(
  'conv3dTranspose',
  <T extends Tensor>(
    x: TensorInput<T>,
    filter: TensorInput,
    outputShape: readonly number[],
    strides: number | readonly [number, number, number],
    pad: Padding,
  ): T => transposed(3, x, filter, outputShape, {strides, pad}),
);
