import {oneAxis} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';

/**
 * Turns each row of float `logits` into probabilities. As in tfjs, `dim` must be the last axis.
 * @example
 * tf.softmax([[1, 2, 3], [0, 0, -Infinity]]).print();
 */
export const softmax = op('softmax', <T extends Tensor>(logits: TensorInput<T>, dim: number = -1): T =>
  rust.softmax(asTensor(logits, 'logits', 'float32'), oneAxis(dim, 'dim'), false),
);

/** `log(softmax(logits))`, which stays finite where the probability is too small for a float. */
export const logSoftmax = op('logSoftmax', <T extends Tensor>(logits: TensorInput<T>, axis: number = -1): T =>
  rust.softmax(asTensor(logits, 'logits'), oneAxis(axis), true),
);
