// Kernels that pick, place, count or search by index.
import type * as tfjs from '@tensorflow/tfjs-core';
import * as groups from '../../ops/groups.js';
import * as rearrange from '../../ops/rearrange.js';
import * as scatter from '../../ops/scatter.js';
import {searchSorted} from '../../ops/search.js';
import {inOrder, type Kernels} from '../kernel.js';

export const indexing: Kernels = {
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

  GatherNd: ({params, indices}) => scatter.gatherND(params, indices),
  ScatterNd: ({indices, updates}, {shape}: tfjs.ScatterNdAttrs) => scatter.scatterND(indices, updates, shape),
  TensorScatterUpdate: ({tensor, indices, updates}) => scatter.tensorScatterUpdate(tensor, indices, updates),
  SparseToDense: ({sparseIndices, sparseValues, defaultValue}, {outputShape}: tfjs.SparseToDenseAttrs) =>
    scatter.sparseToDense(sparseIndices, sparseValues, outputShape, defaultValue),

  OneHot: ({indices}, {depth, onValue, offValue, dtype}: tfjs.OneHotAttrs) =>
    groups.oneHot(indices, depth, onValue, offValue, dtype),
  Unique: ({x}, {axis}: tfjs.UniqueAttrs) => inOrder(groups.unique(x, axis), 'values', 'indices'),
  UnsortedSegmentSum: ({x, segmentIds}, {numSegments}: tfjs.UnsortedSegmentSumAttrs) =>
    groups.unsortedSegmentSum(x, segmentIds, numSegments),
  Bincount: ({x, weights}, {size}: tfjs.BincountAttrs) => groups.bincount(x, weights, size),
  DenseBincount: ({x, weights}, {size, binaryOutput}: tfjs.DenseBincountAttrs) =>
    groups.denseBincount(x, weights, size, binaryOutput),
  SearchSorted: ({sortedSequence, values}, {side}: tfjs.SearchSortedAttrs) =>
    searchSorted(sortedSequence, values, side),
};
