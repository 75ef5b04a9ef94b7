import {count, float} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {add, mul} from '../elementwise/arithmetic.js';
import {pow, square} from '../elementwise/math.js';
import {reshape, transpose} from '../layout/shape.js';
import {poolOver} from './arguments.js';

/** Up to this many channels are summed as whole planes, as within a pixel most windows would be cut short by its ends. */
const FEW_CHANNELS = 64;

/** For each channel, the sum of those within `radius` of it. */
export function sumNeighbours(x: Tensor, radius: number): Tensor {
  if (x.size === 0) return x;
  const channels = x.shape[x.rank - 1];
  const size = [1, 2 * Math.min(radius, channels - 1) + 1];
  const sums = (rows: Tensor) => poolOver(2, 'sum', rows, size, {strides: 1, pad: 'same'});
  if (channels > FEW_CHANNELS) return reshape(sums(reshape(x, [-1, channels, 1])), x.shape);
  const planes = transpose(reshape(x, [1, -1, channels]), [0, 2, 1]);
  return reshape(transpose(sums(planes), [0, 2, 1]), x.shape);
}

/** @internal What local response normalisation raises to the power `-beta`. */
export function responseNorm(x: Tensor, depthRadius: number, bias: number, alpha: number): Tensor {
  if (x.rank !== 3 && x.rank !== 4) refuse(`x must have rank 3 or 4, got shape [${x.shape}]`);
  if (x.dtype !== 'float32' && x.dtype !== 'float64') refuse(`x must have a float dtype, got ${x.dtype}`);
  const energy = sumNeighbours(square(x), count(depthRadius, 'depthRadius'));
  return add(mul(energy, float(alpha, 'alpha')), float(bias, 'bias'));
}

/** Divides each value by `(bias + alpha * s) ** beta`, where `s` sums the squares of the channels within `depthRadius`. */
export const localResponseNormalization = op(
  'localResponseNormalization',
  <T extends Tensor>(
    x: TensorInput<T>,
    depthRadius: number = 5,
    bias: number = 1,
    alpha: number = 1,
    beta: number = 0.5,
  ): T => {
    const input = asTensor(x, 'x');
    return mul(input, pow(responseNorm(input, depthRadius, bias, alpha), -float(beta, 'beta')));
  },
);
