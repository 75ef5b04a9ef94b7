import {oneAxis} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {expected} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {QuantizedMatrix, quantizedArguments} from '../../core/quantized-matrix.js';
import type {Tensor2D, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';

/**
 * `matrix` in int8, a quarter of its float32 size, with a scale for each index along `axis`. For `matMul` that must be the axis
 * that gives the result's columns: 1, or 0 with `transposeB`. Each value moves by at most 1/254 of the largest that shares its scale.
 * @example
 * const weights = tf.quantize([[1, -2], [3, 4]], 1);
 * tf.matMul([[1, 1]], weights).print();
 */
export const quantize = op('quantize', (matrix: TensorInput, axis: number): QuantizedMatrix => {
  const input = asTensor(matrix, 'matrix');
  const panels = rust.quantize(input, oneAxis(axis));
  return new QuantizedMatrix(input.shape, (oneAxis(axis) + 2) % 2, panels);
});

/** The float32 values that `q` stands for. */
export const dequantize = op('dequantize', (q: QuantizedMatrix): Tensor2D => {
  if (!(q instanceof QuantizedMatrix)) expected('q', 'a QuantizedMatrix', q);
  return rust.quantized_rows(...quantizedArguments(q, 'q'), undefined);
});
