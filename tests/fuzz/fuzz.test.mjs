// A quick slice by default. For the long run: FUZZ_CALLS=1000000 node --test tests/fuzz/fuzz.test.mjs
// FUZZ_SEED changes the seed, and FUZZ_ONLY is a pattern for the functions' names.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {Worker} from 'node:worker_threads';

const {FUZZ_CALLS = 60000, FUZZ_SEED = 1, FUZZ_ONLY = ''} = process.env;
const HANG_MS = 60e3;

test('hostile arguments give no trap, hang, leak or stale memory', async (context) => {
  /** The call that the worker is making, for when it never comes back. */
  const current = new Uint8Array(new SharedArrayBuffer(4096));
  const workerData = {calls: Number(FUZZ_CALLS), seed: Number(FUZZ_SEED), only: FUZZ_ONLY, current};
  const worker = new Worker(new URL('worker.mjs', import.meta.url), {
    workerData,
    resourceLimits: {maxOldGenerationSizeMb: 2048},
  });
  const currentCall = () => Buffer.from(current).toString().split('\0')[0];
  const faults = [];
  let [watchdog, last] = [];
  const totals = await new Promise((resolve) => {
    const stop = (why) => resolve(void faults.push(`${currentCall()}\n    ${why}`));
    watchdog = setInterval(() => (last === (last = currentCall()) && last ? stop('hangs') : undefined), HANG_MS);
    worker.on('error', stop).on('message', ({fault, totals}) => (fault ? faults.push(fault) : resolve(totals)));
  });
  clearInterval(watchdog);
  await worker.terminate();
  context.diagnostic(JSON.stringify(totals));
  assert.ok(!faults.length, `${faults.length} faults:\n${faults.join('\n')}`);
  assert.ok(totals.accepted > totals.calls / 10, 'enough calls get past the checks to reach the kernels');
});
