// Gets what these tests run: ONNX's node tests from its Python package, and models from the hub. Each is downloaded once.
import {execFileSync} from 'node:child_process';
import {mkdirSync, readFileSync, readdirSync} from 'node:fs';
import path from 'node:path';
import {locate} from '../../../examples/hub.mjs';
import {root} from '../../../scripts/toolchain.mjs';

const ONNX = 'onnx==1.22.0';
const WHEELS = path.join(root, 'target', ONNX.replace('==', '-'));

/** The path of the package's wheel, which is a zip. Any platform's will do, as none of its code is run. */
export function onnxWheel() {
  mkdirSync(WHEELS, {recursive: true});
  const wheel = () => readdirSync(WHEELS).find((file) => file.endsWith('.whl'));
  const any = ['--only-binary=:all:', '--platform=manylinux_2_28_x86_64', '--python-version=3.12'];
  try {
    if (!wheel())
      execFileSync('python3', ['-m', 'pip', 'download', '--quiet', '--no-deps', ...any, '--dest', WHEELS, ONNX]);
  } catch (cause) {
    throw new Error(`cannot download ${ONNX} with pip: ${cause.message}`, {cause});
  }
  return path.join(WHEELS, wheel());
}

const TOKENIZER = ['config.json', 'tokenizer.json', 'tokenizer_config.json'];
const bothFiles = (stem) => [`onnx/${stem}.onnx`, `onnx/${stem}_quantized.onnx`];

export const MODELS = {
  miniLm: ['Xenova/all-MiniLM-L6-v2', ...bothFiles('model'), ...TOKENIZER],
  whisper: [
    'Xenova/whisper-tiny',
    ...['encoder_model', 'decoder_model_merged'].flatMap(bothFiles),
    ...TOKENIZER,
    ...['generation_config.json', 'preprocessor_config.json'],
  ],
  piper: [
    'rhasspy/piper-voices',
    'en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx',
    'en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx.json',
  ],
  kokoro: ['onnx-community/Kokoro-82M-v1.0-ONNX', ...bothFiles('model'), 'tokenizer.json'],
};

/** The paths of a model's files, in the order of `MODELS`. */
export const filesOf = ([repository, ...files]) => Promise.all(files.map((file) => locate(repository, file)));

/** Kokoro's makers publish its voices in their package. */
export function kokoroVoice() {
  const bytes = readFileSync(new URL('peers/node_modules/kokoro-js/voices/af_heart.bin', import.meta.url));
  return new Float32Array(new Uint8Array(bytes).buffer);
}

/** Downloads everything, or says why it cannot. */
export async function whyNoSources() {
  try {
    onnxWheel();
    await Promise.all(Object.values(MODELS).map(filesOf));
  } catch (error) {
    if (!error.message.startsWith('cannot download')) throw error;
    return error.message;
  }
}
