// Starts worker threads from a string, in Node or in a browser, so that there is no file to host.
import {nodeModule} from './node.js';

/** What a worker needs in order to take a seat in a crew (src/pool/crew.rs). */
export interface Assignment {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  crew: number;
  seat: number;
  stackTop: number;
}

export interface WorkerEvents {
  started(): void;
  /** It runs no more wasm, and never will. This may be reported twice. */
  left(): void;
}

export interface Thread {
  terminate(): unknown;
}

/**
 * A worker's program, as text so that no bundler or coverage tool rewrites it. Tasks call JavaScript only to link a module
 * that `compile` generated (as compile/loops/module.ts does), so the other imports are stubs. wasm-bindgen's start function is
 * left out, because it allocates.
 */
const WORK = `(({module, memory, crew, seat, stackTop}, port) => {
  const [imports, linked] = [{}, []];
  const link = (slot, id, address, length) => {
    const table = wasm.__indirect_function_table;
    const entry = (linked[slot] ??= {index: table.grow(1)});
    if (entry.id !== id) {
      const generated = new WebAssembly.Module(new Uint8Array(memory.buffer, address >>> 0, length).slice());
      table.set(entry.index, new WebAssembly.Instance(generated, {m: {m: memory}}).exports.f);
      entry.id = id;
    }
    return entry.index;
  };
  for (const {module: from, name, kind} of WebAssembly.Module.imports(module)) {
    (imports[from] ??= {})[name] = kind === 'memory' ? memory : name.includes('link_module') ? link : () => { throw new Error(name); };
  }
  const wasm = new WebAssembly.Instance(module, imports).exports;
  wasm.__stack_pointer.value = stackTop;
  port.postMessage('started');
  try { wasm.worker_run(crew, seat); } catch { wasm.worker_failed(crew); }
  port.postMessage('left');
})`;

let scriptUrl: string | undefined;

/** Throws, or reports that the worker has left, where workers are missing or forbidden. */
export function startWorker(assignment: Assignment, {started, left}: WorkerEvents): Thread {
  const hear = (message: unknown) => (message === 'started' ? started() : left());
  const node = nodeModule('worker_threads');
  if (node) {
    const source = `const node = process.getBuiltinModule('worker_threads'); ${WORK}(node.workerData, node.parentPort)`;
    // Without the process's own options, the worker runs none of its preloaded scripts.
    const worker = new node.Worker(source, {eval: true, workerData: assignment, execArgv: [], env: {}});
    worker.on('message', hear);
    worker.on('error', left);
    worker.on('exit', left);
    worker.unref();
    return worker;
  }
  const source = `onmessage = ({data}) => ${WORK}(data, self); onmessageerror = () => postMessage('left')`;
  const worker = new Worker((scriptUrl ??= URL.createObjectURL(new Blob([source], {type: 'text/javascript'}))));
  worker.onmessage = ({data}) => hear(data);
  worker.onerror = (event) => {
    event.preventDefault();
    left();
  };
  try {
    worker.postMessage(assignment);
  } catch (error) {
    worker.terminate();
    throw error;
  }
  return worker;
}

export function logicalCores(): number {
  return globalThis.navigator?.hardwareConcurrency ?? nodeModule('os')?.availableParallelism() ?? 1;
}

/** A page's main thread may not. */
export function maySleep(): boolean {
  try {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 1, 0);
    return true;
  } catch {
    return false;
  }
}
