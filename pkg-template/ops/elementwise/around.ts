import {int} from '../../core/arguments.js';
import {isComplex, isIntegral} from '../../core/dtype.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {numericTensor} from '../reduce/arguments.js';
import {div, mul} from './arithmetic.js';
import {cast} from './cast.js';
import {partwise} from './complex-math.js';
import {round} from './math.js';

/**
 * Rounds to `decimals` places, or for a negative number to tens, hundreds and so on. Halves go to the even neighbour, and the
 * dtype stays.
 * @example
 * tf.around([0.25, 1.234], 1).print(); // → [0.2, 1.2]
 */
export const around = op('around', <T extends Tensor>(x: TensorInput<T>, decimals: number = 0): T => {
  const input = numericTensor(x, 'x') as T;
  if (isComplex(input.dtype)) return partwise(input, (part) => around(part, decimals));
  // Unlike `10 ** n`, this is the nearest double in every engine.
  const scale = Number(`1e${Math.abs(int(decimals, 'decimals'))}`);
  if (decimals >= 0) return isIntegral(input.dtype) ? input : div(round(mul(input, scale)), scale);
  const floats = isIntegral(input.dtype) ? cast(input, 'float64') : input;
  return cast(mul<T>(round(div(floats, scale)), scale), input.dtype);
});
