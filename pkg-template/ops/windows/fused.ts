import {op} from '../../core/op.js';
import type {Tensor} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {fusionArguments} from '../dense/epilogue.js';
import {convArguments, depthwiseArguments, type ConvOptions} from './arguments.js';

/** `activation(conv2d(x, filter) + bias)`. A vector of biases or slopes has one for each channel, in either format. */
export const conv2d = op('fused.conv2d', <T extends Tensor>(options: ConvOptions<T>): T => {
  const fusion = fusionArguments(options);
  return rust.fused_conv2d(...convArguments(options), ...fusion);
});

/** `activation(depthwiseConv2d(x, filter) + bias)`, with the same options as `conv2d`. */
export const depthwiseConv2d = op('fused.depthwiseConv2d', <T extends Tensor>(options: ConvOptions<T>): T => {
  const fusion = fusionArguments(options);
  return rust.fused_depthwise(...depthwiseArguments(options), ...fusion);
});
