// Gives LiteRT.js and onnxruntime-web the benchmark's models in their own formats. The first time, that needs Python 3.
import {existsSync, mkdirSync} from 'node:fs';
import path from 'node:path';
import {fileURLToPath} from 'node:url';
import {run, tools} from '../scripts/toolchain.mjs';

const CONVERTERS = ['tensorflow-cpu==2.21.0', 'tf2onnx==1.17.0'];

const inBench = (url) => fileURLToPath(new URL(`.${url}`, import.meta.url));

export function convertModels(workloads) {
  const missing = workloads.filter(({converted}) => !existsSync(inBench(`${converted}.tflite`)));
  if (!missing.length) return;
  const [environment, folder] = [path.join(tools, 'converters'), path.dirname(inBench(missing[0].converted))];
  const python = path.join(environment, 'bin', 'python');
  run('python3', ['-m', 'venv', environment]);
  run(python, ['-m', 'pip', 'install', '--quiet', ...CONVERTERS]);
  mkdirSync(folder, {recursive: true});
  run(python, [inBench('/convert.py'), folder, ...missing.map(({model}) => inBench(model))]);
}
