// Holds published models to what onnxruntime-web gives for their float32 files.
import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import * as tf from 'tilewise';
import * as own from 'tilewise/onnx';
import {test, withSession} from '../support.mjs';
import {decodeTokens, distance, drawWholes, embedSentences, encodeSound, speakKokoro, speakPiper} from './jobs.mjs';
import {ort} from './peers/reference.mjs';
import {MODELS, filesOf, kokoroVoice} from './sources.mjs';

const outputsOn = (runtime, file, job) =>
  withSession(readFileSync(file), (session) => job(session, runtime.Tensor), {}, runtime);

/** The int8 file must be closer to the float32 one than it is on onnxruntime-web. */
async function assertModel([exactFile, int8File], job, tolerance = 2e-5) {
  const want = await outputsOn(ort, exactFile, job);
  const error = async (runtime, file) => distance(await outputsOn(runtime, file, job), want);
  const exact = await error(own, exactFile);
  assert.ok(exact < tolerance, `the float32 file is off by ${exact}`);
  if (!int8File) return;
  const [ours, theirs] = [await error(own, int8File), await error(ort, int8File)];
  assert.ok(ours < theirs && theirs < 1, `the int8 file is off by ${ours}, and on onnxruntime-web by ${theirs}`);
}

test('MiniLM', async () => assertModel(await filesOf(MODELS.miniLm), (...args) => embedSentences(...args, 0, 6)));

test("Whisper's encoder", async () => assertModel(await filesOf(MODELS.whisper), (...args) => encodeSound(...args, 0)));

test("Whisper's merged decoder", async () =>
  assertModel((await filesOf(MODELS.whisper)).slice(2), (...args) => decodeTokens(...args, 0, 6)));

test('Piper', async () =>
  assertModel(
    (await filesOf(MODELS.piper)).slice(0, 1),
    (...args) => speakPiper(...args, drawWholes(12, 14, 60, 0)),
    1e-3,
  ));

// In silence, Kokoro takes the phases of bins that hold only rounding errors. So its wave depends on those, and its spectrum less.
test("Kokoro's spectrogram", async () => {
  const [file] = await filesOf(MODELS.kokoro);
  const job = async (...args) => {
    const [sound] = await speakKokoro(...args, [81, 83, 16, 65, 156, 86, 81, 85], kokoroVoice());
    return [tf.tidy(() => tf.signal.stft(sound, 512, 256).abs().dataSync())];
  };
  await assertModel([file], job, 0.12);
});
