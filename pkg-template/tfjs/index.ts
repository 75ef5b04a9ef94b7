// Importing this module registers the 'tilewise' backend with tfjs.
import {registerBackend, registerKernel} from '@tensorflow/tfjs-core';
import {TilewiseBackend} from './backend.js';
import {postponing} from './fusion/postpone.js';
import {identity, kernelFunction} from './kernel.js';
import {kernels} from './kernels/index.js';
import {startThreadsWith} from './threads.js';

export {getThreadsCount, ready, setThreadsCount} from '../core/threads.js';

const backendName = 'tilewise';
/** Above the cpu backend, and level with the webgl and wasm ones, of which the first to be imported is the default. */
const PRIORITY = 2;

registerBackend(backendName, () => new TilewiseBackend(), PRIORITY);
startThreadsWith(backendName);
registerKernel({kernelName: 'Identity', backendName, kernelFunc: identity});
for (const [kernelName, kernel] of Object.entries(kernels)) {
  registerKernel({kernelName, backendName, kernelFunc: postponing(kernelName, kernelFunction(kernelName, kernel))});
}
