import {int, oneAxis, optionsOf} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {expected} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {QuantizedMatrix, quantizedArguments} from '../../core/quantized-matrix.js';
import type {Tensor2D, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';

export interface QuantizeOptions {
  /** 8 unless given. */
  bits?: 4 | 8;
  /** With four bits, how many values share a scale: 16, 32, 64, 128 or 256; 32 unless given. */
  blockSize?: number;
}

/**
 * `matrix` in int8, a quarter of its float32 size, with a scale for each index along `axis`. For `matMul` that must be the axis
 * that gives the result's columns: 1, or 0 with `transposeB`. Each value moves by at most 1/254 of the largest that shares its scale.
 * With `bits: 4`, each block of values has a scale, and a value moves by about 1/15 of the largest in its block at most.
 * @example
 * const weights = tf.quantize([[1, -2], [3, 4]], 1);
 * tf.matMul([[1, 1]], weights).print();
 */
export const quantize = op(
  'quantize',
  (matrix: TensorInput, axis: number, options: QuantizeOptions = {}): QuantizedMatrix => {
    const input = asTensor(matrix, 'matrix');
    const given = optionsOf(options, 'bits', 'blockSize');
    const bits = int(given.bits ?? 8, 'bits');
    if (bits === 8 && given.blockSize != null) expected('blockSize', 'left out unless bits is 4', given.blockSize);
    const format = [oneAxis(axis), bits, bits === 8 ? 0 : int(given.blockSize ?? 32, 'blockSize'), 0] as const;
    return new QuantizedMatrix(input.shape, format, rust.quantize(input, format, undefined, undefined));
  },
);

/** The float32 values that `q` stands for. */
export const dequantize = op('dequantize', (q: QuantizedMatrix): Tensor2D => {
  if (!(q instanceof QuantizedMatrix)) expected('q', 'a QuantizedMatrix', q);
  return rust.quantized_rows(...quantizedArguments(q, 'q'), undefined);
});
