// Ops that read or write at points: the last axis of `indices` holds coordinates on a tensor's leading axes. A point that
// lies outside the tensor throws.
import {intArray} from '../../core/arguments.js';
import {asTensor, wholeOperand} from '../../core/convert.js';
import {op} from '../../core/op.js';
import type {Rank} from '../../core/rank.js';
import type {ScalarLike, Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {HASH_SEED, tensorLike} from './arguments.js';

/**
 * Zeros of `shape`, with `updates` added at the points in `indices`. A vector of indices names rows.
 * @example
 * tf.scatterND([[0, 1], [1, 0]], [5, 7], [2, 2]).print();
 */
export const scatterND = op(
  'scatterND',
  <R extends Rank>(indices: TensorInput, updates: TensorInput, shape: readonly number[]): Tensor<R> =>
    rust.scatter_nd(
      asTensor(indices, 'indices', 'int32'),
      asTensor(updates, 'updates'),
      intArray(shape, 'shape'),
      HASH_SEED,
    ),
);

/**
 * A copy of `tensor` with `updates` at the points in `indices`. Of several at one point, the last stays.
 * @example
 * tf.tensorScatterUpdate([1, 2, 3], [[1]], [9]).print(); // → [1, 9, 3]
 */
export const tensorScatterUpdate = op(
  'tensorScatterUpdate',
  <R extends Rank>(tensor: TensorInput<Tensor<R>>, indices: TensorInput, updates: TensorInput): Tensor<R> => {
    const input = wholeOperand(tensor, 'tensor', updates);
    return rust.tensor_scatter_update(
      input,
      asTensor(indices, 'indices', 'int32'),
      tensorLike(input, updates, 'updates'),
    );
  },
);

/** A tensor of `defaultValue` with `sparseValues`, one for all or one each, at the points in `sparseIndices`. */
export const sparseToDense = op(
  'sparseToDense',
  <R extends Rank>(
    sparseIndices: TensorInput,
    sparseValues: TensorInput,
    outputShape: readonly number[],
    defaultValue: Tensor | ScalarLike = 0,
  ): Tensor<R> => {
    const values = wholeOperand(sparseValues, 'sparseValues', defaultValue);
    return rust.sparse_to_dense(
      asTensor(sparseIndices, 'sparseIndices', 'int32'),
      values,
      intArray(outputShape, 'outputShape'),
      tensorLike(values, defaultValue, 'defaultValue'),
    );
  },
);
