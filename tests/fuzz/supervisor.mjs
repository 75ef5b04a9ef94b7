// Runs the fuzzer in a worker, so that a call that hangs, traps or exhausts the heap is reported and the run goes on.
import {Worker} from 'node:worker_threads';

/** Of processor time, which a busy machine does not stretch. */
const HANG_SECONDS = Number(process.env.FUZZ_HANG_SECONDS ?? 10);

const processorSeconds = () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;

/** Resolves when the worker has ended, to what went wrong if it did not finish. */
async function supervise(workerData, receive) {
  const current = Buffer.from(new SharedArrayBuffer(4096));
  const currentCall = () => current.toString().split('\0')[0];
  const worker = new Worker(new URL('worker.mjs', import.meta.url), {
    workerData: {...workerData, current},
    resourceLimits: {maxOldGenerationSizeMb: 1024},
  });
  let watchdog;
  const failure = await new Promise((resolve) => {
    let [watched, since] = [];
    watchdog = setInterval(() => {
      if (watched !== currentCall() || !watched) [watched, since] = [currentCall(), processorSeconds()];
      else if (processorSeconds() - since > HANG_SECONDS) resolve('hangs');
    }, 500);
    worker.on('message', receive);
    worker.on('error', (error) => resolve(error.stack));
    worker.on('exit', (code) => resolve(code ? 'never settles' : undefined));
  });
  clearInterval(watchdog);
  const fault = failure && `${currentCall()}\n    ${failure}`;
  // Said at once too, as a worker cannot be stopped within one of the engine's own loops.
  if (fault) console.error(fault);
  await worker.terminate();
  return fault;
}

/** Shares `calls` among `targets` by their weights. */
export async function fuzz(targets, calls, seed) {
  const callsPerWeight = calls / targets.reduce((sum, {weight}) => sum + weight, 0);
  const totals = {calls: 0, accepted: 0, slowest: {ms: 0}, faults: [], neverAccepted: []};
  const left = [...targets];
  function receive({fault, finished}) {
    if (fault) return totals.faults.push(fault);
    const {name} = left.shift();
    totals.calls += finished.calls;
    totals.accepted += finished.accepted;
    if (!finished.reached) totals.neverAccepted.push(name);
    if (finished.slowest.ms > totals.slowest.ms) totals.slowest = finished.slowest;
  }
  while (left.length) {
    const failure = await supervise({targets: left, callsPerWeight, seed}, receive);
    if (failure) totals.faults.push(`${left.shift()?.name}: ${failure}`);
  }
  return totals;
}
