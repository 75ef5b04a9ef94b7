import type * as tfjs from '@tensorflow/tfjs-core';
import * as ops from '../../ops/reductions.js';
import {inOrder, type Kernel, type Kernels} from '../kernel.js';

const reduction =
  (reduce: typeof ops.sum): Kernel =>
  ({x}, {axis, keepDims}: tfjs.SumAttrs) =>
    reduce(x, axis, keepDims);

export const reductions: Kernels = {
  Sum: reduction(ops.sum),
  Prod: reduction(ops.prod),
  Mean: reduction(ops.mean),
  Min: reduction(ops.min),
  All: reduction(ops.all),
  Any: reduction(ops.any),
  Max: ({x}, {reductionIndices, keepDims}: tfjs.MaxAttrs) => ops.max(x, reductionIndices, keepDims),
  ArgMax: ({x}, {axis}: tfjs.ArgMaxAttrs) => ops.argMax(x, axis),
  ArgMin: ({x}, {axis}: tfjs.ArgMinAttrs) => ops.argMin(x, axis),
  Cumsum: ({x}, {axis, exclusive, reverse}: tfjs.CumsumAttrs) => ops.cumsum(x, axis, exclusive, reverse),
  Cumprod: ({x}, {axis, exclusive, reverse}: tfjs.CumprodAttrs) => ops.cumprod(x, axis, exclusive, reverse),
  TopK: ({x}, {k, sorted}: tfjs.TopKAttrs) => inOrder(ops.topk(x, k, sorted), 'values', 'indices'),
};
