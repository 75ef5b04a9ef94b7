// Ops that add a bias and apply an activation before they store their result.
import {operand, partnerAmong} from '../core/convert.js';
import {op} from '../core/op.js';
import {adopt} from '../core/results.js';
import type {Tensor, TensorInput} from '../core/tensor.js';
import * as wasm from '../generated/wasm.js';
import {fusedConv2d} from '../internal/conv.js';
import {fusionArguments, type ConvOptions, type Fusion} from '../internal/fusion.js';
import {depthwiseArguments} from '../internal/windows.js';

export type {Activation} from '../internal/fusion.js';

interface MatMulOptions extends Fusion {
  a: TensorInput;
  b: TensorInput;
  transposeA?: boolean;
  transposeB?: boolean;
}

/**
 * `activation(matMul(a, b) + bias)`.
 * @example
 * tf.fused.matMul({a: [[1, 2]], b: [[1, -2], [3, -4]], bias: [1, 1], activation: 'relu'}).print();
 */
export const matMul = op('fused.matMul', (options: MatMulOptions): Tensor => {
  const fusion = fusionArguments(options);
  const {a, b, transposeA, transposeB} = options;
  const partner = partnerAmong([a, b, options.bias]);
  const [left, right] = [operand(a, 'a', partner), operand(b, 'b', partner)];
  return adopt(wasm.fused_mat_mul(left.handle, right.handle, !!transposeA, !!transposeB, ...fusion));
});

/** `activation(conv2d(x, filter) + bias)`. A vector of biases or slopes has one for each channel, in either format. */
export const conv2d = op('fused.conv2d', <T extends Tensor>(options: ConvOptions<T>): T => fusedConv2d(options) as T);

/** `activation(depthwiseConv2d(x, filter) + bias)`, with the same options as `conv2d`. */
export const depthwiseConv2d = op('fused.depthwiseConv2d', <T extends Tensor>(options: ConvOptions<T>): T => {
  const fusion = fusionArguments(options);
  return adopt(wasm.fused_depthwise(...depthwiseArguments(options), ...fusion));
});
