// GPT-2, with a cache of each layer's keys and values.
//
// A cache that grew by a token at each step would have a new shape each time, and `compile` would need a new plan. So it has a
// fixed number of slots, a mask hides those that are still empty, and the position is a tensor. The slots double when they run out.
import * as tf from 'tilewise';
import {attention, layersIn, splitHeads} from './layers.mjs';

const FIRST_SLOTS = 64;

/**
 * The table of words in int8. GPT-2's last norm has a few huge gains, which would magnify the rounding of those columns,
 * so they stay in float32.
 */
function quantizedTable(table, gain) {
  const loud = gain.abs().topk(8).indices;
  const quiet = tf.oneHot(loud, gain.size).sum(0).equal(0);
  return {words: tf.quantize(table, 0), quiet, loud, loudColumns: table.gather(loud, 1)};
}

/** Returns `start(ids)` for a prompt and `step(id, position, cache)` for one more token. Both give `{logits, cache}`. */
export function loadDecoder({config, bytes}, {int8} = {}) {
  if (config.model_type !== 'gpt2') throw new Error(`the model must be a GPT-2, not a ${config.model_type}`);
  // Some files name every weight after the module that holds them.
  const prefix = new TextDecoder().decode(bytes.subarray(8, 1 << 16)).includes('"transformer.') ? 'transformer.' : '';
  const {tensor, linear, layerNorm} = layersIn(bytes, {int8, prefix});
  const {n_head: heads, layer_norm_epsilon: epsilon} = config;
  const {words, quiet, loud, loudColumns} = tf.tidy(() =>
    int8 ? quantizedTable(tensor('wte.weight'), tensor('ln_f.weight')) : {words: tensor('wte.weight')},
  );
  const score = (x, table) => tf.matMul(x, table, false, true);
  const logitsOf = (x) =>
    int8 ? score(x.mul(quiet), words).add(score(x.gather(loud, 1), loudColumns)) : score(x, words);
  const [places, lastNorm] = [tensor('wpe.weight'), layerNorm('ln_f', epsilon)];
  const layers = Array.from({length: config.n_layer}, (_, i) => ({
    norms: ['ln_1', 'ln_2'].map((name) => layerNorm(`h.${i}.${name}`, epsilon)),
    dense: ['attn.c_attn', 'attn.c_proj', 'mlp.c_fc', 'mlp.c_proj'].map((name) => linear(`h.${i}.${name}`, 1)),
  }));

  function forward(ids, positions, past) {
    const slots = tf.range(0, past ? past[0][0].shape[1] : ids.size, 1, 'int32');
    const mask = tf.where(slots.greater(positions.expandDims(1)), -Infinity, 0);
    const isNewSlot = past && slots.equal(positions).expandDims(1);
    const cache = [];
    let x = tf.gather(words, ids).add(tf.gather(places, positions));
    for (const [i, {norms, dense}] of layers.entries()) {
      const [project, mix, widen, narrow] = dense;
      [x, cache[i]] = tf.tidy(() => {
        const [queries, ...fresh] = tf.split(project(norms[0](x)), 3, 1).map((part) => splitHeads(part, heads));
        const remembered = past ? fresh.map((part, j) => tf.where(isNewSlot, part, past[i][j])) : fresh;
        const y = mix(attention(queries, ...remembered, mask)).add(x);
        return [narrow(tf.gelu(widen(norms[1](y)), true)).add(y), remembered];
      });
    }
    return {logits: logitsOf(lastNorm(x.slice(ids.size - 1))), cache};
  }

  const start = (ids) => tf.tidy(() => forward(ids, tf.range(0, ids.size, 1, 'int32')));
  return {start, step: tf.compile(forward), maxTokens: config.n_positions};
}

/** `cache` with a slot for `position`. */
export function withRoom(cache, position) {
  const slots = cache[0][0].shape[1];
  if (position < slots) return cache;
  const wanted = Math.max(FIRST_SLOTS, 2 ** Math.ceil(Math.log2(position + 1)));
  const empty = tf.zeros(cache[0][0].shape.with(1, wanted - slots));
  return cache.map((pair) => pair.map((part) => part.concat(empty, 1)));
}

/** Yields the tokens that follow `prompt`, until the model's context is full. At a temperature of 0, each is the likeliest. */
export function* generate({start, step, maxTokens}, prompt, temperature = 0) {
  if (prompt.length >= maxTokens) throw new Error(`the prompt has ${prompt.length} tokens; ${maxTokens - 1} fit`);
  const pick = (logits) => (temperature ? tf.multinomial(logits.div(temperature), 1) : logits.argMax(1)).dataSync()[0];
  const ints = (values) => tf.tensor1d(values, 'int32');
  let state = tf.tidy(() => start(ints(prompt)));
  try {
    for (let position = prompt.length; position < maxTokens; position++) {
      const previous = state;
      const token = tf.tidy(() => pick(previous.logits));
      yield token;
      state = tf.tidy(() => step(ints([token]), ints([position]), withRoom(previous.cache, position)));
      tf.dispose(previous);
    }
  } finally {
    tf.dispose(state);
  }
}
