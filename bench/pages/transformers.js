// The jobs of bench/transformers.mjs, which runs this in Node and in Chromium.
import * as tf from 'tilewise';
import {loadEncoder} from '../../examples/bert.mjs';
import {loadDecoder, withRoom} from '../../examples/gpt2.mjs';
import {race} from '../timer.js';

const ints = (values) => tf.tensor1d(values, 'int32');
const cosine = (a, b) =>
  tf.tidy(() =>
    tf
      .dot(a, b)
      .div(tf.norm(a).mul(tf.norm(b)))
      .arraySync(),
  );
const bothWays = (load) => [false, true].map((int8) => load({int8}));

/** onnxruntime-web's model stops at the tokens' states, so averaging them is left out of its time. */
async function onnxEncoder(ort, bytes) {
  const session = await ort.InferenceSession.create(bytes);
  const input = (values) => new ort.Tensor('int64', BigInt64Array.from(values, BigInt), [1, values.length]);
  return async (ids) => {
    const [input_ids, attention_mask, token_type_ids] = [ids, ids.map(() => 1), ids.map(() => 0)].map(input);
    return (await session.run({input_ids, attention_mask, token_type_ids})).last_hidden_state;
  };
}

async function encoder({ort, read, configs, texts, rounds}) {
  const model = {config: configs.encoder, bytes: await read('encoder')};
  const encoders = bothWays((options) => loadEncoder(model, options));
  const rows = [];
  for (const [int8, name] of ['float32', 'int8'].entries()) {
    const peer = await onnxEncoder(ort, await read(name));
    for (const ids of texts) {
      const own = (which = int8) => tf.tidy(() => encoders[which](ints(ids)).dataSync());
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

async function decoder({read, configs, prompt, rounds}) {
  const model = {config: configs.decoder, bytes: await read('decoder')};
  const steps = bothWays((options) => {
    const {start, step} = loadDecoder(model, options);
    const cache = tf.tidy(() => withRoom(start(ints(prompt.slice(0, -1))).cache, prompt.length));
    return () =>
      tf.tidy(
        () =>
          step(ints(prompt.slice(-1)), ints([prompt.length - 1]), cache)
            .logits.argMax(1)
            .dataSync()[0],
      );
  });
  const note = steps[0]() === steps[1]() ? 'the same token' : 'another token';
  return [[`One GPT-2 token after ${prompt.length}, int8`, 'our float32', ...(await race(steps, {rounds})), note]];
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

/** Returns a row for each job: its name, its rival's, the two times in ms and a note on accuracy. */
export async function measure(ort, {urls, only, ...inputs}) {
  ort.env.wasm.numThreads = 1;
  const read = async (name) => new Uint8Array(await (await fetch(urls[name])).arrayBuffer());
  const rows = [];
  for (const [name, job] of Object.entries({encoder, decoder, search})) {
    if (new RegExp(only).test(name)) rows.push(...(await job({ort, read, ...inputs})));
  }
  return rows;
}
