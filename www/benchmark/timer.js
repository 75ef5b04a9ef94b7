// The part of a contestant's worker that does not depend on the library.
import {JOBS} from './jobs.js';

const BATCH_MS = 15;
const BUDGET_MS = 250;

/** The best time of one call, in ms, over batches long enough for a coarse clock. */
async function time(call) {
  const deadline = performance.now() + BUDGET_MS;
  let [count, best] = [1, Infinity];
  do {
    const start = performance.now();
    for (let i = 0; i < count; i++) call();
    const elapsed = performance.now() - start;
    if (elapsed < BATCH_MS) count *= 2;
    else best = Math.min(best, elapsed / count);
    await new Promise((resolve) => setTimeout(resolve)); // lets optimised code be installed
  } while (best === Infinity || performance.now() < deadline);
  return best;
}

/** Answers each `{job, setting}` with `{ms}` or `{error}`, once `prepare(setting)` has set the library up. */
export function serveTimings(tf, prepare) {
  self.onmessage = async ({data: {job, setting}}) => {
    try {
      await prepare(setting);
      const [shapes, call] = JOBS[job];
      const inputs = shapes.map((shape) => tf.randomUniform(shape, -1, 1));
      self.postMessage({ms: await time(() => call(tf, ...inputs).dispose())});
      tf.dispose(inputs);
    } catch (error) {
      self.postMessage({error: error.message});
    }
  };
}
