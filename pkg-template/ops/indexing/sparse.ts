// A sparse tensor is a matrix of indices with one point to a row, a vector of their values, and the dense shape.
import {asTensor, wholeOperand} from '../../core/convert.js';
import {op} from '../../core/op.js';
import type {ScalarLike, Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {tensorLike} from './arguments.js';

/**
 * Orders the entries by row, and gives each row that has none `defaultValue` at its start. `emptyRowIndicator` marks those
 * rows, and `reverseIndexMap` says where each entry went.
 */
export const sparseFillEmptyRows = op(
  'sparse.sparseFillEmptyRows',
  (
    indices: TensorInput,
    values: TensorInput,
    denseShape: TensorInput,
    defaultValue: Tensor | ScalarLike,
  ): {outputIndices: Tensor; outputValues: Tensor; emptyRowIndicator: Tensor; reverseIndexMap: Tensor} => {
    const entries = wholeOperand(values, 'values', defaultValue);
    const [outputIndices, outputValues, emptyRowIndicator, reverseIndexMap] = rust.sparse_fill_empty_rows(
      asTensor(indices, 'indices', 'int32'),
      entries,
      asTensor(denseShape, 'denseShape', 'int32'),
      tensorLike(entries, defaultValue, 'defaultValue'),
    );
    return {outputIndices, outputValues, emptyRowIndicator, reverseIndexMap};
  },
);

/**
 * The indices that the entries would have if the dense tensor were reshaped, and `newShape` with its -1 worked out.
 * @example
 * tf.sparse.sparseReshape([[0, 1], [1, 2]], [2, 3], [3, -1]).outputIndices.print();
 */
export const sparseReshape = op(
  'sparse.sparseReshape',
  (
    inputIndices: TensorInput,
    inputShape: TensorInput,
    newShape: TensorInput,
  ): {outputIndices: Tensor; outputShape: Tensor} => {
    const [outputIndices, outputShape] = rust.sparse_reshape(
      asTensor(inputIndices, 'inputIndices', 'int32'),
      asTensor(inputShape, 'inputShape', 'int32'),
      asTensor(newShape, 'newShape', 'int32'),
    );
    return {outputIndices, outputShape};
  },
);

/* @__NO_SIDE_EFFECTS__ */
function segmentReduction(name: string, mean: boolean) {
  return op(name, (data: TensorInput, indices: TensorInput, segmentIds: TensorInput): Tensor =>
    rust.sparse_segment(
      asTensor(data, 'data'),
      asTensor(indices, 'indices', 'int32'),
      asTensor(segmentIds, 'segmentIds', 'int32'),
      mean,
    ),
  );
}

/**
 * Adds up the rows of `data` that `indices` pick, by their `segmentIds`, which must be in rising order.
 * @example
 * tf.sparse.sparseSegmentSum([[1, 2], [3, 4], [5, 6]], [0, 2, 1], [0, 0, 1]).print();
 */
export const sparseSegmentSum = segmentReduction('sparse.sparseSegmentSum', false);

/** Like `sparseSegmentSum`, for the mean. Integers round towards zero, and a segment with no rows gives zeros. */
export const sparseSegmentMean = segmentReduction('sparse.sparseSegmentMean', true);
