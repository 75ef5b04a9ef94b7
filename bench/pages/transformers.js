// The jobs of bench/transformers.mjs, which runs this in Node and in Chromium.
import * as tf from 'tilewise';
import {embed, loadEncoder} from '../../examples/bert.mjs';
import {WEIGHTS} from '../../examples/layers.mjs';
import {loadDecoder} from '../../examples/llama.mjs';
import {race} from '../timer.js';

const tidied = (job) => () => tf.tidy(() => void job());
const cosine = (a, b) =>
  tf.tidy(() =>
    tf
      .dot(a, b)
      .div(tf.norm(a).mul(tf.norm(b)))
      .arraySync(),
  );

async function attention({rounds}) {
  const rows = [];
  for (const [heads, queries, keys, width, causal] of [
    [9, 1000, 1000, 64, true],
    [6, 128, 128, 64],
    [12, 30, 30, 32],
    [6, 1, 1500, 64],
  ]) {
    const [q, k, v] = [queries, keys, keys].map((tokens) => tf.randomNormal([heads, tokens, width]));
    const mask = causal && tf.tidy(() => tf.linalg.bandPart(tf.ones([queries, keys]), -1, 0).log());
    const spelledOut = () => {
      const scores = tf.matMul(q, k, false, true).mul(width ** -0.5);
      return tf.softmax(mask ? scores.add(mask) : scores).matMul(v);
    };
    const times = await race([spelledOut, () => tf.attention(q, k, v, {causal})].map(tidied), {rounds});
    rows.push([
      `${causal ? 'Causal attention' : 'Attention'}, [${q.shape}] to ${keys} keys`,
      'our ops, spelled out',
      ...times,
      '',
    ]);
    tf.dispose([q, k, v, mask]);
  }
  return rows;
}

async function cache({rounds}) {
  const [token, begin] = [tf.ones([3, 1, 64]), tf.tensor([0, 7, 0], [3], 'int32')];
  const caches = [64, 16384].map((slots) => tf.tidy(() => tf.variable(tf.zeros([3, slots, 64]))));
  const writes = caches.map((cache) => tf.compile(() => cache.assign(cache.sliceUpdate(token, begin))));
  const times = await race(writes, {rounds});
  tf.dispose([token, begin, caches]);
  return [['A compiled write to a cache of 16,384 slots', 'one of 64', ...times, '']];
}

async function fourBits({rounds}) {
  const [row, matrix] = [tf.randomNormal([1, 4096]), tf.randomNormal([4096, 4096])];
  // Together they are far larger than the last-level cache.
  const stacks = [8, 4].map((bits) => Array.from({length: 12}, () => tf.quantize(matrix, 0, {bits})));
  const products = stacks.map((stack) => tidied(() => stack.map((b) => tf.matMul(row, b, false, true))));
  const error = tf.tidy(() => tf.dequantize(stacks[1][0]).sub(matrix).norm().div(matrix.norm()).arraySync());
  const times = await race(products, {rounds});
  tf.dispose([row, matrix, stacks]);
  return [['One row by 12 matrices of 4096 x 4096, int4', 'our int8', ...times, `relative error ${error.toFixed(3)}`]];
}

/** onnxruntime-web's model stops at the tokens' states, so averaging them is left out of its time. */
async function onnxEncoder(ort, file) {
  const session = await ort.InferenceSession.create(await file.arrayBuffer());
  const input = (values) => new ort.Tensor('int64', BigInt64Array.from(values, BigInt), [1, values.length]);
  return async (ids) => {
    const [input_ids, attention_mask, token_type_ids] = [ids, ids.map(() => 1), ids.map(() => 0)].map(input);
    return (await session.run({input_ids, attention_mask, token_type_ids})).last_hidden_state;
  };
}

async function encoder({ort, read, configs, texts, rounds}) {
  const model = {config: configs.encoder, shards: await read('encoder')};
  const encoders = [await loadEncoder(model), await loadEncoder(model, {weights: 'int8'})];
  const rows = [];
  for (const [int8, name] of ['float32', 'int8'].entries()) {
    const peer = await onnxEncoder(ort, await read(name));
    for (const ids of texts) {
      const own = (which = int8) => tf.tidy(() => embed(encoders[which], [ids]).dataSync());
      const {data, dims} = await peer(ids);
      const embeddings = [tf.tidy(() => tf.tensor(data, dims).mean([0, 1]).dataSync()), own()];
      const [theirs, ours] = embeddings.map((embedding) => cosine(embedding, own(0)));
      if (!int8 && !(theirs > 0.99999)) throw new Error('the float32 encoders disagree');
      const note = int8 ? `cosine with float32: ${theirs.toFixed(4)} and ${ours.toFixed(4)}` : '';
      const times = await race([() => peer(ids), own], {rounds});
      rows.push([`Encoder, ${name}, ${ids.length} tokens`, 'onnxruntime-web', ...times, note]);
    }
  }
  return rows;
}

/** A step at a short context and at a long one. Each takes the place of the one before, so the lengths stay. */
async function decoding({read, configs, prompt, rounds}) {
  const model = {config: configs.decoder, shards: await read('decoder')};
  const rows = [];
  for (const weights of Object.keys(WEIGHTS)) {
    const load = () => loadDecoder(model, {weights, context: prompt.length});
    const decoders = [await load(), await load()];
    const steps = [64, 1000].map((length, i) => {
      const tokens = prompt.slice(0, length);
      const step = tidied(() => decoders[i].logitsAfter(tokens).argMax(1).dataSync());
      // The first call fills the cache.
      step();
      return step;
    });
    const times = await race(steps, {rounds});
    const note = `${times.map((ms) => Math.round(1000 / ms)).join(' and ')} tokens a second`;
    rows.push([`SmolLM2, ${weights}, the 1,000th token`, 'the 64th', ...times, note]);
    decoders.forEach((decoder) => decoder.dispose());
  }
  return rows;
}

async function prompts({ort, read, configs, prompt, rounds}) {
  const model = {config: configs.decoder, shards: await read('decoder')};
  const session = await ort.InferenceSession.create(await (await read('llama')).arrayBuffer());
  const ints = (values, dims) => new ort.Tensor('int32', Int32Array.from(values), dims);
  const rows = [];
  for (const weights of Object.keys(WEIGHTS)) {
    const decoder = await loadDecoder(model, {weights, context: prompt.length});
    for (const length of weights === 'float32' ? [128, 1000] : [128]) {
      const tokens = prompt.slice(0, length);
      const feeds = {ids: ints(tokens, [1, length]), length: ints([length], []), last: ints([length - 1], [1])};
      const peer = async () => Object.values(await session.run(feeds))[0].data;
      const own = () => {
        decoder.forget();
        return tf.tidy(() => decoder.logitsAfter(tokens).dataSync());
      };
      if (weights === 'float32' && !(cosine(await peer(), own()) > 0.99999))
        throw new Error('the float32 decoders disagree');
      const times = await race([peer, own], {rounds: Math.ceil((rounds * 128) / length)});
      rows.push([`SmolLM2, ${weights}, a prompt of ${length} tokens`, 'onnxruntime-web, float32', ...times, '']);
    }
    decoder.dispose();
  }
  await session.release();
  return rows;
}

async function search({rounds}) {
  const directions = (count, seed) => tf.tidy(() => tf.rmsNorm(tf.randomNormal([count, 384], 0, 1, 'float32', seed)));
  const [index, queries] = [directions(100_000, 1), directions(100, 2)];
  const top = (rows, matrix) => tf.tidy(() => tf.topk(tf.matMul(rows, matrix, false, true), 10).indices.arraySync());
  const [matrices, query] = [[index, tf.quantize(index, 0)], queries.slice(0, 1)];
  const times = await race(
    matrices.map((matrix) => () => top(query, matrix)),
    {rounds},
  );
  const [exact, found] = matrices.map((matrix) => top(queries, matrix));
  const recall = found.flatMap((row, i) => row.filter((at) => exact[i].includes(at))).length / exact.flat().length;
  tf.dispose([matrices, queries, query]);
  return [['Top 10 of 100,000 x 384, int8', 'our float32', ...times, `recall ${recall.toFixed(3)}`]];
}

/** Returns a row for each job: its name, its rival's, the two times in ms and a note. */
export async function measure(ort, {urls, only, ...inputs}) {
  ort.env.wasm.numThreads = 1;
  const read = async (name) => (await fetch(urls[name])).blob();
  const rows = [];
  for (const [name, job] of Object.entries({attention, cache, fourBits, encoder, decoding, prompts, search})) {
    if (new RegExp(only).test(name)) rows.push(...(await job({ort, read, ...inputs})));
  }
  return rows;
}
