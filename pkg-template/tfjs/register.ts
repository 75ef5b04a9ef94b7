// Registers the backend with tfjs, once however many copies of this package a program loads. All copies of tfjs share one engine,
// which keeps the first backend of a name but the last kernels, and one copy's kernels cannot use another's tensors.
import {findBackendFactory, registerBackend, registerKernel} from '@tensorflow/tfjs-core';
import {TilewiseBackend} from './backend.js';
import {postponing} from './fusion/postpone.js';
import {identity, kernelFunction} from './kernel.js';
import {kernels} from './kernels/index.js';
import {loosened} from './loose.js';
import {startThreadsWith} from './threads.js';

const backendName = 'tilewise';
/** Above the cpu backend, and level with the webgl and wasm ones, of which the first to be imported is the default. */
const PRIORITY = 2;

/** Registers this copy unless another was first. `entry` is what it exports, and the result is what the first copy does. */
export function register<Entry extends object>(entry: Entry): Entry {
  const first = findBackendFactory(backendName) as {entry?: Entry} | null;
  if (first) return first.entry as Entry;
  const factory = Object.assign(() => new TilewiseBackend(), {entry});
  registerBackend(backendName, factory, PRIORITY);
  startThreadsWith(backendName);
  registerKernel({kernelName: 'Identity', backendName, kernelFunc: identity});
  for (const [kernelName, kernel] of Object.entries(kernels)) {
    const kernelFunc = loosened(kernelName, postponing(kernelName, kernelFunction(kernelName, kernel)));
    registerKernel({kernelName, backendName, kernelFunc});
  }
  return entry;
}
