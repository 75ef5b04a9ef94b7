// The part of a contestant's worker that does not depend on the library.
import {time} from '../../bench/timer.js';
import {OPS, PROGRAM} from './jobs.js';

const WARM_UP_MS = 100;
const WARM_UP_CALLS = 5;
/** A call that takes this long has had its loops optimised while it ran. */
const LONGEST_WARM_UP_MS = 300;
/** Long enough for a clock that counts whole milliseconds. */
const BATCH_MS = 12;

/** The time of one call, in ms. The first calls compile wasm, optimise JavaScript and make plans, so they are not timed. */
export async function timeWarm(call) {
  const start = performance.now();
  const spent = () => performance.now() - start;
  for (let calls = 0; spent() < (calls < WARM_UP_CALLS ? LONGEST_WARM_UP_MS : WARM_UP_MS); calls++) call();
  return time(call, {batchMs: BATCH_MS});
}

async function timeOp(tf, job) {
  const [shapes, call] = OPS[job];
  const inputs = shapes.map((shape) => tf.randomUniform(shape, -1, 1));
  const ms = await timeWarm(() => call(tf, ...inputs).dispose());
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
  const ms = await timeWarm(call);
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
