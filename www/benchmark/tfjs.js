import '@tensorflow/tfjs-backend-cpu';
import {setWasmPaths} from '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';
import {serveTimings} from './timer.js';

tf.env().set('WASM_HAS_MULTITHREAD_SUPPORT', false);
setWasmPaths(new URL('.', import.meta.url).href);

serveTimings(tf, async (backend) => {
  if (!(await tf.setBackend(backend))) throw new Error('the backend did not start');
});
