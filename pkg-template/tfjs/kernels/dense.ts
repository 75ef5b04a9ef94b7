// Matrix products and convolutions. tfjs lets integers reach the transposed and 3D ones, which give floats.
import type * as tfjs from '@tensorflow/tfjs-core';
import * as gradients from '../../internal/conv.js';
import {asFloat} from '../../internal/math.js';
import * as fused from '../../namespaces/fused.js';
import {conv2d, conv3d} from '../../ops/conv.js';
import {einsum} from '../../ops/einsum.js';
import {matMul} from '../../ops/matmul.js';
import type {Kernels} from '../kernel.js';
import {roundingOf} from '../rounding.js';

export const dense: Kernels = {
  BatchMatMul: ({a, b}, {transposeA, transposeB}: tfjs.BatchMatMulAttrs) => matMul(a, b, transposeA, transposeB),
  _FusedMatMul: ({a, b, bias, preluActivationWeights}, attrs: tfjs._FusedMatMulAttrs) =>
    fused.matMul({a, b, bias, preluActivationWeights, ...attrs}),
  Einsum: (inputs, {equation}: tfjs.EinsumAttrs) => einsum(equation, ...Object.values(inputs)),

  Conv2D: ({x, filter}, {strides, pad, dataFormat, dilations, dimRoundingMode}: tfjs.Conv2DAttrs) =>
    conv2d(x, filter, strides, pad, dataFormat, dilations, dimRoundingMode),
  FusedConv2D: ({x, filter, bias, preluActivationWeights}, attrs: tfjs.FusedConv2DAttrs) =>
    fused.conv2d({x, filter, bias, preluActivationWeights, ...attrs}),
  Conv2DBackpropInput({dy, filter}, attrs: tfjs.Conv2DBackpropInputAttrs) {
    const {inputShape, strides, pad, dataFormat} = attrs;
    const rounding = roundingOf(inputShape, filter.shape.slice(0, 2), dy.shape, attrs);
    return gradients.conv2DBackpropInput(inputShape, asFloat(dy), asFloat(filter), strides, pad, dataFormat, rounding);
  },
  Conv2DBackpropFilter({x, dy}, attrs: tfjs.Conv2DBackpropFilterAttrs) {
    const {filterShape, strides, pad, dataFormat} = attrs;
    const rounding = roundingOf(x.shape, filterShape.slice(0, 2), dy.shape, attrs);
    return gradients.conv2DBackpropFilter(x, dy, filterShape, strides, pad, dataFormat, rounding);
  },

  Conv3D: ({x, filter}, {strides, pad, dataFormat, dilations}: tfjs.Conv3DAttrs) =>
    conv3d(asFloat(x), asFloat(filter), strides, pad, dataFormat, dilations),
  Conv3DBackpropInputV2: ({dy, filter}, {inputShape, strides, pad}: tfjs.Conv3DBackpropInputV2Attrs) =>
    gradients.conv3DBackpropInput(inputShape, asFloat(dy), asFloat(filter), strides, pad),
  Conv3DBackpropFilterV2: ({x, dy}, {filterShape, strides, pad}: tfjs.Conv3DBackpropFilterV2Attrs) =>
    gradients.conv3DBackpropFilter(x, dy, filterShape, strides, pad),
};
