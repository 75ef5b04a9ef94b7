// What the pooling ops share, and the gradients of windowed ops, which only the tfjs backend calls.
import {count, float, ints, list} from '../core/arguments.js';
import {asTensor, handle} from '../core/convert.js';
import {refuse} from '../core/errors.js';
import {op} from '../core/op.js';
import {adopt} from '../core/results.js';
import type {Tensor, TensorInput} from '../core/tensor.js';
import {perAxis, windowOptions, type Padding, type RoundingMode, type WindowArguments} from '../core/window.js';
import * as wasm from '../generated/wasm.js';
import {add, div, mul, sub} from '../ops/arithmetic.js';
import {reshape} from '../ops/layout.js';
import {pow, square} from '../ops/math.js';
import {convArguments} from './conv.js';
import type {ConvOptions} from './fusion.js';

type Lengths = number | readonly number[];

/** @internal `convArguments`, but for any padding on the channels of an NHWC input, which tfjs's specs expect to be ignored. */
export function depthwiseArguments(options: ConvOptions): ReturnType<typeof convArguments> {
  const {pad, dataFormat} = options;
  const padsChannels = Array.isArray(pad) && pad.length === 4 && dataFormat !== 'NCHW' && (pad[3]?.[0] || pad[3]?.[1]);
  return convArguments(padsChannels ? {...options, pad: [...pad.slice(0, 3), [0, 0]]} : options);
}

/** In the order of the `pool_windows` export. */
const POOLINGS = ['max', 'avg', 'sum'] as const;

/** @internal The filter and window parameters of a pooling export. */
export function poolWindow(axes: number, filterSize: unknown, window: WindowArguments): [number, number] {
  return [list(perAxis(filterSize, axes, 'filterSize')), windowOptions(axes, window)];
}

/** @internal */
export function poolOver<T extends Tensor>(
  axes: number,
  kind: (typeof POOLINGS)[number],
  x: TensorInput<T>,
  filterSize: unknown,
  window: WindowArguments,
): T {
  return adopt(wasm.pool_windows(POOLINGS.indexOf(kind), handle(x, 'x'), ...poolWindow(axes, filterSize, window)));
}

/** For each channel, the sum of those within `radius` of it. */
function sumNeighbours(x: Tensor, radius: number): Tensor {
  if (x.size === 0) return x;
  const channels = x.shape[x.rank - 1];
  const size = [1, 2 * Math.min(radius, channels - 1) + 1];
  return reshape(poolOver(2, 'sum', reshape(x, [-1, channels, 1]), size, {strides: 1, pad: 'same'}), x.shape);
}

/** @internal What local response normalisation raises to the power `-beta`. */
export function responseNorm(x: Tensor, depthRadius: number, bias: number, alpha: number): Tensor {
  if (x.rank !== 3 && x.rank !== 4) refuse(`x must have rank 3 or 4, got shape [${x.shape}]`);
  if (x.dtype !== 'float32' && x.dtype !== 'float64') refuse(`x must have a float dtype, got ${x.dtype}`);
  const energy = sumNeighbours(square(x), count(depthRadius, 'depthRadius'));
  return add(mul(energy, float(alpha, 'alpha')), float(bias, 'bias'));
}

export const localResponseNormalizationBackprop = op(
  'localResponseNormalizationBackprop',
  (x: Tensor, y: Tensor, dy: Tensor, depthRadius = 5, bias = 1, alpha = 1, beta = 0.5): Tensor => {
    const norm = responseNorm(asTensor(x, 'x'), depthRadius, bias, alpha);
    const direct = mul(dy, pow(norm, -beta));
    return sub(direct, mul(mul(x, 2 * alpha * beta), sumNeighbours(div(mul(dy, y), norm), depthRadius)));
  },
);

type PlanarGeometry = [strides: Lengths, pad: Padding, dilations?: Lengths, dimRoundingMode?: RoundingMode];

const planar = ([strides, pad, dilations, dimRoundingMode]: PlanarGeometry) =>
  windowOptions(2, {strides, pad, dilations, dimRoundingMode});

export const depthwiseConv2dNativeBackpropInput = op(
  'depthwiseConv2dNativeBackpropInput',
  (xShape: readonly number[], dy: Tensor, filter: Tensor, ...rest: PlanarGeometry): Tensor =>
    adopt(
      wasm.depthwise_input_gradient(handle(dy, 'dy'), handle(filter, 'filter'), ints(xShape, 'xShape'), planar(rest)),
    ),
);

export const depthwiseConv2dNativeBackpropFilter = op(
  'depthwiseConv2dNativeBackpropFilter',
  (x: Tensor, dy: Tensor, filterShape: readonly number[], ...rest: PlanarGeometry): Tensor =>
    adopt(
      wasm.depthwise_filter_gradient(handle(x, 'x'), handle(dy, 'dy'), ints(filterShape, 'filterShape'), planar(rest)),
    ),
);

type PoolGeometry = [filterSize: Lengths, strides: Lengths, pad: Padding, dimRoundingMode?: RoundingMode];

/* @__NO_SIDE_EFFECTS__ */
function maxGradient(name: string, axes: number) {
  return op(name, (dy: Tensor, x: Tensor, ...[filterSize, strides, pad, dimRoundingMode]: PoolGeometry): Tensor => {
    const window = poolWindow(axes, filterSize, {strides, pad, dimRoundingMode});
    return adopt(wasm.max_pool_gradient(handle(dy, 'dy'), handle(x, 'x'), ...window));
  });
}

/* @__NO_SIDE_EFFECTS__ */
function meanGradient(name: string, axes: number) {
  return op(name, (dy: Tensor, x: Tensor, ...[filterSize, strides, pad, dimRoundingMode]: PoolGeometry): Tensor => {
    const window = poolWindow(axes, filterSize, {strides, pad, dimRoundingMode});
    // tfjs's specs give the padding a share of the gradient where it is a list, which TensorFlow does not have.
    return adopt(wasm.mean_pool_gradient(handle(dy, 'dy'), handle(x, 'x'), ...window, Array.isArray(pad)));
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
    adopt(wasm.dilation_gradient(handle(x, 'x'), handle(filter, 'filter'), handle(dy, 'dy'), planar(rest), ofFilter)),
  );
}

export const dilation2dBackpropInput = dilationGradient('dilation2dBackpropInput', false);
export const dilation2dBackpropFilter = dilationGradient('dilation2dBackpropFilter', true);

/* @__NO_SIDE_EFFECTS__ */
function resizeGradient(name: string, nearest: boolean) {
  return op(name, (dy: Tensor, images: Tensor, alignCorners?: boolean, halfPixelCenters?: boolean): Tensor =>
    adopt(
      wasm.resize_gradient(handle(dy, 'dy'), handle(images, 'images'), nearest, !!alignCorners, !!halfPixelCenters),
    ),
  );
}

export const resizeBilinearGrad = resizeGradient('resizeBilinearGrad', false);
export const resizeNearestNeighborGrad = resizeGradient('resizeNearestNeighborGrad', true);
