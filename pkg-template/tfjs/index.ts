// Importing this module registers the 'tilewise' backend with tfjs. Each export is that of the copy which tfjs has.
import * as threads from '../core/threads.js';
import {accelerate as ownAccelerate} from './accelerate/index.js';
import {compile as ownCompile} from './compile.js';
import {register} from './register.js';

export type {Model} from './accelerate/index.js';
export type {CompileOptions, Compiled, Timing} from '../compile/compiled.js';

const registered = register({
  accelerate: ownAccelerate,
  compile: ownCompile,
  getThreadsCount: threads.getThreadsCount,
  ready: threads.ready,
  setThreadsCount: threads.setThreadsCount,
});

/**
 * Makes a layers model or a graph model run on plans, and returns it. Its `predict`, `execute`, `evaluate`, `fit` and their relatives
 * then give the same results sooner. `model.dispose()` frees the plans.
 */
export const accelerate = registered.accelerate;

/** Like the `compile` of `tilewise`, for tfjs's tensors and variables. `fn` may run a model or a whole training step. */
export const compile = registered.compile;

/** How many threads the backend is really running on, the calling thread included. */
export const getThreadsCount = registered.getThreadsCount;

/** Loads the module, and resolves when the workers have started or failed to. tfjs's `ready` and `setBackend` wait for this. */
export const ready = registered.ready;

/** Sets how many threads share the backend's large ops, the calling thread included. Results are the same for every count. */
export const setThreadsCount = registered.setThreadsCount;
