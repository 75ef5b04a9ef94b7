// Ties the pool's start to tfjs's `setBackend` and `ready`.
import {engine} from '@tensorflow/tfjs-core';
import {ready, useDefaultThreads} from '../core/threads.js';

/**
 * Makes both start the pool and wait for it while `backendName` is the backend. An asynchronous backend factory would not
 * do: tfjs refuses every op until it resolves, and never waits for it again after a later `setThreadsCount`.
 */
export function startThreadsWith(backendName: string): void {
  const tfjs = engine();
  const [setBackend, tfjsReady] = [tfjs.setBackend.bind(tfjs), tfjs.ready.bind(tfjs)];
  async function withThreads<T>(started: Promise<T>): Promise<T> {
    const result = await started;
    if (tfjs.backendName === backendName && backendName in tfjs.registry) {
      useDefaultThreads();
      await ready();
    }
    return result;
  }
  tfjs.setBackend = (name) => withThreads(setBackend(name));
  tfjs.ready = () => withThreads(tfjsReady());
}
