import type * as tfjs from '@tensorflow/tfjs-core';
import {broadcastArgs, concat, stack} from '../../ops/layout/join.js';
import {mirrorPad, pad} from '../../ops/layout/pad.js';
import * as rearrange from '../../ops/layout/rearrange.js';
import * as ops from '../../ops/layout/shape.js';
import type {Kernels} from '../kernel.js';

export const layout: Kernels = {
  Reshape: ({x}, {shape}: tfjs.ReshapeAttrs) => ops.reshape(x, shape),
  ExpandDims: ({input}, {dim}: tfjs.ExpandDimsAttrs) => ops.expandDims(input, dim),

  BroadcastArgs: ({s0, s1}) => broadcastArgs(s0, s1),
  Tile: ({x}, {reps}: tfjs.TileAttrs) => ops.tile(x, reps),
  Transpose: ({x}, {perm}: tfjs.TransposeAttrs) => ops.transpose(x, perm),
  Reverse: ({x}, {dims}: tfjs.ReverseAttrs) => ops.reverse(x, dims),
  Slice: ({x}, {begin, size}: tfjs.SliceAttrs) => ops.slice(x, begin, size),
  PadV2: ({x}, {paddings, constantValue}: tfjs.PadV2Attrs) => pad(x, paddings, constantValue),
  MirrorPad: ({x}, {paddings, mode}: tfjs.MirrorPadAttrs) => mirrorPad(x, paddings, mode),

  Concat: (inputs, {axis}: tfjs.ConcatAttrs) => concat(Object.values(inputs), axis),
  Pack: (inputs, {axis}: tfjs.PackAttrs) => stack(Object.values(inputs), axis),
  SplitV: ({x}, {numOrSizeSplits, axis}: tfjs.SplitVAttrs) => ops.split(x, numOrSizeSplits, axis),
  Unpack: ({value}, {axis}: tfjs.UnpackAttrs) => ops.unstack(value, axis),

  StridedSlice: ({x}, a: tfjs.StridedSliceAttrs) =>
    rearrange.stridedSlice(
      x,
      a.begin,
      a.end,
      a.strides,
      a.beginMask,
      a.endMask,
      a.ellipsisMask,
      a.newAxisMask,
      a.shrinkAxisMask,
    ),
  SpaceToBatchND: ({x}, {blockShape, paddings}: tfjs.SpaceToBatchNDAttrs) =>
    rearrange.spaceToBatchND(x, blockShape, paddings),
  BatchToSpaceND: ({x}, {blockShape, crops}: tfjs.BatchToSpaceNDAttrs) =>
    rearrange.batchToSpaceND(x, blockShape, crops),
  DepthToSpace: ({x}, {blockSize, dataFormat}: tfjs.DepthToSpaceAttrs) =>
    rearrange.depthToSpace(x, blockSize, dataFormat),
};
