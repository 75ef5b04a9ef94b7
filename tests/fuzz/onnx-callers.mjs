// How each target of `tilewise/onnx` is called. Its tensors are plain arrays, so a caller leaves nothing to dispose of.
import {InferenceSession, Tensor, env} from 'tilewise/onnx';
import {onnxFile} from './ingredients.mjs';

env.wasm.numThreads = 1;

/** No call may start threads. */
function onOneThread(options) {
  const count = options?.intraOpNumThreads;
  return Number.isInteger(count) && count > 1 ? {...options, intraOpNumThreads: 1} : options;
}

const CALLS = {
  Tensor: (args) => new Tensor(...args),
  'Tensor#reshape': (args) => new Tensor(new Float32Array(6)).reshape(...args),
  'InferenceSession.create': async (args) => (await InferenceSession.create(...args.map(onOneThread))).release(),
  async 'InferenceSession#run'(args) {
    const session = await InferenceSession.create(onnxFile());
    await session.run(...args).finally(() => session.release());
  },
};

export const callers = {onnx: (path) => CALLS[path]};
