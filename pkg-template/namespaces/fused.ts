// Ops that add a bias and apply an activation before they store their result.
import {handle, operand} from '../core/convert.js';
import {op} from '../core/op.js';
import {adopt} from '../core/results.js';
import type {Tensor, TensorInput} from '../core/tensor.js';
import {isChannelsFirst, windowOptions, type Padding, type RoundingMode} from '../core/window.js';
import * as wasm from '../generated/wasm.js';
import {fusionArguments, type Fusion} from '../internal/fusion.js';

export type {Activation} from '../internal/fusion.js';

interface MatMulOptions extends Fusion {
  a: TensorInput;
  b: TensorInput;
  transposeA?: boolean;
  transposeB?: boolean;
}

interface ConvOptions extends Fusion {
  x: TensorInput;
  filter: TensorInput;
  strides: number | readonly [number, number];
  pad: Padding;
  dataFormat?: 'NHWC' | 'NCHW';
  dilations?: number | readonly [number, number];
  dimRoundingMode?: RoundingMode;
}

/**
 * `activation(matMul(a, b) + bias)`.
 * @example
 * tf.fused.matMul({a: [[1, 2]], b: [[1, -2], [3, -4]], bias: [1, 1], activation: 'relu'}).print();
 */
export const matMul = op('fused.matMul', (options: MatMulOptions): Tensor => {
  const fusion = fusionArguments(options);
  const {a, b, transposeA, transposeB} = options;
  const [left, right] = [operand(a, 'a', b), operand(b, 'b', a)];
  return adopt(wasm.fused_mat_mul(left.handle, right.handle, !!transposeA, !!transposeB, ...fusion));
});

/** `activation(conv2d(x, filter) + bias)`. A vector of biases or slopes has one for each channel, in either format. */
export const conv2d = op('fused.conv2d', (options: ConvOptions): Tensor => {
  const fusion = fusionArguments(options);
  const {x, filter, strides, pad, dataFormat = 'NHWC', dilations, dimRoundingMode} = options;
  const channelsFirst = isChannelsFirst(dataFormat, 2);
  const window = windowOptions(2, {strides, pad, dilations, dimRoundingMode, channelsFirst});
  const [input, weights] = [handle(x, 'x', 'float32'), handle(filter, 'filter', 'float32')];
  return adopt(wasm.fused_conv2d(input, weights, window, channelsFirst, ...fusion));
});
