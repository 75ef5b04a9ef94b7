import type * as tfjs from '@tensorflow/tfjs-core';
import * as ops from '../../namespaces/image.js';
import {resizeBilinearGrad, resizeNearestNeighborGrad} from '../../ops/image/gradients.js';
import {draw, type DrawOptions} from '../../ops/image/pixels.js';
import {inOrder, type Kernel, type Kernels} from '../kernel.js';

const resize =
  (apply: typeof ops.resizeBilinear): Kernel =>
  ({images}, {size, alignCorners, halfPixelCenters}: tfjs.ResizeBilinearAttrs) =>
    apply(images, size, alignCorners, halfPixelCenters);

const resizeGradient =
  (apply: typeof resizeBilinearGrad): Kernel =>
  ({dy, images}, {alignCorners, halfPixelCenters}: tfjs.ResizeBilinearGradAttrs) =>
    apply(dy, images, alignCorners, halfPixelCenters);

export const image: Kernels = {
  ResizeBilinear: resize(ops.resizeBilinear),
  ResizeNearestNeighbor: resize(ops.resizeNearestNeighbor),
  ResizeBilinearGrad: resizeGradient(resizeBilinearGrad),
  ResizeNearestNeighborGrad: resizeGradient(resizeNearestNeighborGrad),
  CropAndResize: ({image, boxes, boxInd}, {cropSize, method, extrapolationValue}: tfjs.CropAndResizeAttrs) =>
    ops.cropAndResize(image, boxes, boxInd, cropSize, method, extrapolationValue),
  FlipLeftRight: ({image}) => ops.flipLeftRight(image),
  RotateWithOffset: ({image}, {radians, fillValue, center}: tfjs.RotateWithOffsetAttrs) =>
    ops.rotateWithOffset(image, radians, fillValue, center),
  Transform: ({image, transforms}, {interpolation, fillMode, fillValue, outputShape}: tfjs.TransformAttrs) =>
    ops.transform(image, transforms, interpolation, fillMode, fillValue, outputShape),

  NonMaxSuppressionV3: (
    {boxes, scores},
    {maxOutputSize, iouThreshold, scoreThreshold}: tfjs.NonMaxSuppressionV3Attrs,
  ) => ops.nonMaxSuppression(boxes, scores, maxOutputSize, iouThreshold, scoreThreshold),
  NonMaxSuppressionV4({boxes, scores}, attrs: tfjs.NonMaxSuppressionV4Attrs) {
    const {maxOutputSize, iouThreshold, scoreThreshold, padToMaxOutputSize: pads} = attrs;
    const result = ops.nonMaxSuppressionPadded(boxes, scores, maxOutputSize, iouThreshold, scoreThreshold, pads);
    return inOrder(result, 'selectedIndices', 'validOutputs');
  },
  NonMaxSuppressionV5({boxes, scores}, attrs: tfjs.NonMaxSuppressionV5Attrs) {
    const {maxOutputSize, iouThreshold, scoreThreshold, softNmsSigma: sigma} = attrs;
    const result = ops.nonMaxSuppressionWithScore(boxes, scores, maxOutputSize, iouThreshold, scoreThreshold, sigma);
    return inOrder(result, 'selectedIndices', 'selectedScores');
  },

  Draw({image}, {canvas, options}: tfjs.DrawAttrs) {
    draw(image, canvas, options as DrawOptions);
    return [];
  },
};
