import {int, oneAxis} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {expected} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {QuantizedMatrix, quantizedArguments} from '../../core/quantized-matrix.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';

/**
 * Picks slices along `axis`. The first `batchDims` axes of `x` and `indices` run together. An index out of range throws.
 * Of a `QuantizedMatrix` it picks rows, as float32.
 * @example
 * tf.gather([[1, 2], [3, 4], [5, 6]], [2, 0]).print();
 */
export const gather = op(
  'gather',
  <T extends Tensor>(
    x: TensorInput<T> | QuantizedMatrix,
    indices: TensorInput,
    axis: number = 0,
    batchDims: number = 0,
  ): T => {
    if (!(x instanceof QuantizedMatrix)) {
      return rust.gather(
        asTensor(x, 'x'),
        asTensor(indices, 'indices', 'int32'),
        oneAxis(axis),
        int(batchDims, 'batchDims'),
      );
    }
    if (![0, -2].includes(oneAxis(axis))) expected('axis', '0 for a QuantizedMatrix', axis);
    if (batchDims !== 0) expected('batchDims', '0 for a QuantizedMatrix', batchDims);
    return rust.quantized_rows(...quantizedArguments(x, 'x'), asTensor(indices, 'indices', 'int32'));
  },
);

/**
 * The elements or slices of `x` at the points in `indices`.
 * @example
 * tf.gatherND([[1, 2], [3, 4]], [[1, 0], [0, 1]]).print();
 */
export const gatherND = op('gatherND', (x: TensorInput, indices: TensorInput): Tensor =>
  rust.gather_nd(asTensor(x, 'x'), asTensor(indices, 'indices', 'int32')),
);
