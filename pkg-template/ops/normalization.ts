import {float} from '../core/arguments.js';
import {asTensor, floatsAmong, handle, optionalHandle} from '../core/convert.js';
import {op} from '../core/op.js';
import type {Rank} from '../core/rank.js';
import {adopt} from '../core/results.js';
import type {Tensor, TensorInput} from '../core/tensor.js';
import * as wasm from '../generated/wasm.js';
import {responseNorm} from '../internal/windows.js';
import {mul} from './arithmetic.js';
import {pow} from './math.js';

/**
 * `(x - mean) / sqrt(variance + varianceEpsilon) * scale + offset`, where the statistics broadcast to `x`.
 * @example
 * tf.batchNorm([[1, 20], [3, 40]], [2, 30], [1, 100]).print();
 */
export const batchNorm = op(
  'batchNorm',
  <R extends Rank>(
    x: TensorInput<Tensor<R>>,
    mean: TensorInput,
    variance: TensorInput,
    offset?: TensorInput,
    scale?: TensorInput,
    varianceEpsilon?: number,
  ): Tensor<R> => {
    const plain = floatsAmong(x, mean, variance, offset, scale);
    return adopt(
      wasm.normalise_batch(
        handle(x, 'x', plain),
        handle(mean, 'mean', plain),
        handle(variance, 'variance', plain),
        optionalHandle(offset, 'offset', plain),
        optionalHandle(scale, 'scale', plain),
        float(varianceEpsilon ?? 0.001, 'varianceEpsilon'),
      ),
    );
  },
);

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
