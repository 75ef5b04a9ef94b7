import {float, optionsOf} from '../../core/arguments.js';
import {asTensor, floatsAmong, optionalTensor} from '../../core/convert.js';
import {firstDtype} from '../../core/infer.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {intTensor} from '../layout/arguments.js';

export interface AttentionOptions {
  /** Multiplies the scores; 1 / sqrt(width) unless given. */
  scale?: number;
  /** The last query sees every key that counts, and each query before it one fewer. */
  causal?: boolean;
  /** Broadcasts to the scores, `[..., heads, queries, keys]`. A bool is true where a query attends, and a float is added. */
  mask?: TensorInput;
  /** How many keys count, as a number or an int32 scalar. The rest are never read. */
  length?: number | Tensor;
}

/**
 * `softmax(q kᵀ * scale + mask) v`, in memory that is linear in the tokens. Shapes are `[..., heads, tokens, width]`, where `k` and
 * `v` may have a divisor of `q`'s heads, and earlier axes broadcast. A query that sees no key gives zeros.
 * @example
 * const x = tf.tensor([[[1, 0], [0, 1]]]);
 * tf.attention(x, x, x, {causal: true}).print();
 */
export const attention = op(
  'attention',
  <T extends Tensor>(q: TensorInput<T>, k: TensorInput, v: TensorInput, options: AttentionOptions = {}): T => {
    const {scale, causal, mask, length} = optionsOf(options, 'scale', 'causal', 'mask', 'length');
    const plain = floatsAmong(q, k, v);
    const queries = asTensor(q, 'q', plain);
    return rust.attention(
      queries,
      asTensor(k, 'k', plain),
      asTensor(v, 'v', plain),
      optionalTensor(mask, 'mask', firstDtype(mask) === 'bool' ? 'bool' : plain),
      length == null ? undefined : intTensor(length, 'length'),
      float(scale ?? 1 / Math.sqrt(queries.shape.at(-1) || 1), 'scale'),
      !!causal,
      false,
      [],
      [],
      [],
      [],
    );
  },
);
