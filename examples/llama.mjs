// A language model of the Llama kind, such as SmolLM2, with a cache of each layer's keys and values.
//
// The cache is variables with a slot for each token of the context. Within `compile`, writing to one copies only the new slots.
// Attention reads only those that are filled, and as their number is a tensor, one plan serves every step.
import * as tf from 'tilewise';
import {openSafetensors} from 'tilewise/safetensors';
import {inTurn, joinHeads, layersIn, splitHeads} from './layers.mjs';

function checkConfig({model_type: type, hidden_act: activation, rope_scaling: scaling, rope_parameters: rope}) {
  if (type !== 'llama') throw new Error(`the model must be a Llama, not a ${type}`);
  if (activation !== 'silu') throw new Error(`the model's activation must be silu, not ${activation}`);
  if (scaling || (rope?.rope_type ?? 'default') !== 'default')
    throw new Error('the model must not scale its positions');
}

/**
 * Gives `logitsAfter(tokens, count = 1)`: the logits of what follows each of the last `count` tokens, as `[count, vocabulary]`.
 * The tokens that the call before had at the same places are not computed again, unless `forget` came between.
 */
export async function loadDecoder({config, shards}, {weights = 'float32', context = 2048} = {}) {
  checkConfig(config);
  const {matrix, linear, rmsNorm, zeroVariable, dispose} = layersIn(await openSafetensors(shards));
  const {num_attention_heads: heads, num_key_value_heads: keyHeads = heads, rms_norm_eps: epsilon} = config;
  const base = config.rope_parameters?.rope_theta ?? config.rope_theta;
  const slots = Math.min(context, config.max_position_embeddings);
  const cacheShape = [1, keyHeads, slots, config.head_dim ?? config.hidden_size / heads];
  // Rounding the table of words to four bits costs more accuracy than rounding any other matrix.
  const tableWeights = weights === 'int4' ? 'int8' : weights;
  const words = await matrix('model.embed_tokens', tableWeights);
  const outputs = config.tie_word_embeddings ? words : await matrix('lm_head', tableWeights);
  const lastNorm = await rmsNorm('model.norm', epsilon);

  const layers = await inTurn(Array(config.num_hidden_layers).keys(), async (i) => {
    const dense = (name) => linear(`model.layers.${i}.${name}_proj`, weights);
    const norm = (name) => rmsNorm(`model.layers.${i}.${name}_layernorm`, epsilon);
    const [query, key, value, mix] = await inTurn('qkvo', (name) => dense(`self_attn.${name}`));
    const [gate, widen, narrow] = await inTurn(['gate', 'up', 'down'], (name) => dense(`mlp.${name}`));
    const [firstNorm, middleNorm] = await inTurn(['input', 'post_attention'], norm);
    const [keys, values] = [zeroVariable(cacheShape), zeroVariable(cacheShape)];
    return (x, {positions, begin, length}) => {
      const input = firstNorm(x);
      keys.assign(keys.sliceUpdate(splitHeads(key(input), keyHeads).rotary(positions, {base}), begin));
      values.assign(values.sliceUpdate(splitHeads(value(input), keyHeads), begin));
      const queries = splitHeads(query(input), heads).rotary(positions, {base});
      x = mix(joinHeads(tf.attention(queries, keys, values, {causal: true, length}))).add(x);
      const y = middleNorm(x);
      return narrow(gate(y, 'silu').mul(widen(y))).add(x);
    };
  });

  function logitsOf(ids, place, count) {
    let x = tf.gather(words, ids).expandDims();
    for (const layer of layers) x = tf.tidy(() => layer(x, place));
    return tf.matMul(lastNorm(x.squeeze(0).slice(ids.size - count)), outputs, false, true);
  }
  // It depends only on its arguments and on the cache's variables, so its JavaScript need not run at every step.
  const forward = tf.compile(logitsOf, {pure: true});

  let cached = [];
  function logitsAfter(tokens, count = 1) {
    if (tokens.length > slots) throw new Error(`${tokens.length} tokens do not fit a context of ${slots}`);
    let start = 0;
    while (start < tokens.length - count && tokens[start] === cached[start]) start++;
    // If the call fails, the slots from here on may hold anything.
    cached.length = start;
    const logits = tf.tidy(() => {
      const ints = (values) => tf.tensor(values, undefined, 'int32');
      const positions = tf.range(start, tokens.length, 1, 'int32');
      return forward(
        ints(tokens.slice(start)),
        {positions, begin: ints([0, 0, start]), length: ints(tokens.length)},
        count,
      );
    });
    cached = [...tokens];
    return logits;
  }
  return {logitsAfter, forget: () => void (cached = []), forward, context: slots, dispose};
}

/** Draws one of the `topK` likeliest tokens. At a temperature of 0, it takes the likeliest. */
function sample(logits, {temperature = 0, topK = 50, seed}) {
  if (!temperature) return logits.argMax(1).dataSync()[0];
  const {values, indices} = logits.topk(Math.min(topK, logits.size));
  return indices.dataSync()[tf.multinomial(values.sub(values.max()).div(temperature), 1, seed).dataSync()[0]];
}

/** Yields the tokens that follow `prompt`, until the context is full. */
export function* generate({logitsAfter, context}, prompt, {seed, ...options} = {}) {
  const tokens = [...prompt];
  while (tokens.length < context) {
    // Each step needs a draw of its own.
    const stepSeed = seed && `${seed} ${tokens.length}`;
    tokens.push(tf.tidy(() => sample(logitsAfter(tokens), {...options, seed: stepSeed})));
    yield tokens.at(-1);
  }
}
