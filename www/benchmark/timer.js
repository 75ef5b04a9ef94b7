// The part of a contestant's worker that does not depend on the library.
import {OPS, PROGRAM} from './jobs.js';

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

async function timeOp(tf, job) {
  const [shapes, call] = OPS[job];
  const inputs = shapes.map((shape) => tf.randomUniform(shape, -1, 1));
  const ms = await time(() => call(tf, ...inputs).dispose());
  tf.dispose(inputs);
  return ms;
}

/** `form` is 'compiled', 'loop', or nothing for one op after another. */
async function timeProgram(tf, form) {
  const inputs = PROGRAM.shapes.map((shape) => tf.randomUniform(shape, 0.1, 1));
  const program = (...tensors) => PROGRAM.call(tf, ...tensors);
  let call = () => tf.dispose(tf.tidy(() => program(...inputs)));
  if (form === 'compiled') {
    const compiled = tf.compile(program);
    call = () => tf.dispose(compiled(...inputs));
  } else if (form === 'loop') {
    const arrays = inputs.map((x) => x.dataSync());
    const results = arrays.slice(1).map((array) => array.slice());
    call = () => PROGRAM.loop(arrays, results);
  }
  const ms = await time(call);
  tf.dispose(inputs);
  return ms;
}

/** Answers each `{job, form, setting}` with `{ms}` or `{error}`, once `prepare(setting)` has set the library up. */
export function serveTimings(tf, prepare) {
  self.onmessage = async ({data: {job, form, setting}}) => {
    try {
      await prepare(setting);
      self.postMessage({ms: await (job === PROGRAM.name ? timeProgram(tf, form) : timeOp(tf, job))});
    } catch (error) {
      self.postMessage({error: error.message});
    }
  };
}
