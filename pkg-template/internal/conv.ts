// What only the tfjs backend asks of a convolution: its gradients, and a fused skip connection.
import {ints} from '../core/arguments.js';
import {floatsAmong, handle, optionalHandle} from '../core/convert.js';
import {op} from '../core/op.js';
import {adopt} from '../core/results.js';
import type {Tensor} from '../core/tensor.js';
import {isChannelsFirst, windowOptions, type Padding, type RoundingMode} from '../core/window.js';
import * as wasm from '../generated/wasm.js';
import {fusionArguments, type ConvOptions} from './fusion.js';

/** @internal The first four parameters of a fused convolution's export. */
export function convArguments(options: ConvOptions): [number, number, number, boolean] {
  const {x, filter, strides, pad, dataFormat = 'NHWC', dilations, dimRoundingMode} = options;
  const channelsFirst = isChannelsFirst(dataFormat, 2);
  const window = windowOptions(2, {strides, pad, dilations, dimRoundingMode, channelsFirst});
  const plain = floatsAmong(x, filter, options.bias);
  return [handle(x, 'x', plain), handle(filter, 'filter', plain), window, channelsFirst];
}

/** `fused.conv2d`. A float32 `residual` of the result's shape, channels last, is added before the activation. */
export const fusedConv2d = op('fused.conv2d', (options: ConvOptions, residual?: Tensor): Tensor => {
  const fusion = fusionArguments(options);
  return adopt(wasm.fused_conv2d(...convArguments(options), optionalHandle(residual, 'residual'), ...fusion));
});

type Lengths = readonly number[];
type Geometry = [strides: number | Lengths, pad: Padding, dataFormat?: string, dimRoundingMode?: RoundingMode];

function geometry(axes: number, [strides, pad, dataFormat, dimRoundingMode]: Geometry) {
  const channelsFirst = dataFormat != null && isChannelsFirst(dataFormat, axes);
  return [axes, windowOptions(axes, {strides, pad, dimRoundingMode, channelsFirst}), channelsFirst] as const;
}

/* @__NO_SIDE_EFFECTS__ */
function inputGradient(axes: number) {
  return op(`conv${axes}DBackpropInput`, (xShape: Lengths, dy: Tensor, filter: Tensor, ...rest: Geometry): Tensor => {
    const shape = ints(xShape, 'xShape');
    return adopt(wasm.conv_input_gradient(handle(dy, 'dy'), handle(filter, 'filter'), shape, ...geometry(axes, rest)));
  });
}

/* @__NO_SIDE_EFFECTS__ */
function filterGradient(axes: number) {
  return op(`conv${axes}DBackpropFilter`, (x: Tensor, dy: Tensor, filterShape: Lengths, ...rest: Geometry): Tensor => {
    const shape = ints(filterShape, 'filterShape');
    return adopt(wasm.conv_filter_gradient(handle(x, 'x'), handle(dy, 'dy'), shape, ...geometry(axes, rest)));
  });
}

export const conv2DBackpropInput = inputGradient(2);
export const conv3DBackpropInput = inputGradient(3);
export const conv2DBackpropFilter = filterGradient(2);
export const conv3DBackpropFilter = filterGradient(3);
