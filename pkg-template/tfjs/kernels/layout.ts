// Kernels that make tensors or move their elements.
import type * as tfjs from '@tensorflow/tfjs-core';
import {fill, linspace, range} from '../../ops/create.js';
import {diag} from '../../ops/grids.js';
import * as ops from '../../ops/layout.js';
import {broadcastArgs, concat, stack} from '../../ops/lists.js';
import {mirrorPad, pad} from '../../ops/pad.js';
import type {Kernels} from '../kernel.js';

export const layout: Kernels = {
  Fill: (_, {shape, value, dtype}: tfjs.FillAttrs) => fill(shape, value, dtype),
  LinSpace: (_, {start, stop, num}: tfjs.LinSpaceAttrs) => linspace(start, stop, num),
  Range: (_, {start, stop, step, dtype}: tfjs.RangeAttrs) => range(start, stop, step, dtype),
  Diag: ({x}) => diag(x),
  OnesLike: ({x}) => ops.onesLike(x),
  ZerosLike: ({x}) => ops.zerosLike(x),

  Reshape: ({x}, {shape}: tfjs.ReshapeAttrs) => ops.reshape(x, shape),
  ExpandDims: ({input}, {dim}: tfjs.ExpandDimsAttrs) => ops.expandDims(input, dim),
  Cast: ({x}, {dtype}: tfjs.CastAttrs) => ops.cast(x, dtype),

  BroadcastArgs: ({s0, s1}) => broadcastArgs(s0, s1),
  Tile: ({x}, {reps}: tfjs.TileAttrs) => ops.tile(x, reps),
  Transpose: ({x}, {perm}: tfjs.TransposeAttrs) => ops.transpose(x, perm),
  Reverse: ({x}, {dims}: tfjs.ReverseAttrs) => ops.reverse(x, dims),
  Slice: ({x}, {begin, size}: tfjs.SliceAttrs) => ops.slice(x, begin, size),
  GatherV2: ({x, indices}, {axis, batchDims}: tfjs.GatherV2Attrs) => ops.gather(x, indices, axis, batchDims),
  PadV2: ({x}, {paddings, constantValue}: tfjs.PadV2Attrs) => pad(x, paddings, constantValue),
  MirrorPad: ({x}, {paddings, mode}: tfjs.MirrorPadAttrs) => mirrorPad(x, paddings, mode),

  Concat: (inputs, {axis}: tfjs.ConcatAttrs) => concat(Object.values(inputs), axis),
  Pack: (inputs, {axis}: tfjs.PackAttrs) => stack(Object.values(inputs), axis),
  SplitV: ({x}, {numOrSizeSplits, axis}: tfjs.SplitVAttrs) => ops.split(x, numOrSizeSplits, axis),
  Unpack: ({value}, {axis}: tfjs.UnpackAttrs) => ops.unstack(value, axis),
};
