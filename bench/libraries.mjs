// The source of each library's page. THREADS is set by the driver.
const tfjs = (backend, setUp, options = '') => `
  import * as tf from '@tensorflow/tfjs-core';
  import '@tensorflow/tfjs-core/dist/register_all_gradients.js';
  import * as converter from '@tensorflow/tfjs-converter';
  import {expose, onTf} from './page.js';
  ${setUp}
  if (!(await tf.setBackend('${backend}'))) throw new Error('the backend did not start');
  expose(onTf(tf, {converter, ${options}}));`;

const OWN_BACKEND = `
  import * as backend from 'tilewise/tfjs';
  backend.setThreadsCount(THREADS);`;

const standalone = (options = '') => `
  import * as tf from 'tilewise';
  import {expose, onTf} from './page.js';
  if (THREADS > 1) { tf.setThreadsCount(THREADS); await tf.ready(); }
  expose(onTf(tf, {${options}}));`;

export const libraries = {
  tilewise: standalone(),
  compiled: standalone('compile: tf.compile'),
  pure: standalone('compile: (fn) => tf.compile(fn, {pure: true})'),
  accelerated: tfjs('tilewise', OWN_BACKEND, 'accelerate: backend.accelerate'),
  backend: tfjs('tilewise', OWN_BACKEND),
  'tfjs-cpu': tfjs('cpu', `import '@tensorflow/tfjs-backend-cpu';`),
  'tfjs-wasm': tfjs(
    'wasm',
    `
    import {setThreadsCount, setWasmPaths} from '@tensorflow/tfjs-backend-wasm';
    setWasmPaths('/node_modules/@tensorflow/tfjs-backend-wasm/dist/');
    // It caps its pool at half the logical cores.
    Object.defineProperty(navigator, 'hardwareConcurrency', {value: 2 * THREADS});
    setThreadsCount(THREADS);`,
  ),
  ort: `import './ort.js';`,
  litert: `import './litert.js';`,
  'jax-js': `
    import * as jax from '@jax-js/jax';
    import {jaxOps} from './jax-ops.js';
    import {expose} from './page.js';
    await jax.init('wasm');
    jax.defaultDevice('wasm');
    expose((workload, inputs) => {
      if (!workload.jax && !workload.isProgram) return null;
      const arrays = inputs.map(({data, shape, dtype}) => jax.numpy.array(dtype === 'bool' ? Int32Array.from(data) : data, {shape, dtype}));
      const call = jax.jit((...args) => [workload.isProgram ? workload.tf(jaxOps(jax), ...args) : workload.jax(jax, ...args)].flat());
      return {
        isAsync: true, run: () => jax.blockUntilReady(call(...arrays.map((a) => a.ref))),
        read: (outs) => Promise.all(outs.map((out) => out.ref.data())), free: (outs) => outs.forEach((out) => out.dispose()),
        close: () => arrays.forEach((a) => a.dispose()),
      };
    });`,
  js: `
    import {expose} from './page.js';
    expose(({js}, inputs) => js && {run: () => js(...inputs.map(({data}) => data)), read: (out) => [out].flat(), free() {}});`,
  // Not a library: one native copy that moves as many bytes as the job reads and writes.
  copy: `
    import {expose} from './page.js';
    expose((workload, inputs, outBytes) => {
      const half = inputs.reduce((bytes, {data}) => bytes + data.byteLength, outBytes) >> 1;
      const [from, to] = [new Uint8Array(half).fill(1), new Uint8Array(half)];
      return {run: () => to.set(from), read: () => [], free() {}};
    });`,
};
