// The arguments that the ops of this family share.
import {asTensor, floatsAmong} from '../../core/convert.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {
  isChannelsFirst,
  perAxis,
  windowOptions,
  type Padding,
  type RoundingMode,
  type WindowArguments,
} from '../../core/window.js';
import * as rust from '../../generated/exports.js';
import type {Fusion} from '../dense/epilogue.js';

/** @internal The first four parameters of a fused convolution's export. */
export function convArguments(options: ConvOptions): [Tensor, Tensor, readonly number[], boolean] {
  const {x, filter, strides, pad, dataFormat, dilations, dimRoundingMode} = options;
  const channelsFirst = isChannelsFirst(dataFormat ?? 'NHWC', 2);
  const window = windowOptions(2, {strides, pad, dilations, dimRoundingMode, channelsFirst});
  const plain = floatsAmong(x, filter, options.bias);
  return [asTensor(x, 'x', plain), asTensor(filter, 'filter', plain), window, channelsFirst];
}

export type Pair = number | readonly [number, number];

export interface ConvOptions<T extends Tensor = Tensor> extends Fusion {
  x: TensorInput<T>;
  filter: TensorInput;
  strides: number | readonly [number, number];
  pad: Padding;
  dataFormat?: 'NHWC' | 'NCHW';
  dilations?: number | readonly [number, number];
  dimRoundingMode?: RoundingMode;
}

/** @internal `convArguments`, but for any padding on the channels of an NHWC input, which tfjs's specs expect to be ignored. */
export function depthwiseArguments(options: ConvOptions): ReturnType<typeof convArguments> {
  const {pad, dataFormat} = options;
  const padsChannels = Array.isArray(pad) && pad.length === 4 && dataFormat !== 'NCHW' && (pad[3]?.[0] || pad[3]?.[1]);
  return convArguments(padsChannels ? {...options, pad: [...pad.slice(0, 3), [0, 0]]} : options);
}

/** In the order of the `pool_windows` export. */
export const POOLINGS = ['max', 'avg', 'sum'] as const;

/** @internal The filter and window parameters of a pooling export. */
export function poolWindow(axes: number, filterSize: unknown, window: WindowArguments): [number[], readonly number[]] {
  return [perAxis(filterSize, axes, 'filterSize'), windowOptions(axes, window)];
}

/** @internal */
export function poolOver<T extends Tensor>(
  axes: number,
  kind: (typeof POOLINGS)[number],
  x: TensorInput<T>,
  filterSize: unknown,
  window: WindowArguments,
): T {
  return rust.pool_windows(POOLINGS.indexOf(kind), asTensor(x, 'x'), ...poolWindow(axes, filterSize, window));
}
