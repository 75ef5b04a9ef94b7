// tfjs lets integers reach the transposed and 3D convolutions, which give floats.
import type * as tfjs from '@tensorflow/tfjs-core';
import * as fused from '../../namespaces/fused.js';
import {asFloat} from '../../ops/elementwise/cast.js';
import {conv2d, conv3d} from '../../ops/windows/conv.js';
import {depthwiseConv2d} from '../../ops/windows/depthwise.js';
import * as gradients from '../../ops/windows/gradients.js';
import * as ops from '../../ops/windows/pooling.js';
import {localResponseNormalization} from '../../ops/windows/response-norm.js';
import {inOrder, type Kernel, type Kernels} from '../kernel.js';
import {roundingOf} from '../rounding.js';

const pool =
  (apply: typeof ops.maxPool): Kernel =>
  ({x}, {filterSize, strides, pad, dimRoundingMode}: tfjs.MaxPoolAttrs) =>
    apply(x, filterSize, strides, pad, dimRoundingMode);

const pool3d =
  (apply: typeof ops.maxPool3d): Kernel =>
  ({x}, {filterSize, strides, pad, dimRoundingMode, dataFormat}: tfjs.MaxPool3DAttrs) =>
    apply(x, filterSize, strides, pad, dimRoundingMode, dataFormat as 'NDHWC');

const poolGradient =
  (apply: typeof gradients.maxPoolGrad): Kernel =>
  ({dy, input}, attrs: tfjs.MaxPoolGradAttrs) => {
    const {filterSize, strides, pad} = attrs;
    return apply(dy, input, filterSize, strides, pad, roundingOf(input.shape, filterSize, dy.shape, attrs));
  };

const dilationGradient =
  (apply: typeof gradients.dilation2dBackpropInput): Kernel =>
  ({x, filter, dy}, {strides, pad, dilations}: tfjs.Dilation2DAttrs) =>
    apply(x, filter, dy, strides, pad, dilations);

export const windows: Kernels = {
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

  DepthwiseConv2dNative: (
    {x, filter},
    {strides, pad, dataFormat, dilations, dimRoundingMode}: tfjs.DepthwiseConv2dNativeAttrs,
  ) => depthwiseConv2d(x, filter, strides, pad, dataFormat, dilations, dimRoundingMode),
  FusedDepthwiseConv2D: ({x, filter, bias, preluActivationWeights}, attrs: tfjs.FusedDepthwiseConv2DAttrs) =>
    fused.depthwiseConv2d({x, filter, bias, preluActivationWeights, ...attrs}),
  DepthwiseConv2dNativeBackpropInput({dy, filter}, attrs: tfjs.DepthwiseConv2dNativeBackpropInputAttrs) {
    const {inputShape, strides, pad, dilations, dimRoundingMode} = attrs;
    return gradients.depthwiseConv2dNativeBackpropInput(
      inputShape,
      dy,
      filter,
      strides,
      pad,
      dilations,
      dimRoundingMode,
    );
  },
  DepthwiseConv2dNativeBackpropFilter({x, dy}, attrs: tfjs.DepthwiseConv2dNativeBackpropFilterAttrs) {
    const {filterShape, strides, pad, dilations, dimRoundingMode} = attrs;
    return gradients.depthwiseConv2dNativeBackpropFilter(x, dy, filterShape, strides, pad, dilations, dimRoundingMode);
  },

  MaxPool: pool(ops.maxPool),
  AvgPool: pool(ops.avgPool),
  MaxPool3D: pool3d(ops.maxPool3d),
  AvgPool3D: pool3d(ops.avgPool3d),
  MaxPoolGrad: poolGradient(gradients.maxPoolGrad),
  AvgPoolGrad: poolGradient(gradients.avgPoolGrad),
  MaxPool3DGrad: poolGradient(gradients.maxPool3dGrad),
  AvgPool3DGrad: poolGradient(gradients.avgPool3dGrad),
  MaxPoolWithArgmax: ({x}, {filterSize, strides, pad, includeBatchInIndex}: tfjs.MaxPoolWithArgmaxAttrs) =>
    inOrder(ops.maxPoolWithArgmax(x, filterSize, strides, pad, includeBatchInIndex), 'result', 'indexes'),

  Dilation2D: ({x, filter}, {strides, pad, dilations}: tfjs.Dilation2DAttrs) =>
    ops.dilation2d(x, filter, strides, pad, dilations),
  Dilation2DBackpropInput: dilationGradient(gradients.dilation2dBackpropInput),
  Dilation2DBackpropFilter: dilationGradient(gradients.dilation2dBackpropFilter),

  LRN: ({x}, {depthRadius, bias, alpha, beta}: tfjs.LRNAttrs) =>
    localResponseNormalization(x, depthRadius, bias, alpha, beta),
  LRNGrad: ({x, y, dy}, {depthRadius, bias, alpha, beta}: tfjs.LRNGradAttrs) =>
    gradients.localResponseNormalizationBackprop(x, y, dy, depthRadius, bias, alpha, beta),
};
