// Ops that slide a window over each channel on its own. Inputs may lack the batch axis.
import {asTensor, handle} from '../core/convert.js';
import {expected, refuse} from '../core/errors.js';
import {op} from '../core/op.js';
import {adopt, adoptAll} from '../core/results.js';
import type {Tensor, TensorInput} from '../core/tensor.js';
import {perAxis, windowOptions, type Padding, type RoundingMode} from '../core/window.js';
import * as wasm from '../generated/wasm.js';
import {depthwiseArguments, poolOver, poolWindow} from '../internal/windows.js';
import {conv2d} from './conv.js';
import {zeros} from './create.js';

type Pair = number | readonly [number, number];
type Triple = number | readonly [number, number, number];

/**
 * Convolves each channel of `x` with its own filters. `filter` has shape `[height, width, channels, multiplier]`, and the
 * result has `channels * multiplier` channels.
 * @example
 * tf.depthwiseConv2d(tf.ones([1, 4, 4, 2]), tf.ones([3, 3, 2, 1]), 1, 'same').print();
 */
export const depthwiseConv2d = op(
  'depthwiseConv2d',
  (
    x: TensorInput,
    filter: TensorInput,
    strides: Pair,
    pad: Padding,
    dataFormat: 'NHWC' | 'NCHW' = 'NHWC',
    dilations: Pair = 1,
    dimRoundingMode?: RoundingMode,
  ): Tensor =>
    adopt(
      wasm.convolve_depthwise(...depthwiseArguments({x, filter, strides, pad, dataFormat, dilations, dimRoundingMode})),
    ),
);

/** `depthwiseConv2d`, then `conv2d` with a `pointwiseFilter` of shape `[1, 1, channels * multiplier, out]`. */
export const separableConv2d = op(
  'separableConv2d',
  (
    x: TensorInput,
    depthwiseFilter: TensorInput,
    pointwiseFilter: TensorInput,
    strides: Pair,
    pad: Padding,
    dilation: Pair = 1,
    dataFormat: 'NHWC' | 'NCHW' = 'NHWC',
  ): Tensor => {
    const pointwise = asTensor(pointwiseFilter, 'pointwiseFilter', 'float32');
    if (pointwise.rank !== 4 || pointwise.shape[0] !== 1 || pointwise.shape[1] !== 1)
      refuse(`pointwiseFilter must have shape [1,1,in,out], got [${pointwise.shape}]`);
    return conv2d(
      depthwiseConv2d(x, depthwiseFilter, strides, pad, dataFormat, dilation),
      pointwise,
      1,
      'valid',
      dataFormat,
    );
  },
);

/**
 * The largest value under each window of the images `x`. Padding and NaN are skipped.
 * @example
 * tf.maxPool(tf.range(0, 16).reshape([4, 4, 1]), 2, 2, 'valid').print();
 */
export const maxPool = op(
  'maxPool',
  (x: TensorInput, filterSize: Pair, strides: Pair, pad: Padding, dimRoundingMode?: RoundingMode): Tensor =>
    poolOver(2, 'max', x, filterSize, {strides, pad, dimRoundingMode}),
);

/** The mean of the values under each window of the images `x`. Padding does not count. */
export const avgPool = op(
  'avgPool',
  (x: TensorInput, filterSize: Pair, strides: Pair, pad: Padding, dimRoundingMode?: RoundingMode): Tensor =>
    poolOver(2, 'avg', x, filterSize, {strides, pad, dimRoundingMode}),
);

/** `maxPool` or `avgPool` with a window that may be dilated. Strides and dilations cannot both exceed 1. */
export const pool = op(
  'pool',
  (
    input: TensorInput,
    windowShape: Pair,
    poolingType: 'avg' | 'max',
    pad: Padding,
    dilations?: Pair,
    strides?: Pair,
    dimRoundingMode?: RoundingMode,
  ): Tensor => {
    if (poolingType !== 'avg' && poolingType !== 'max') expected('poolingType', `'avg' or 'max'`, poolingType);
    const window = {strides: perAxis(strides ?? 1, 2, 'strides'), dilations: perAxis(dilations ?? 1, 2, 'dilations')};
    if (Math.max(...window.strides) > 1 && Math.max(...window.dilations) > 1)
      refuse(`strides [${window.strides}] and dilations [${window.dilations}] must not both exceed 1`);
    return poolOver(2, poolingType, input, windowShape, {...window, pad, dimRoundingMode});
  },
);

/* @__NO_SIDE_EFFECTS__ */
function pool3d(kind: 'max' | 'avg') {
  return op(
    `${kind}Pool3d`,
    (
      x: TensorInput,
      filterSize: Triple = 1,
      strides: Triple,
      pad: Padding,
      dimRoundingMode?: RoundingMode,
      dataFormat: 'NDHWC' = 'NDHWC',
    ): Tensor => {
      if (dataFormat !== 'NDHWC') expected('dataFormat', `'NDHWC'`, dataFormat);
      const [input, size] = [asTensor(x, 'x'), perAxis(filterSize, 3, 'filterSize')];
      const fits = size.map((length, axis) => pad !== 'valid' || length <= input.shape[input.rank - 4 + axis]);
      if (!fits.includes(false)) return poolOver(3, kind, input, size, {strides, pad, dimRoundingMode});
      // As in tfjs, an axis shorter than the window has no outputs.
      const fitted = size.map((length, axis) => (fits[axis] ? length : 1));
      const {shape, dtype} = poolOver(3, kind, input, fitted, {strides, pad, dimRoundingMode});
      return zeros(
        shape.map((length, axis) => (fits[axis - input.rank + 4] === false ? 0 : length)),
        dtype,
      );
    },
  );
}

/** `maxPool` for `x` of shape `[batch, depth, height, width, channels]`. */
export const maxPool3d = pool3d('max');

/** `avgPool` for `x` of shape `[batch, depth, height, width, channels]`. */
export const avgPool3d = pool3d('avg');

/** `maxPool`, and the flat index of each maximum within its image, or within all of `x`. The first of equals wins. */
export const maxPoolWithArgmax = op(
  'maxPoolWithArgmax',
  (
    x: TensorInput,
    filterSize: Pair,
    strides: Pair,
    pad: Padding,
    includeBatchInIndex: boolean = false,
  ): {result: Tensor; indexes: Tensor} => {
    const window = poolWindow(2, filterSize, {strides, pad});
    const [result, indexes] = adoptAll(wasm.max_pool_with_argmax(handle(x, 'x'), ...window, !!includeBatchInIndex));
    return {result, indexes};
  },
);

/** Greyscale dilation: the largest of `x + filter` under each window. `filter` has shape `[height, width, channels]`. */
export const dilation2d = op(
  'dilation2d',
  (
    x: TensorInput,
    filter: TensorInput,
    strides: Pair,
    pad: Padding,
    dilations: Pair = 1,
    dataFormat: 'NHWC' = 'NHWC',
  ): Tensor => {
    if (dataFormat !== 'NHWC') expected('dataFormat', `'NHWC'`, dataFormat);
    return adopt(wasm.dilate(handle(x, 'x'), handle(filter, 'filter'), windowOptions(2, {strides, pad, dilations})));
  },
);
