// Kernels that pick, place, count or search by index.
import type * as tfjs from '@tensorflow/tfjs-core';
import type {Tensor} from '../../core/tensor.js';
import {gather, gatherND} from '../../ops/indexing/gather.js';
import * as groups from '../../ops/indexing/groups.js';
import * as ragged from '../../ops/indexing/ragged.js';
import * as scatter from '../../ops/indexing/scatter.js';
import {searchSorted} from '../../ops/indexing/search.js';
import * as sparse from '../../ops/indexing/sparse.js';
import * as string from '../../ops/indexing/string.js';
import {unique} from '../../ops/indexing/unique.js';
import {inOrder, type Kernels} from '../kernel.js';

/** Only the ragged kernels have an input that is itself a list. */
const asList = (input: unknown) => input as Tensor[];

export const indexing: Kernels = {
  GatherV2: ({x, indices}, {axis, batchDims}: tfjs.GatherV2Attrs) => gather(x, indices, axis, batchDims),
  GatherNd: ({params, indices}) => gatherND(params, indices),
  ScatterNd: ({indices, updates}, {shape}: tfjs.ScatterNdAttrs) => scatter.scatterND(indices, updates, shape),
  TensorScatterUpdate: ({tensor, indices, updates}) => scatter.tensorScatterUpdate(tensor, indices, updates),
  SparseToDense: ({sparseIndices, sparseValues, defaultValue}, {outputShape}: tfjs.SparseToDenseAttrs) =>
    scatter.sparseToDense(sparseIndices, sparseValues, outputShape, defaultValue),

  OneHot: ({indices}, {depth, onValue, offValue, dtype}: tfjs.OneHotAttrs) =>
    groups.oneHot(indices, depth, onValue, offValue, dtype),
  Unique: ({x}, {axis}: tfjs.UniqueAttrs) => inOrder(unique(x, axis), 'values', 'indices'),
  UnsortedSegmentSum: ({x, segmentIds}, {numSegments}: tfjs.UnsortedSegmentSumAttrs) =>
    groups.unsortedSegmentSum(x, segmentIds, numSegments),
  Bincount: ({x, weights}, {size}: tfjs.BincountAttrs) => groups.bincount(x, weights, size),
  DenseBincount: ({x, weights}, {size, binaryOutput}: tfjs.DenseBincountAttrs) =>
    groups.denseBincount(x, weights, size, binaryOutput),
  SearchSorted: ({sortedSequence, values}, {side}: tfjs.SearchSortedAttrs) =>
    searchSorted(sortedSequence, values, side),

  SparseFillEmptyRows: ({indices, values, denseShape, defaultValue}) =>
    inOrder(
      sparse.sparseFillEmptyRows(indices, values, denseShape, defaultValue),
      'outputIndices',
      'outputValues',
      'emptyRowIndicator',
      'reverseIndexMap',
    ),
  SparseReshape: ({inputIndices, inputShape, newShape}) =>
    inOrder(sparse.sparseReshape(inputIndices, inputShape, newShape), 'outputIndices', 'outputShape'),
  SparseSegmentMean: ({data, indices, segmentIds}) => sparse.sparseSegmentMean(data, indices, segmentIds),
  SparseSegmentSum: ({data, indices, segmentIds}) => sparse.sparseSegmentSum(data, indices, segmentIds),

  RaggedGather({paramsNestedSplits, paramsDenseValues, indices}, {outputRaggedRank}: tfjs.RaggedGatherAttrs) {
    const result = ragged.raggedGather(asList(paramsNestedSplits), paramsDenseValues, indices, outputRaggedRank);
    return [...result.outputNestedSplits, result.outputDenseValues];
  },
  RaggedRange: ({starts, limits, deltas}) =>
    inOrder(ragged.raggedRange(starts, limits, deltas), 'rtNestedSplits', 'rtDenseValues'),
  RaggedTensorToTensor: (
    {shape, values, defaultValue, rowPartitionTensors},
    {rowPartitionTypes}: tfjs.RaggedTensorToTensorAttrs,
  ) => ragged.raggedTensorToTensor(shape, values, defaultValue, asList(rowPartitionTensors), rowPartitionTypes),

  StaticRegexReplace: ({x}, {pattern, rewrite, replaceGlobal}: tfjs.StaticRegexReplaceAttrs) =>
    string.staticRegexReplace(x, pattern, rewrite, replaceGlobal),
  StringNGrams({data, dataSplits}, attrs: tfjs.StringNGramsAttrs) {
    const {separator, nGramWidths, leftPad, rightPad, padWidth, preserveShortSequences: keepShort} = attrs;
    const result = string.stringNGrams(
      data,
      dataSplits,
      separator,
      nGramWidths,
      leftPad,
      rightPad,
      padWidth,
      keepShort,
    );
    return inOrder(result, 'nGrams', 'nGramsSplits');
  },
  StringSplit: ({input, delimiter}, {skipEmpty}: tfjs.StringSplitAttrs) =>
    inOrder(string.stringSplit(input, delimiter, skipEmpty), 'indices', 'values', 'shape'),
  StringToHashBucketFast: ({input}, {numBuckets}: tfjs.StringToHashBucketFastAttrs) =>
    string.stringToHashBucketFast(input, numBuckets),
};
