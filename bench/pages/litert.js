/* global THREADS */
// LiteRT.js on its CPU engine, which is XNNPACK.
import * as litert from '@litertjs/core';
import {expose, modelInput} from './page.js';

await litert.loadLiteRt('/node_modules/@litertjs/core/wasm/', {threads: THREADS > 1});

expose(async ({converted}) => {
  const options = {accelerator: 'wasm', cpuOptions: {numThreads: THREADS}};
  const model = await litert.loadAndCompile(`${converted}.tflite`, options);
  const {data, shape} = modelInput(model.getInputDetails()[0]);
  return {
    isAsync: true,
    async run() {
      const tensors = [new litert.Tensor(data, shape)];
      tensors.push(...(await model.run(tensors)));
      const outputs = tensors.slice(1).map((tensor) => tensor.toTypedArray());
      tensors.forEach((tensor) => tensor.delete());
      return outputs;
    },
    read: (outputs) => outputs,
    free() {},
    close: () => model.delete(),
  };
});
