// A ragged tensor is flat values and one or more vectors of splits: row `i` runs from `splits[i]` to `splits[i + 1]`.
import {count} from '../../core/arguments.js';
import {asTensor, partnerAmong, wholeOperand} from '../../core/convert.js';
import {expected} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {tensorLike} from './arguments.js';

const PARTITION_TYPES = ['FIRST_DIM_SIZE', 'VALUE_ROWIDS', 'ROW_SPLITS'];

function indexTensors(values: unknown, name: string): Tensor[] {
  if (!Array.isArray(values)) expected(name, 'a list of tensors', values);
  return Array.from(values, (value, i) => asTensor(value, `${name}[${i}]`, 'int32'));
}

function partitionCodes(types: unknown): number[] {
  const refuseTypes = () => expected('rowPartitionTypes', `a list of ${PARTITION_TYPES.join(', ')}`, types);
  const code = (type: string) => (PARTITION_TYPES.includes(type) ? PARTITION_TYPES.indexOf(type) : refuseTypes());
  return Array.isArray(types) ? Array.from(types as string[], code) : refuseTypes();
}

/**
 * Picks rows of a ragged tensor. `outputRaggedRank` is the number of splits in the result: those given, plus the rank of
 * `indices`, less one.
 * @example
 * tf.raggedGather([[0, 2, 3]], [1, 2, 3], [1, 0], 1).outputDenseValues.print();
 */
export const raggedGather = op(
  'raggedGather',
  (
    paramsNestedSplits: readonly TensorInput[],
    paramsDenseValues: TensorInput,
    indices: TensorInput,
    outputRaggedRank: number,
  ): {outputNestedSplits: Tensor[]; outputDenseValues: Tensor} => {
    const results = rust.ragged_gather(
      indexTensors(paramsNestedSplits, 'paramsNestedSplits'),
      asTensor(paramsDenseValues, 'paramsDenseValues'),
      asTensor(indices, 'indices', 'int32'),
      count(outputRaggedRank, 'outputRaggedRank'),
    );
    return {outputNestedSplits: results.slice(0, -1), outputDenseValues: results.at(-1)!};
  },
);

/** A ragged tensor whose row `i` counts from `starts[i]` to before `limits[i]` by `deltas[i]`. A scalar serves every row. */
export const raggedRange = op(
  'raggedRange',
  (starts: TensorInput, limits: TensorInput, deltas: TensorInput): {rtNestedSplits: Tensor; rtDenseValues: Tensor} => {
    const first = wholeOperand(starts, 'starts', partnerAmong([limits, deltas]));
    const [rtNestedSplits, rtDenseValues] = rust.ragged_range(
      first,
      tensorLike(first, limits, 'limits'),
      tensorLike(first, deltas, 'deltas'),
    );
    return {rtNestedSplits, rtDenseValues};
  },
);

/**
 * Cuts the rows of a ragged tensor to `shape`, or pads them with `defaultValue`. A size of -1 is that of the longest row.
 * Each partition is 'ROW_SPLITS' or 'VALUE_ROWIDS' (the row of each item); the latter need a 'FIRST_DIM_SIZE' in front.
 * @example
 * tf.raggedTensorToTensor([-1, -1], [1, 2, 3], 0, [[0, 2, 3]], ['ROW_SPLITS']).print();
 */
export const raggedTensorToTensor = op(
  'raggedTensorToTensor',
  (
    shape: TensorInput,
    values: TensorInput,
    defaultValue: TensorInput,
    rowPartitionTensors: readonly TensorInput[],
    rowPartitionTypes: readonly string[],
  ): Tensor => {
    const flat = wholeOperand(values, 'values', defaultValue);
    return rust.ragged_to_dense(
      asTensor(shape, 'shape', 'int32'),
      flat,
      tensorLike(flat, defaultValue, 'defaultValue'),
      indexTensors(rowPartitionTensors, 'rowPartitionTensors'),
      partitionCodes(rowPartitionTypes),
    );
  },
);
