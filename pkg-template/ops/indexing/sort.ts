import {asTensor} from '../../core/convert.js';
import {isInteger} from '../../core/dtype.js';
import {refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {checkSize} from '../../core/upload.js';
import * as rust from '../../generated/exports.js';
import {resolveAxis, swapWithLast} from '../layout/axes.js';
import {broadcastShapes} from '../layout/join.js';
import {broadcastTo} from '../layout/shape.js';
import {ordinals} from './string-entries.js';

const pickFromRows = (rows: Tensor, indices: Tensor): Tensor => rust.take(rows, indices, -1, rows.rank - 1);

/* @__NO_SIDE_EFFECTS__ */
function sorting(name: string, givesIndices: boolean) {
  return op(name, <T extends Tensor>(x: TensorInput<T>, axis: number = -1, descending: boolean = false): T => {
    const input = asTensor(x, 'x');
    const along = resolveAxis(input, axis);
    checkSize(input.shape, 'int32');
    const rows = swapWithLast(input, along);
    const keys = ordinals(rows);
    const [sorted, indices] = rust.sort_rows(keys, !descending);
    return swapWithLast(givesIndices ? indices : keys === rows ? sorted : pickFromRows(rows, indices), along) as T;
  });
}

/**
 * The elements in order along `axis`. NaN counts as the largest.
 * @example
 * tf.sort([3, 1, 2]).print();
 */
export const sort = sorting('sort', false);

/**
 * The int32 indices that `sort` would take the elements from. Equal elements keep their order, also when `descending`.
 * @example
 * tf.argsort([30, 10, 20]).print(); // → [1, 2, 0]
 */
export const argsort = sorting('argsort', true);

/**
 * For each of `indices`, the element of `x` that is at that index along `axis` and at the same place on the other axes, which
 * broadcast. A negative index counts from the end, and one out of range throws.
 * @example
 * tf.takeAlongAxis([[10, 30], [60, 40]], [[1], [0]], 1).print();
 */
export const takeAlongAxis = op(
  'takeAlongAxis',
  <T extends Tensor>(x: TensorInput<T>, indices: TensorInput, axis: number = -1): T => {
    const input = asTensor(x, 'x');
    const picks = asTensor(indices, 'indices', 'int32');
    if (picks.rank !== input.rank || !isInteger(picks.dtype)) {
      refuse(`indices must be integers with the rank of x [${input.shape}], got ${picks.dtype} [${picks.shape}]`);
    }
    const along = resolveAxis(input, axis);
    const [rows, wanted] = [input, picks].map((each) => swapWithLast(each, along));
    const batch = broadcastShapes(rows.shape.slice(0, -1), wanted.shape.slice(0, -1));
    const stretched = (each: Tensor) => broadcastTo(each, [...batch, each.shape[each.rank - 1]]);
    return swapWithLast(pickFromRows(stretched(rows), stretched(wanted)), along) as T;
  },
);
