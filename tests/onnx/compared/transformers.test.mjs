// Transformers.js, unchanged, with the manual's aliases.
import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {fileURLToPath} from 'node:url';
import esbuild from 'esbuild';
import * as tf from 'tilewise';
import {Tensor as OwnTensor} from 'tilewise/onnx';
import {root} from '../../../scripts/toolchain.mjs';
import {browserTest} from '../../support/browser.mjs';
import {assertClose, withSession} from '../support.mjs';
import {speakKokoro, speakPiper} from './jobs.mjs';
import {Tensor, env, interpolate_4d, matmul, pipeline, rfft, slice, topk} from './peers/transformers.mjs';
import {MODELS, filesOf, kokoroVoice} from './sources.mjs';

const [[miniLm], [whisper]] = [MODELS.miniLm, MODELS.whisper];
const [encoderFile] = await filesOf(MODELS.miniLm);
const folder = path.join(encoderFile, '../../../..');
Object.assign(env, {localModelPath: folder, allowRemoteModels: false});

// PyTorch's embeddings.
const {embeddings} = JSON.parse(readFileSync(new URL('../../vectors/transformers/models.json', import.meta.url)));
const samples = embeddings.filter(({text}) => text.length < 100);
const texts = samples.map(({text}) => text);

function assertEmbeds(rows, leastCosine) {
  samples.forEach(({values}, at) => {
    const cosine = values.reduce((sum, value, place) => sum + value * rows[at][place], 0);
    assert.ok(cosine > leastCosine && cosine < 1.00001, `${cosine} for ${texts[at]}`);
  });
}

test('feature extraction of a padded batch, in float32 and in int8', async () => {
  for (const [dtype, leastCosine] of [
    ['fp32', 0.99999],
    ['q8', 0.99],
  ]) {
    const before = tf.memory().numBytes;
    const extract = await pipeline('feature-extraction', miniLm, {dtype});
    assert.ok(tf.memory().numBytes > before + 2e7, 'the weights are in our memory');
    assertEmbeds((await extract(texts, {pooling: 'mean', normalize: true})).tolist(), leastCosine);
    await extract.dispose();
    assert.equal(tf.memory().numBytes, before);
  }
});

const PHONEMES = [...'ðə wˈɛðɚɹ ɪz kˈoʊld.'];

test('Whisper transcribes what Piper and the int8 Kokoro say', async () => {
  const [[piper, settings], [, kokoro, tokenizer]] = [await filesOf(MODELS.piper), await filesOf(MODELS.kokoro)];
  const [
    {phoneme_id_map: piperIds, audio},
    {
      model: {vocab},
    },
  ] = [settings, tokenizer].map((file) => JSON.parse(readFileSync(file)));
  const at16kHz = async ([sound], rate) => {
    const size = [1, Math.round((sound.length * 16000) / rate)];
    return (await interpolate_4d(new Tensor('float32', sound, [1, 1, 1, sound.length]), {size, mode: 'bicubic'})).data;
  };
  const first = await withSession(piper, (session) =>
    speakPiper(
      session,
      OwnTensor,
      PHONEMES.flatMap((each) => piperIds[each]),
    ),
  );
  const second = await withSession(kokoro, (session) =>
    speakKokoro(
      session,
      OwnTensor,
      PHONEMES.map((each) => vocab[each]),
      kokoroVoice(),
    ),
  );
  await filesOf(MODELS.whisper);
  const transcribe = await pipeline('automatic-speech-recognition', whisper, {dtype: 'q8'});
  for (const sound of [await at16kHz(first, audio.sample_rate), await at16kHz(second, 24000)])
    assert.match((await transcribe(sound, {language: 'en'})).text, /^ the weather is cold\.?$/i);
  await transcribe.dispose();
});

test('its own small graphs', async () => {
  const floats = (values, dims) => new Tensor('float32', values, dims);
  const int64 = (value) => new Tensor('int64', [value], []);
  const assertGives = (got, dims, values) => assertClose(got, floats(values, dims));
  const square = floats([1, 2, 3, 4], [2, 2]);
  const image = square.view(1, 1, 2, 2);
  assertGives(await matmul(square, square), [2, 2], [7, 10, 15, 22]);
  assertGives(await interpolate_4d(image, {size: [1, 4], mode: 'nearest'}), [1, 1, 1, 4], [1, 1, 2, 2]);
  assertGives(await interpolate_4d(image, {size: [1, 4], mode: 'bilinear'}), [1, 1, 1, 4], [2, 2.25, 2.75, 3]);
  assertGives((await topk(square, 1))[0], [2, 1], [2, 4]);
  assertGives(await slice(square, [1], [2], [1]), [2, 1], [2, 4]);
  assertGives(await rfft(square.view(1, 4), int64(1)), [1, 3, 2], [10, 0, -2, 2, -2, 0]);
});

browserTest('feature extraction in a page, with nothing but the model to fetch', async (open) => {
  const {outputFiles} = await esbuild.build({
    stdin: {
      contents: `import * as all from './peers/transformers.mjs'; globalThis.transformers = all;`,
      resolveDir: fileURLToPath(new URL('.', import.meta.url)),
    },
    absWorkingDir: root,
    alias: {'onnxruntime-web/webgpu': 'tilewise/onnx'},
    bundle: true,
    write: false,
    format: 'esm',
  });
  const files = {
    '/index.html': '<!doctype html><script type="module" src="/main.js"></script>',
    '/main.js': outputFiles[0].text,
  };
  const page = await open({folder, files});
  const {rows, fetched} = await page.evaluate(
    async (model, inputs) => {
      const {env, pipeline} = globalThis.transformers;
      Object.assign(env, {
        localModelPath: '/',
        allowLocalModels: true,
        allowRemoteModels: false,
        useBrowserCache: false,
      });
      const extract = await pipeline('feature-extraction', model);
      const output = await extract(inputs, {pooling: 'mean', normalize: true});
      return {rows: output.tolist(), fetched: performance.getEntriesByType('resource').map(({name}) => name)};
    },
    miniLm,
    texts,
  );
  assertEmbeds(rows, 0.99);
  assert.deepEqual(
    fetched.filter((address) => !/main\.js$|favicon/.test(address) && !address.includes(miniLm)),
    [],
  );
});
