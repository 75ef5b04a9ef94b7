// A BERT encoder that averages its tokens into one embedding, as all-MiniLM-L6-v2 does.
import * as tf from 'tilewise';
import {attention, layersIn, splitHeads} from './layers.mjs';

/** Returns a compiled function from int32 token ids to an embedding of length 1. */
export function loadEncoder({config, bytes}, {int8} = {}) {
  if (config.model_type !== 'bert') throw new Error(`the model must be a BERT, not a ${config.model_type}`);
  const {tensor, matrix, linear, layerNorm} = layersIn(bytes, {int8});
  const {num_attention_heads: heads, layer_norm_eps: epsilon} = config;
  const words = matrix('embeddings.word_embeddings.weight', 0);
  // Every token is of the first type.
  const places = tf.tidy(() =>
    tensor('embeddings.position_embeddings.weight').add(tensor('embeddings.token_type_embeddings.weight').gather(0)),
  );
  const firstNorm = layerNorm('embeddings.LayerNorm', epsilon);

  const layers = Array.from({length: config.num_hidden_layers}, (_, i) => {
    const dense = (name) => linear(`encoder.layer.${i}.${name}`, 0);
    const norm = (name) => layerNorm(`encoder.layer.${i}.${name}.LayerNorm`, epsilon);
    const projections = ['query', 'key', 'value'].map((name) => dense(`attention.self.${name}`));
    const [mix, widen, narrow] = ['attention.output.dense', 'intermediate.dense', 'output.dense'].map(dense);
    const [middleNorm, lastNorm] = ['attention.output', 'output'].map(norm);
    return (x) => {
      x = middleNorm(mix(attention(...projections.map((project) => splitHeads(project(x), heads)))).add(x));
      return lastNorm(narrow(tf.gelu(widen(x))).add(x));
    };
  });

  return tf.compile((ids) => {
    let x = firstNorm(tf.gather(words, ids).add(places.slice(0, ids.size)));
    for (const layer of layers) x = tf.tidy(() => layer(x));
    const mean = x.mean(0);
    return mean.div(mean.norm());
  });
}

/** Like sentence-transformers for this model, it reads 256 tokens at most, of which the last marks the end. */
export function embed(encoder, tokenizer, text) {
  const {ids} = tokenizer.encode(text);
  return tf.tidy(() => encoder(tf.tensor1d([...ids.slice(0, -1).slice(0, 255), ids.at(-1)], 'int32')));
}
