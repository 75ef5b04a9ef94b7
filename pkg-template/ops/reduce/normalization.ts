// The normalisations of transformers, along the last axis.
import {float} from '../../core/arguments.js';
import {asTensor, floatsAmong, optionalTensor} from '../../core/convert.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';

function normalise<T extends Tensor>(x: unknown, gain: unknown, bias: unknown, epsilon: unknown, centred: boolean): T {
  const plain = floatsAmong(x, gain, bias);
  return rust.normalise_rows(
    asTensor(x, 'x', plain),
    optionalTensor(gain, 'gain', plain),
    optionalTensor(bias, 'bias', plain),
    float(epsilon, 'epsilon'),
    centred,
  );
}

/**
 * `(x - mean) / sqrt(variance + epsilon) * gain + bias`, with the statistics of each row along the last axis.
 * @example
 * tf.layerNorm([[1, 2, 3], [0, 10, 50]], [1, 1, 2], [0, 0, 1]).print();
 */
export const layerNorm = op(
  'layerNorm',
  <T extends Tensor>(
    x: TensorInput<T>,
    gain?: TensorInput | null,
    bias?: TensorInput | null,
    epsilon: number = 1e-5,
  ): T => normalise(x, gain, bias, epsilon, true),
);

/**
 * `x / sqrt(mean(x ** 2) + epsilon) * gain`, with the mean of each row along the last axis.
 * @example
 * tf.rmsNorm([[3, 4], [0, 10]], [1, 2]).print();
 */
export const rmsNorm = op(
  'rmsNorm',
  <T extends Tensor>(x: TensorInput<T>, gain?: TensorInput | null, epsilon: number = 1e-6): T =>
    normalise(x, gain, null, epsilon, false),
);
