// The layers that both models are made of, read from an opened safetensors file. This file also runs in a browser.
import * as tf from 'tilewise';

/** The ways to keep a matrix, as options of `quantize`. */
export const WEIGHTS = {float32: undefined, int8: {bits: 8}, int4: {bits: 4}};

export function layersIn(file) {
  const owned = [];
  function own(value) {
    owned.push(value);
    return value;
  }
  const vector = async (name) => own(await file.load(name));
  /** One whose rows give the outputs. Each is quantized as it is read, so the float weights are never all in memory. */
  async function matrix(name, weights) {
    const floats = await file.load(`${name}.weight`);
    if (!WEIGHTS[weights]) return own(floats);
    const quantized = tf.quantize(floats, 0, WEIGHTS[weights]);
    floats.dispose();
    return own(quantized);
  }
  const biasOf = (name) => file.entries[`${name}.bias`] && vector(`${name}.bias`);
  return {
    matrix,
    zeroVariable: (shape) => own(tf.tidy(() => tf.variable(tf.zeros(shape), false))),
    dispose: () => tf.dispose(owned),
    async linear(name, weights) {
      const [b, bias] = [await matrix(name, weights), await biasOf(name)];
      return (a, activation) => tf.fused.matMul({a, b, bias, activation, transposeB: true});
    },
    async layerNorm(name, epsilon) {
      const [gain, bias] = [await vector(`${name}.weight`), await biasOf(name)];
      return (x) => tf.layerNorm(x, gain, bias, epsilon);
    },
    async rmsNorm(name, epsilon) {
      const gain = await vector(`${name}.weight`);
      return (x) => tf.rmsNorm(x, gain, epsilon);
    },
  };
}

/** The results of an asynchronous `make` for each item, one after another. */
export async function inTurn(items, make) {
  const results = [];
  for (const item of items) results.push(await make(item));
  return results;
}

/** From `[batch, tokens, width]` to `[batch, heads, tokens, width / heads]`. */
export const splitHeads = (x, heads) => x.reshape([x.shape[0], x.shape[1], heads, -1]).transpose([0, 2, 1, 3]);

/** The reverse. */
export const joinHeads = (x) => x.transpose([0, 2, 1, 3]).reshape([x.shape[0], x.shape[2], -1]);
