import {handle, operand} from '../../core/convert.js';
import {op} from '../../core/op.js';
import {adopt} from '../../core/results.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as wasm from '../../generated/wasm.js';

/**
 * `a` where `condition` is true and `b` elsewhere. All three broadcast.
 * @example
 * tf.where([[true], [false]], [1, 2, 3], 0).print();
 */
export const where = op('where', <T extends Tensor>(condition: TensorInput, a: TensorInput<T>, b: TensorInput<T>): T =>
  adopt(wasm.select(handle(condition, 'condition', 'bool'), operand(a, 'a', b).handle, operand(b, 'b', a).handle)),
);
