import {count, word} from '../../core/arguments.js';
import {asTensor, operand, wholeOperand} from '../../core/convert.js';
import {op} from '../../core/op.js';
import type {Tensor, Tensor2D, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {equal, logicalAnd} from '../elementwise/comparison.js';
import {classIds, HASH_SEED, promised, tensorLike} from './arguments.js';
import {booleanMask} from './masks.js';
import {comparable} from './string-entries.js';

function insertionPoints(sortedSequence: TensorInput, values: TensorInput, side: string): Tensor {
  const [sorted, wanted] = comparable(
    operand(sortedSequence, 'sortedSequence', values, true),
    operand(values, 'values', sortedSequence, true),
  );
  return rust.search_sorted(sorted, wanted, word(side, 'side'));
}

/**
 * The index at which each of `values` would go in its row of `sortedSequence`: before any equal elements for 'left', after
 * them for 'right'. One sorted vector serves values of any shape. NaN sorts last.
 * @example
 * tf.searchSorted([1, 3, 3, 7], [3, 4], 'right').print();
 */
export const searchSorted = op(
  'searchSorted',
  (sortedSequence: TensorInput, values: TensorInput, side: 'left' | 'right' = 'left'): Tensor =>
    insertionPoints(sortedSequence, values, side),
);

/** `searchSorted` on the 'left' side. */
export const lowerBound = op('lowerBound', (sortedSequence: TensorInput, values: TensorInput): Tensor =>
  insertionPoints(sortedSequence, values, 'left'),
);

/** `searchSorted` on the 'right' side. */
export const upperBound = op('upperBound', (sortedSequence: TensorInput, values: TensorInput): Tensor =>
  insertionPoints(sortedSequence, values, 'right'),
);

/** The coordinates of the true elements of `condition`, one to a row. */
export const whereAsync = promised(
  op('whereAsync', (condition: TensorInput): Tensor2D => rust.true_points(asTensor(condition, 'condition', 'bool'))),
);

/** Like `booleanMask`, as a promise. */
export const booleanMaskAsync = promised(op('booleanMaskAsync', booleanMask));

/** The elements of the vector `x` that equal none of `y`, in their order, and their indices. */
export const setdiff1dAsync = promised(
  op('setdiff1dAsync', (x: TensorInput, y: TensorInput): [Tensor, Tensor] => {
    const input = wholeOperand(x, 'x', y);
    return rust.set_difference(input, tensorLike(input, y, 'y'), HASH_SEED) as [Tensor, Tensor];
  }),
);

/** Whether each target class is among the `k` greatest in its row of `predictions`. The lower class wins a tie. */
export const inTopKAsync = promised(
  op('inTopKAsync', (predictions: TensorInput, targets: TensorInput, k: number = 1): Tensor => {
    const given = asTensor(targets, 'targets');
    const ids = classIds(given, 'targets');
    const found = rust.in_top_k(asTensor(predictions, 'predictions'), ids, count(k, 'k'));
    // A fraction or NaN names no class.
    return ids === given ? found : logicalAnd(found, equal(ids, given));
  }),
);
