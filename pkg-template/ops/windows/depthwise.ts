import {asTensor, floatsAmong} from '../../core/convert.js';
import {refuse} from '../../core/errors.js';
import type {DataType} from '../../core/dtype.js';
import {op} from '../../core/op.js';
import type {Tensor, Tensor4D, TensorInput} from '../../core/tensor.js';
import type {Padding, RoundingMode} from '../../core/window.js';
import * as rust from '../../generated/exports.js';
import {depthwiseArguments, type Pair} from './arguments.js';
import {conv2d} from './conv.js';

/** Checks one of two filters under its own name. A word in `shape` stands for any size. */
function filterOf(value: TensorInput, name: string, plain: DataType, shape: (number | string)[]): Tensor4D {
  const filter = asTensor(value, name, plain);
  const fits = shape.every((length, axis) => typeof length === 'string' || length === filter.shape[axis]);
  if (filter.rank === 4 && fits && filter.dtype.startsWith('float')) return filter as Tensor4D;
  refuse(`${name} must be floats of shape [${shape}], got ${filter.dtype} [${filter.shape}]`);
}

/**
 * Convolves each channel of `x` with its own filters. `filter` has shape `[height, width, channels, multiplier]`, and the
 * result has `channels * multiplier` channels.
 * @example
 * tf.depthwiseConv2d(tf.ones([1, 4, 4, 2]), tf.ones([3, 3, 2, 1]), 1, 'same').print();
 */
export const depthwiseConv2d = op(
  'depthwiseConv2d',
  <T extends Tensor>(
    x: TensorInput<T>,
    filter: TensorInput,
    strides: Pair,
    pad: Padding,
    dataFormat: 'NHWC' | 'NCHW' = 'NHWC',
    dilations: Pair = 1,
    dimRoundingMode?: RoundingMode,
  ): T =>
    rust.convolve_depthwise(...depthwiseArguments({x, filter, strides, pad, dataFormat, dilations, dimRoundingMode})),
);

/** `depthwiseConv2d`, then `conv2d` with a `pointwiseFilter` of shape `[1, 1, channels * multiplier, out]`. */
export const separableConv2d = op(
  'separableConv2d',
  <T extends Tensor>(
    x: TensorInput<T>,
    depthwiseFilter: TensorInput,
    pointwiseFilter: TensorInput,
    strides: Pair,
    pad: Padding,
    dilation: Pair = 1,
    dataFormat: 'NHWC' | 'NCHW' = 'NHWC',
  ): T => {
    const plain = floatsAmong(x, depthwiseFilter, pointwiseFilter);
    const input = asTensor(x, 'x', plain);
    if (input.rank !== 3 && input.rank !== 4) refuse(`x must have rank 3 or 4, got shape [${input.shape}]`);
    const channels = input.shape.at(dataFormat === 'NCHW' ? -3 : -1)!;
    const depthwise = filterOf(depthwiseFilter, 'depthwiseFilter', plain, ['height', 'width', channels, 'multiplier']);
    const pointwise = filterOf(pointwiseFilter, 'pointwiseFilter', plain, [1, 1, channels * depthwise.shape[3], 'out']);
    const spread = depthwiseConv2d(input, depthwise, strides, pad, dataFormat, dilation);
    return conv2d(spread, pointwise, 1, 'valid', dataFormat) as T;
  },
);
