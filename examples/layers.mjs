// The layers that both models are made of, read from a safetensors file. This file also runs in a browser.
import * as tf from 'tilewise';
import {loadSafetensors} from 'tilewise/safetensors';

/** Reads one tensor at a time, so that with `int8` the float weights are never all in memory together. */
export function layersIn(bytes, {int8 = false, prefix = ''}) {
  const tensor = (name) => loadSafetensors(bytes, {names: [prefix + name]})[prefix + name];
  /** `axis` is the one that indexes the outputs. */
  const matrix = (name, axis) => tf.tidy(() => (int8 ? tf.quantize(tensor(name), axis) : tensor(name)));
  return {
    tensor,
    matrix,
    linear(name, axis) {
      const [b, bias] = [matrix(`${name}.weight`, axis), tensor(`${name}.bias`)];
      return (a) => tf.fused.matMul({a, b, bias, transposeB: axis === 0});
    },
    layerNorm(name, epsilon) {
      const [gain, bias] = [tensor(`${name}.weight`), tensor(`${name}.bias`)];
      return (x) => tf.layerNorm(x, gain, bias, epsilon);
    },
  };
}

/** From `[tokens, width]` to `[heads, tokens, width / heads]`. */
export const splitHeads = (x, heads) => x.reshape([x.shape[0], heads, -1]).transpose([1, 0, 2]);

/** Takes operands that are split into heads, and joins those of the result. `mask` is added to the scores. */
export function attention(queries, keys, values, mask) {
  const [, tokens, depth] = queries.shape;
  const scores = tf.matMul(queries.mul(depth ** -0.5), keys, false, true);
  const mixed = tf.softmax(mask ? scores.add(mask) : scores).matMul(values);
  return mixed.transpose([1, 0, 2]).reshape([tokens, -1]);
}
