// How many threads are wanted, and the crew that provides them.
import * as wasm from '../generated/wasm.js';
import {Crew} from '../runtime/crew.js';
import {runtime} from '../runtime/loader.js';
import {logicalCores} from '../runtime/workers.js';
import {moveArea} from './boundary.js';
import {Refusal, describe} from './errors.js';

/** @internal */
export const MAX_THREADS = 64;
/** Each lost worker leaks part of the caller's stack (see src/pool/crew.rs), so the pool restarts only this often. */
const MAX_LOSSES = 8;

let chosen: number | undefined;
let crew: Crew | undefined;
/** Whether `chosen` is yet to be acted on. */
let pending = false;
let losses = 0;

/**
 * Sets how many threads share large ops, the calling thread included. Calls stay synchronous and their results are the same
 * for every count. Where workers are not allowed, everything runs on one thread.
 *
 * @example
 * tf.setThreadsCount(4);
 * await tf.ready();
 * console.log(tf.getThreadsCount());
 */
export function setThreadsCount(count: number): void {
  if (!Number.isInteger(count) || count < 1 || count > MAX_THREADS) {
    const reason = `count must be a whole number from 1 to ${MAX_THREADS}, got ${describe(count)}`;
    throw new Refusal(reason, 'setThreadsCount');
  }
  chosen = count;
  if (crew?.size === count && crew.isWhole) return;
  crew?.dismiss();
  crew = undefined;
  pending = true;
  // An engine that cannot run the module says so at the first op, or to whoever awaits `ready`.
  Promise.resolve()
    .then(startCrew)
    .catch(() => {});
}

/** How many threads are really running, the calling thread included. */
export function getThreadsCount(): number {
  return crew?.threads ?? 1;
}

/** Loads the module, and resolves when the workers that `setThreadsCount` asked for have started or failed to. */
export async function ready(): Promise<void> {
  runtime();
  let awaited: Crew | undefined;
  do {
    startCrew();
    await (awaited = crew)?.settled;
  } while (pending || awaited !== crew);
}

function startCrew(): void {
  if (!pending) return;
  pending = false;
  if (chosen && chosen > 1 && losses < MAX_LOSSES && runtime().shared) crew = new Crew(chosen);
}

/** @internal Unless the user has chosen: every core up to 4, then half of them, as the rest are often hyper-threads, and at most 8. */
export function useDefaultThreads(): void {
  const cores = logicalCores();
  if (!chosen) setThreadsCount(Math.min(cores, Math.max(4, cores >> 1), 8));
}

/** @internal If `error` cut the last call into wasm short in the middle of a job, gives up the pool so that the op can be run again. */
export function recoverFromLostWorker(error: unknown): boolean {
  if (!crew || !wasm.crew_was_interrupted()) return false;
  console.warn(`tilewise: lost a worker, and going on with one thread (${error})`);
  crew.terminate();
  crew = undefined;
  losses++;
  // The lost worker may still read the call's lists.
  moveArea();
  return true;
}
