// Matrices with a regular structure.
import {count, intArray} from '../../core/arguments.js';
import {asTensor, constant, operand} from '../../core/convert.js';
import type {DataType} from '../../core/dtype.js';
import {expected} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, Tensor2D, TensorInput} from '../../core/tensor.js';
import {checkSize} from '../../core/upload.js';
import * as rust from '../../generated/exports.js';
import {broadcastArrays} from '../layout/join.js';
import {broadcastTo, clone, reshape} from '../layout/shape.js';
import {zeros} from './values.js';

/**
 * A matrix with ones on its diagonal and zeros elsewhere, repeated over `batchShape`.
 * @example
 * tf.eye(2, 3).print();
 */
export const eye = op(
  'eye',
  (numRows: number, numColumns?: number, batchShape?: readonly number[], dtype: DataType = 'float32'): Tensor2D => {
    const [rows, columns] = [count(numRows, 'numRows'), count(numColumns ?? numRows, 'numColumns')];
    const shape = [...intArray(batchShape ?? [], 'batchShape'), rows, columns];
    const one = constant(1, 'the diagonal', dtype);
    checkSize(shape, dtype);
    return shape.includes(0) ? zeros(shape, dtype) : broadcastTo(rust.eye(rows, columns, one), shape);
  },
);

/**
 * A tensor of shape `[...x.shape, ...x.shape]` with `x` on its diagonal and zeros elsewhere.
 * @example
 * tf.diag([1, 2]).print(); // → [[1, 0], [0, 2]]
 */
export const diag = op('diag', (x: TensorInput): Tensor => rust.diag(asTensor(x, 'x')));

/**
 * The two coordinates of each point of a grid. `x` runs along the columns with 'xy' indexing, and down the rows with 'ij'.
 * @example
 * tf.meshgrid([1, 2, 3], [4, 5])[0].print();
 */
export const meshgrid = op(
  'meshgrid',
  (x?: TensorInput, y?: TensorInput, options?: {indexing?: 'xy' | 'ij'}): Tensor[] => {
    const indexing = options?.indexing ?? 'xy';
    if (indexing !== 'xy' && indexing !== 'ij') expected('indexing', "'xy' or 'ij'", indexing);
    if (x === undefined) return [];
    const first = operand(x, 'x', y);
    if (y === undefined) return [clone(first)];
    const line = (values: Tensor, isRow: boolean) => reshape(values, isRow ? [1, values.size] : [values.size, 1]);
    return broadcastArrays([line(first, indexing === 'xy'), line(operand(y, 'y', x), indexing === 'ij')]);
  },
);
