import {asTensor, operand} from '../../core/convert.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';

/**
 * `a` where `condition` is true and `b` elsewhere. All three broadcast.
 * @example
 * tf.where([[true], [false]], [1, 2, 3], 0).print();
 */
export const where = op('where', <T extends Tensor>(condition: TensorInput, a: TensorInput<T>, b: TensorInput<T>): T =>
  rust.select(asTensor(condition, 'condition', 'bool'), operand(a, 'a', b), operand(b, 'b', a)),
);
