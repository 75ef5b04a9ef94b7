import {expected} from '../core/errors.js';
import {MAX_THREADS, ready, setThreadsCount, useDefaultThreads} from '../core/threads.js';

/** The settings of onnxruntime-web. All may be written, and only `wasm.numThreads` is read. */
export interface Env {
  wasm: {
    /** How many threads sessions use. Unless it is set, or if it is 0, that follows from the number of cores. */
    numThreads?: number;
    [setting: string]: unknown;
  };
  webgl: Record<string, unknown>;
  webgpu: Record<string, unknown>;
  /** It has no `web`, on seeing which Transformers.js would download onnxruntime-web's files. */
  versions: Record<string, string | undefined>;
  logLevel?: 'verbose' | 'info' | 'warning' | 'error' | 'fatal';
  debug?: boolean;
  trace?: boolean;
}

/** Settings for all sessions, which are read when one is created. */
export const env: Env = {wasm: {}, webgl: {}, webgpu: {}, versions: {}, logLevel: 'warning'};

/** @internal Starts the module, and the threads that a session or else `env` asks for. */
export async function startThreads(ofSession: number | undefined): Promise<void> {
  const count = ofSession || env.wasm.numThreads;
  if (count && !(Number.isInteger(count) && count > 0)) expected('the number of threads', 'a whole number', count);
  if (count) setThreadsCount(Math.min(count, MAX_THREADS));
  else useDefaultThreads();
  await ready();
}
