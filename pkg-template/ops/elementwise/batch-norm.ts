import {float} from '../../core/arguments.js';
import {asTensor, floatsAmong, optionalTensor} from '../../core/convert.js';
import {op} from '../../core/op.js';
import type {Rank} from '../../core/rank.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';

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
    return rust.normalise_batch(
      asTensor(x, 'x', plain),
      asTensor(mean, 'mean', plain),
      asTensor(variance, 'variance', plain),
      optionalTensor(offset, 'offset', plain),
      optionalTensor(scale, 'scale', plain),
      float(varianceEpsilon ?? 0.001, 'varianceEpsilon'),
    );
  },
);
