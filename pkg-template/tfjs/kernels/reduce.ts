import type * as tfjs from '@tensorflow/tfjs-core';
import type {Axes} from '../../core/axes.js';
import type {Tensor} from '../../core/tensor.js';
import {fill} from '../../ops/create/values.js';
import * as ops from '../../ops/reduce/reductions.js';
import {logSoftmax, softmax} from '../../ops/reduce/softmax.js';
import {inOrder, type Kernel, type Kernels} from '../kernel.js';

const reduction =
  (apply: typeof ops.sum): Kernel =>
  ({x}, {axis, keepDims}: tfjs.SumAttrs) =>
    apply(x, axis, keepDims);

/** NumPy refuses the extreme of nothing. TensorFlow's graphs, as for an image with no detections, rely on getting the worst value. */
function extreme(kind: 'min' | 'max', x: Tensor, axis: Axes, keepDims: boolean): Tensor {
  if (x.size > 0) return (kind === 'max' ? ops.max : ops.min)(x, axis, keepDims);
  const [lowest, highest] =
    x.dtype === 'int32' ? [-(2 ** 31), 2 ** 31 - 1] : x.dtype === 'bool' ? [0, 1] : [-Infinity, Infinity];
  return fill(ops.sum(x, axis, keepDims).shape, kind === 'max' ? lowest : highest, x.dtype);
}

export const reduce: Kernels = {
  Sum: reduction(ops.sum),
  Prod: reduction(ops.prod),
  Mean: reduction(ops.mean),
  All: reduction(ops.all),
  Any: reduction(ops.any),
  Min: ({x}, {axis, keepDims}: tfjs.MinAttrs) => extreme('min', x, axis, keepDims),
  Max: ({x}, {reductionIndices, keepDims}: tfjs.MaxAttrs) => extreme('max', x, reductionIndices, keepDims),
  ArgMax: ({x}, {axis}: tfjs.ArgMaxAttrs) => ops.argMax(x, axis),
  ArgMin: ({x}, {axis}: tfjs.ArgMinAttrs) => ops.argMin(x, axis),
  Cumsum: ({x}, {axis, exclusive, reverse}: tfjs.CumsumAttrs) => ops.cumsum(x, axis, exclusive, reverse),
  Cumprod: ({x}, {axis, exclusive, reverse}: tfjs.CumprodAttrs) => ops.cumprod(x, axis, exclusive, reverse),
  TopK: ({x}, {k, sorted}: tfjs.TopKAttrs) => inOrder(ops.topk(x, k, sorted), 'values', 'indices'),
  Softmax: ({logits}, {dim}: tfjs.SoftmaxAttrs) => softmax(logits, dim),
  LogSoftmax: ({logits}, {axis}: tfjs.LogSoftmaxAttrs) => logSoftmax(logits, axis),
};
