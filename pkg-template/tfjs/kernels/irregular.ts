// Sparse, ragged and string kernels.
import type * as tfjs from '@tensorflow/tfjs-core';
import type {Tensor} from '../../core/tensor.js';
import * as sparse from '../../namespaces/sparse.js';
import * as string from '../../namespaces/string.js';
import * as ragged from '../../ops/ragged.js';
import {inOrder, type Kernels} from '../kernel.js';

/** Only the ragged kernels have an input that is itself a list. */
const asList = (input: unknown) => input as Tensor[];

export const irregular: Kernels = {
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
