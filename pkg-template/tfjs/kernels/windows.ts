// Depthwise convolution, pooling, dilation and normalisation.
import type * as tfjs from '@tensorflow/tfjs-core';
import * as internal from '../../internal/windows.js';
import * as fused from '../../namespaces/fused.js';
import {batchNorm, localResponseNormalization} from '../../ops/normalization.js';
import * as ops from '../../ops/windows.js';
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
  (apply: typeof internal.maxPoolGrad): Kernel =>
  ({dy, input}, attrs: tfjs.MaxPoolGradAttrs) => {
    const {filterSize, strides, pad} = attrs;
    return apply(dy, input, filterSize, strides, pad, roundingOf(input.shape, filterSize, dy.shape, attrs));
  };

const dilationGradient =
  (apply: typeof internal.dilation2dBackpropInput): Kernel =>
  ({x, filter, dy}, {strides, pad, dilations}: tfjs.Dilation2DAttrs) =>
    apply(x, filter, dy, strides, pad, dilations);

export const windows: Kernels = {
  DepthwiseConv2dNative: (
    {x, filter},
    {strides, pad, dataFormat, dilations, dimRoundingMode}: tfjs.DepthwiseConv2dNativeAttrs,
  ) => ops.depthwiseConv2d(x, filter, strides, pad, dataFormat, dilations, dimRoundingMode),
  FusedDepthwiseConv2D: ({x, filter, bias, preluActivationWeights}, attrs: tfjs.FusedDepthwiseConv2DAttrs) =>
    fused.depthwiseConv2d({x, filter, bias, preluActivationWeights, ...attrs}),
  DepthwiseConv2dNativeBackpropInput({dy, filter}, attrs: tfjs.DepthwiseConv2dNativeBackpropInputAttrs) {
    const {inputShape, strides, pad, dilations, dimRoundingMode} = attrs;
    return internal.depthwiseConv2dNativeBackpropInput(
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
    return internal.depthwiseConv2dNativeBackpropFilter(x, dy, filterShape, strides, pad, dilations, dimRoundingMode);
  },

  MaxPool: pool(ops.maxPool),
  AvgPool: pool(ops.avgPool),
  MaxPool3D: pool3d(ops.maxPool3d),
  AvgPool3D: pool3d(ops.avgPool3d),
  MaxPoolGrad: poolGradient(internal.maxPoolGrad),
  AvgPoolGrad: poolGradient(internal.avgPoolGrad),
  MaxPool3DGrad: poolGradient(internal.maxPool3dGrad),
  AvgPool3DGrad: poolGradient(internal.avgPool3dGrad),
  MaxPoolWithArgmax: ({x}, {filterSize, strides, pad, includeBatchInIndex}: tfjs.MaxPoolWithArgmaxAttrs) =>
    inOrder(ops.maxPoolWithArgmax(x, filterSize, strides, pad, includeBatchInIndex), 'result', 'indexes'),

  Dilation2D: ({x, filter}, {strides, pad, dilations}: tfjs.Dilation2DAttrs) =>
    ops.dilation2d(x, filter, strides, pad, dilations),
  Dilation2DBackpropInput: dilationGradient(internal.dilation2dBackpropInput),
  Dilation2DBackpropFilter: dilationGradient(internal.dilation2dBackpropFilter),

  FusedBatchNorm: ({x, mean, variance, offset, scale}, {varianceEpsilon}: tfjs.FusedBatchNormAttrs) =>
    batchNorm(x, mean, variance, offset, scale, varianceEpsilon),
  LRN: ({x}, {depthRadius, bias, alpha, beta}: tfjs.LRNAttrs) =>
    localResponseNormalization(x, depthRadius, bias, alpha, beta),
  LRNGrad: ({x, y, dy}, {depthRadius, bias, alpha, beta}: tfjs.LRNGradAttrs) =>
    internal.localResponseNormalizationBackprop(x, y, dy, depthRadius, bias, alpha, beta),
};
