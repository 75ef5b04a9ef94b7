// Pooling and dilation. Inputs may lack the batch axis.
import {asTensor, operand} from '../../core/convert.js';
import {expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {perAxis, windowOptions, type Padding, type RoundingMode} from '../../core/window.js';
import * as rust from '../../generated/exports.js';
import {zeros} from '../create/values.js';
import {poolOver, poolWindow, type Pair} from './arguments.js';

type Triple = number | readonly [number, number, number];

/* @__NO_SIDE_EFFECTS__ */
function pool2d(kind: 'max' | 'avg') {
  return op(
    `${kind}Pool`,
    <T extends Tensor>(
      x: TensorInput<T>,
      filterSize: Pair,
      strides: Pair,
      pad: Padding,
      dimRoundingMode?: RoundingMode,
    ): T => poolOver(2, kind, x, filterSize, {strides, pad, dimRoundingMode}),
  );
}

/**
 * The largest value under each window of the images `x`. Padding and NaN are skipped.
 * @example
 * tf.maxPool(tf.range(0, 16).reshape([4, 4, 1]), 2, 2, 'valid').print();
 */
export const maxPool = pool2d('max');

/**
 * The mean of the values under each window of the images `x`. Padding does not count.
 * @example
 * tf.avgPool([[[1], [2]], [[3], [4]]], 2, 2, 'valid').print(); // → [[[2.5]]]
 */
export const avgPool = pool2d('avg');

/** `maxPool` or `avgPool` with a window that may be dilated. Strides and dilations cannot both exceed 1. */
export const pool = op(
  'pool',
  <T extends Tensor>(
    input: TensorInput<T>,
    windowShape: Pair,
    poolingType: 'avg' | 'max',
    pad: Padding,
    dilations?: Pair,
    strides?: Pair,
    dimRoundingMode?: RoundingMode,
  ): T => {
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
    <T extends Tensor>(
      x: TensorInput<T>,
      filterSize: Triple = 1,
      strides: Triple,
      pad: Padding,
      dimRoundingMode?: RoundingMode,
      dataFormat: 'NDHWC' = 'NDHWC',
    ): T => {
      if (dataFormat !== 'NDHWC') expected('dataFormat', `'NDHWC'`, dataFormat);
      const [input, size] = [asTensor(x, 'x') as T, perAxis(filterSize, 3, 'filterSize')];
      const fits = size.map((length, axis) => pad !== 'valid' || length <= input.shape[input.rank - 4 + axis]);
      if (!fits.includes(false)) return poolOver(3, kind, input, size, {strides, pad, dimRoundingMode});
      // As in tfjs, an axis shorter than the window has no outputs.
      const fitted = size.map((length, axis) => (fits[axis] ? length : 1));
      const {shape, dtype} = poolOver(3, kind, input, fitted, {strides, pad, dimRoundingMode});
      return zeros(
        shape.map((length, axis) => (fits[axis - input.rank + 4] === false ? 0 : length)),
        dtype,
      ) as T;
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
    const [result, indexes] = rust.max_pool_with_argmax(asTensor(x, 'x'), ...window, !!includeBatchInIndex);
    return {result, indexes};
  },
);

/** Greyscale dilation: the largest of `x + filter` under each window. `filter` has shape `[height, width, channels]`. */
export const dilation2d = op(
  'dilation2d',
  <T extends Tensor>(
    x: TensorInput<T>,
    filter: TensorInput,
    strides: Pair,
    pad: Padding,
    dilations: Pair = 1,
    dataFormat: 'NHWC' = 'NHWC',
  ): T => {
    if (dataFormat !== 'NHWC') expected('dataFormat', `'NHWC'`, dataFormat);
    const [input, weights] = [operand(x, 'x', filter), operand(filter, 'filter', x)];
    return rust.dilate(input, weights, windowOptions(2, {strides, pad, dilations}));
  },
);
