// A BERT encoder that averages a text's tokens into one embedding, as all-MiniLM-L6-v2 does.
import * as tf from 'tilewise';
import {openSafetensors} from 'tilewise/safetensors';
import {inTurn, joinHeads, layersIn, splitHeads} from './layers.mjs';

/**
 * Gives a compiled function from int32 token ids of shape `[batch, tokens]`, and a bool mask that is false for padding, to an
 * embedding of length 1 for each text.
 */
export async function loadEncoder({config, shards}, {weights = 'float32'} = {}) {
  if (config.model_type !== 'bert') throw new Error(`the model must be a BERT, not a ${config.model_type}`);
  const {matrix, linear, layerNorm} = layersIn(await openSafetensors(shards));
  const {num_attention_heads: heads, layer_norm_eps: epsilon} = config;
  const words = await matrix('embeddings.word_embeddings', weights);
  const [places, types] = await inTurn(['position', 'token_type'], (name) => matrix(`embeddings.${name}_embeddings`));
  const firstNorm = await layerNorm('embeddings.LayerNorm', epsilon);

  const layers = await inTurn(Array(config.num_hidden_layers).keys(), async (i) => {
    const dense = (name) => linear(`encoder.layer.${i}.${name}`, weights);
    const norm = (name) => layerNorm(`encoder.layer.${i}.${name}.LayerNorm`, epsilon);
    const projections = await inTurn(['query', 'key', 'value'], (name) => dense(`attention.self.${name}`));
    const [mix, widen, narrow] = await inTurn(['attention.output.dense', 'intermediate.dense', 'output.dense'], dense);
    const [middleNorm, lastNorm] = await inTurn(['attention.output', 'output'], norm);
    return (x, mask) => {
      const [queries, keys, values] = projections.map((project) => splitHeads(project(x), heads));
      x = middleNorm(mix(joinHeads(tf.attention(queries, keys, values, {mask}))).add(x));
      return lastNorm(narrow(widen(x, 'gelu')).add(x));
    };
  });

  return tf.compile((ids, mask) => {
    const [batch, tokens] = ids.shape;
    // Every token is of the first type.
    let x = firstNorm(tf.gather(words, ids).add(places.slice(0, tokens).add(types.slice(0, 1))));
    const keyMask = mask.reshape([batch, 1, 1, tokens]);
    for (const layer of layers) x = tf.tidy(() => layer(x, keyMask));
    const total = tf.where(mask.expandDims(2), x, 0).sum(1);
    return total.div(total.norm(2, 1, true));
  });
}

/** Like sentence-transformers for this model, it keeps 256 tokens at most, of which the last marks the end. */
export function tokensOf(tokenizer, text) {
  const {ids} = tokenizer.encode(text);
  return [...ids.slice(0, -1).slice(0, 255), ids.at(-1)];
}

/** The embeddings of some lists of tokens, which are padded to the longest. */
export function embed(encoder, lists) {
  const length = Math.max(...lists.map((ids) => ids.length));
  const padded = (element) => lists.map((ids) => Array.from({length}, (_, at) => element(ids[at])));
  const [ids, mask] = [padded((id) => id ?? 0), padded((id) => id !== undefined)];
  return tf.tidy(() => encoder(tf.tensor(ids, undefined, 'int32'), tf.tensor(mask)));
}
