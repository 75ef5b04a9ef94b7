// What users do with the published models, for the tests and the benchmark. Each job gives the data of its outputs.
// Lengths differ from call to call and from round to round, as they do in use.

/** `count` repeatable numbers from `low` up to `high`. */
function draw(count, low, high, seed) {
  let state = seed + 1;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  return Array.from({length: count}, () => low + (high - low) * next());
}

export const drawWholes = (...args) => draw(...args).map(Math.floor);
const row = (Tensor, ids) => new Tensor('int64', ids, [1, ids.length]);

export async function embedSentences(session, Tensor, round, count) {
  const outputs = [];
  for (const length of drawWholes(count, 6, 70, round)) {
    const ids = drawWholes(length, 1000, 21000, length + round);
    const [input_ids, attention_mask, token_type_ids] = [ids, ids.map(() => 1), ids.map(() => 0)].map((each) =>
      row(Tensor, each),
    );
    outputs.push((await session.run({input_ids, attention_mask, token_type_ids})).last_hidden_state.data);
  }
  return outputs;
}

/** Some seconds of ridges that rise and fall as a voice's do, and then silence. */
function spectrogram(round) {
  return Float32Array.from(draw(80 * 3000, -0.1, 0.1, round), (noise, at) => {
    const [band, frame] = [Math.floor(at / 3000), at % 3000];
    const voice = 0.3 * Math.cos(band + 2 * Math.cos(frame / 9)) + 0.4 * Math.cos(frame / 6 + round) - band / 100;
    return frame < 400 ? Math.max(-0.6, 0.4 + voice + noise) : -0.6;
  });
}

export async function encodeSound(session, Tensor, round) {
  const input_features = new Tensor('float32', spectrogram(round), [1, 80, 3000]);
  return [(await session.run({input_features})).last_hidden_state.data];
}

const WHISPER_PROMPT = [50258, 50259, 50359, 50363];

/** The first step fills the cache of the encoder's keys and values, and each step extends the decoder's own. */
export async function decodeTokens(session, Tensor, round, count) {
  const encoder_hidden_states = new Tensor('float32', draw(1500 * 384, -1, 1, round), [1, 1500, 384]);
  const cached = session.inputNames.filter((name) => name.startsWith('past_key_values'));
  const cache = Object.fromEntries(cached.map((name) => [name, new Tensor('float32', [], [1, 6, 0, 64])]));
  const steps = [WHISPER_PROMPT, ...drawWholes(count - 1, 200, 9000, round).map((id) => [id])];
  const outputs = [];
  for (const [step, ids] of steps.entries()) {
    const use_cache_branch = new Tensor('bool', [step > 0]);
    const results = await session.run({input_ids: row(Tensor, ids), encoder_hidden_states, use_cache_branch, ...cache});
    for (const name of cached.filter((each) => step === 0 || each.includes('.decoder.')))
      cache[name] = results[name.replace('past_key_values', 'present')];
    outputs.push(results.logits.data);
  }
  return outputs;
}

/** Piper's voice for phonemes, without its noise so that runs can be compared. */
export async function speakPiper(session, Tensor, phonemes) {
  const ids = [1, 0, ...phonemes.flatMap((id) => [id, 0]), 2];
  const feeds = {
    input: row(Tensor, ids),
    input_lengths: new Tensor('int64', [ids.length]),
    scales: new Tensor('float32', [0, 1, 0]),
  };
  return [(await session.run(feeds)).output.data];
}

/** `voice` has a style for each length of text. */
export async function speakKokoro(session, Tensor, phonemes, voice) {
  const style = new Tensor('float32', voice.slice(256 * phonemes.length, 256 * (phonemes.length + 1)), [1, 256]);
  const feeds = {input_ids: row(Tensor, [0, ...phonemes, 0]), style, speed: new Tensor('float32', [1])};
  return [(await session.run(feeds)).waveform.data];
}

/** The distance between two lists of outputs, relative to the size of the second. */
export function distance(got, want) {
  if (`${got.map(({length}) => length)}` !== `${want.map(({length}) => length)}`) return Infinity;
  let [error, size] = [0, 0];
  want.forEach((data, output) =>
    data.forEach((value, at) => {
      error += (got[output][at] - value) ** 2;
      size += value ** 2;
    }),
  );
  return Math.sqrt(error / size);
}
