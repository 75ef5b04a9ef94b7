import {float} from '../../core/arguments.js';
import {floatsAmong, handle, optionalHandle} from '../../core/convert.js';
import {op} from '../../core/op.js';
import type {Rank} from '../../core/rank.js';
import {adopt} from '../../core/results.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as wasm from '../../generated/wasm.js';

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
