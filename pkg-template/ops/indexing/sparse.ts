// A sparse tensor is a matrix of indices with one point to a row, a vector of their values, and the dense shape.
import {handle, wholeOperand} from '../../core/convert.js';
import {op} from '../../core/op.js';
import {adopt, adoptAll} from '../../core/results.js';
import type {ScalarLike, Tensor, TensorInput} from '../../core/tensor.js';
import * as wasm from '../../generated/wasm.js';
import {handleLike} from './arguments.js';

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
    const [outputIndices, outputValues, emptyRowIndicator, reverseIndexMap] = adoptAll(
      wasm.sparse_fill_empty_rows(
        handle(indices, 'indices', 'int32'),
        entries.handle,
        handle(denseShape, 'denseShape', 'int32'),
        handleLike(entries, defaultValue, 'defaultValue'),
      ),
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
    const [outputIndices, outputShape] = adoptAll(
      wasm.sparse_reshape(
        handle(inputIndices, 'inputIndices', 'int32'),
        handle(inputShape, 'inputShape', 'int32'),
        handle(newShape, 'newShape', 'int32'),
      ),
    );
    return {outputIndices, outputShape};
  },
);

/* @__NO_SIDE_EFFECTS__ */
function segmentReduction(name: string, mean: boolean) {
  return op(name, (data: TensorInput, indices: TensorInput, segmentIds: TensorInput): Tensor =>
    adopt(
      wasm.sparse_segment(
        handle(data, 'data'),
        handle(indices, 'indices', 'int32'),
        handle(segmentIds, 'segmentIds', 'int32'),
        mean,
      ),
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
