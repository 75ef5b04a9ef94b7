// The gradients of windowed ops, which only the tfjs backend calls.
import {intArray} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {op} from '../../core/op.js';
import type {Tensor} from '../../core/tensor.js';
import {isChannelsFirst, windowOptions, type Padding, type RoundingMode} from '../../core/window.js';
import * as rust from '../../generated/exports.js';
import {div, mul, sub} from '../elementwise/arithmetic.js';
import {pow} from '../elementwise/math.js';
import {poolWindow} from './arguments.js';
import {responseNorm, sumNeighbours} from './response-norm.js';

type Lengths = readonly number[];
type PerAxis = number | Lengths;
type Geometry = [strides: PerAxis, pad: Padding, dataFormat?: string, dimRoundingMode?: RoundingMode];

function geometry(axes: number, [strides, pad, dataFormat, dimRoundingMode]: Geometry) {
  const channelsFirst = dataFormat != null && isChannelsFirst(dataFormat, axes);
  return [axes, windowOptions(axes, {strides, pad, dimRoundingMode, channelsFirst}), channelsFirst] as const;
}

/* @__NO_SIDE_EFFECTS__ */
function inputGradient(axes: number) {
  return op(`conv${axes}DBackpropInput`, (xShape: Lengths, dy: Tensor, filter: Tensor, ...rest: Geometry): Tensor => {
    const shape = intArray(xShape, 'xShape');
    return rust.conv_input_gradient(asTensor(dy, 'dy'), asTensor(filter, 'filter'), shape, ...geometry(axes, rest));
  });
}

/* @__NO_SIDE_EFFECTS__ */
function filterGradient(axes: number) {
  return op(`conv${axes}DBackpropFilter`, (x: Tensor, dy: Tensor, filterShape: Lengths, ...rest: Geometry): Tensor => {
    const shape = intArray(filterShape, 'filterShape');
    return rust.conv_filter_gradient(asTensor(x, 'x'), asTensor(dy, 'dy'), shape, ...geometry(axes, rest));
  });
}

export const conv2DBackpropInput = inputGradient(2);
export const conv3DBackpropInput = inputGradient(3);
export const conv2DBackpropFilter = filterGradient(2);
export const conv3DBackpropFilter = filterGradient(3);

export const localResponseNormalizationBackprop = op(
  'localResponseNormalizationBackprop',
  (x: Tensor, y: Tensor, dy: Tensor, depthRadius = 5, bias = 1, alpha = 1, beta = 0.5): Tensor => {
    const norm = responseNorm(asTensor(x, 'x'), depthRadius, bias, alpha);
    const direct = mul(dy, pow(norm, -beta));
    return sub(direct, mul(mul(x, 2 * alpha * beta), sumNeighbours(div(mul(dy, y), norm), depthRadius)));
  },
);

type PlanarGeometry = [strides: PerAxis, pad: Padding, dilations?: PerAxis, dimRoundingMode?: RoundingMode];

const planar = ([strides, pad, dilations, dimRoundingMode]: PlanarGeometry) =>
  windowOptions(2, {strides, pad, dilations, dimRoundingMode});

export const depthwiseConv2dNativeBackpropInput = op(
  'depthwiseConv2dNativeBackpropInput',
  (xShape: readonly number[], dy: Tensor, filter: Tensor, ...rest: PlanarGeometry): Tensor =>
    rust.depthwise_input_gradient(
      asTensor(dy, 'dy'),
      asTensor(filter, 'filter'),
      intArray(xShape, 'xShape'),
      planar(rest),
    ),
);

export const depthwiseConv2dNativeBackpropFilter = op(
  'depthwiseConv2dNativeBackpropFilter',
  (x: Tensor, dy: Tensor, filterShape: readonly number[], ...rest: PlanarGeometry): Tensor =>
    rust.depthwise_filter_gradient(
      asTensor(x, 'x'),
      asTensor(dy, 'dy'),
      intArray(filterShape, 'filterShape'),
      planar(rest),
    ),
);

type PoolGeometry = [filterSize: PerAxis, strides: PerAxis, pad: Padding, dimRoundingMode?: RoundingMode];

/* @__NO_SIDE_EFFECTS__ */
function maxGradient(name: string, axes: number) {
  return op(name, (dy: Tensor, x: Tensor, ...[filterSize, strides, pad, dimRoundingMode]: PoolGeometry): Tensor => {
    const window = poolWindow(axes, filterSize, {strides, pad, dimRoundingMode});
    return rust.max_pool_gradient(asTensor(dy, 'dy'), asTensor(x, 'x'), ...window);
  });
}

/* @__NO_SIDE_EFFECTS__ */
function meanGradient(name: string, axes: number) {
  return op(name, (dy: Tensor, x: Tensor, ...[filterSize, strides, pad, dimRoundingMode]: PoolGeometry): Tensor => {
    const window = poolWindow(axes, filterSize, {strides, pad, dimRoundingMode});
    // tfjs's specs give the padding a share of the gradient where it is a list, which TensorFlow does not have.
    return rust.mean_pool_gradient(asTensor(dy, 'dy'), asTensor(x, 'x').shape, ...window, Array.isArray(pad));
  });
}

/** Unlike tfjs's, these do not take the pooled result. */
export const maxPoolGrad = maxGradient('maxPoolGrad', 2);
export const maxPool3dGrad = maxGradient('maxPool3dGrad', 3);
export const avgPoolGrad = meanGradient('avgPoolGrad', 2);
export const avgPool3dGrad = meanGradient('avgPool3dGrad', 3);

/* @__NO_SIDE_EFFECTS__ */
function dilationGradient(name: string, ofFilter: boolean) {
  return op(name, (x: Tensor, filter: Tensor, dy: Tensor, ...rest: PlanarGeometry): Tensor =>
    rust.dilation_gradient(asTensor(x, 'x'), asTensor(filter, 'filter'), asTensor(dy, 'dy'), planar(rest), ofFilter),
  );
}

export const dilation2dBackpropInput = dilationGradient('dilation2dBackpropInput', false);
export const dilation2dBackpropFilter = dilationGradient('dilation2dBackpropFilter', true);
