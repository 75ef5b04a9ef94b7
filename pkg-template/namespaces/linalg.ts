import {int} from '../core/arguments.js';
import {asTensor} from '../core/convert.js';
import {refuse} from '../core/errors.js';
import {op} from '../core/op.js';
import {adopt} from '../core/results.js';
import {Tensor, type TensorInput} from '../core/tensor.js';
import * as wasm from '../generated/wasm.js';

/** As in tfjs, a count in a tensor may exceed the matrix, while a plain number may not. */
function diagonals(value: unknown, name: string, most: number): number {
  if (!(value instanceof Tensor)) return int(value, name);
  if (value.dtype !== 'int32' || value.size !== 1)
    refuse(`${name} must be one int32, got ${value.dtype} [${value.shape}]`);
  return Math.min(asTensor(value, name).dataSync()[0], most);
}

/**
 * Zeroes each matrix in `a` outside a band of `numLower` diagonals below the main one and `numUpper` above it.
 * A negative count keeps that whole triangle.
 * @example
 * tf.linalg.bandPart(tf.ones([4, 4]), 1, 0).print();
 */
export const bandPart = op(
  'linalg.bandPart',
  (a: TensorInput, numLower: number | Tensor, numUpper: number | Tensor): Tensor => {
    const input = asTensor(a, 'a');
    const [rows = 0, columns = 0] = input.shape.slice(-2);
    return adopt(
      wasm.band_part(input.handle, diagonals(numLower, 'numLower', rows), diagonals(numUpper, 'numUpper', columns)),
    );
  },
);
