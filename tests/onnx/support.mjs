import assert from 'node:assert/strict';
import {test as nodeTest} from 'node:test';
import * as tf from 'tilewise';
import * as own from 'tilewise/onnx';

own.env.wasm.numThreads = 1;

export const liveMemory = () => [tf.memory().numTensors, tf.memory().numBytes];

/** A test that fails if a tensor or a byte outlives it. */
export function test(name, body) {
  nodeTest(name, async (context) => {
    const before = liveMemory();
    await body(context);
    assert.deepEqual(liveMemory(), before, 'live tensors and bytes');
  });
}

/** Calls `use` with a session of `runtime`, and releases that. */
export async function withSession(source, use, options = {}, runtime = own) {
  const session = await runtime.InferenceSession.create(source, {logSeverityLevel: 4, ...options});
  try {
    return await use(session);
  } finally {
    await session.release();
  }
}

export const asFeeds = (feeds, {Tensor}) =>
  Object.fromEntries(Object.entries(feeds).map(([name, {type, data, dims}]) => [name, new Tensor(type, data, dims)]));

/** A model's outputs, in order. */
export function outputsOf({bytes, feeds}, options = {}, runtime = own) {
  const run = async (session) => {
    const results = await session.run(asFeeds(feeds, runtime));
    return session.outputNames.map((name) => results[name]);
  };
  return withSession(bytes, run, options, runtime);
}

/** Floats may differ by `absolute` and by `relative` of the wanted one, and integers by `steps`. */
export function assertClose(got, want, {absolute = 1e-5, relative = 1e-4, steps = 0, label = ''} = {}) {
  assert.equal(`${label} ${got.type} [${got.dims}]`, `${label} ${want.type} [${want.dims}]`);
  const [isFloat, have] = [got.type.startsWith('float'), got.data];
  want.data.forEach((need, at) => {
    if (have[at] === need || Object.is(have[at], need)) return;
    const allowed = isFloat ? absolute + relative * Math.abs(need) : steps;
    const isClose = Number.isFinite(allowed) && Math.abs(Number(have[at] - need)) <= allowed;
    assert.ok(isClose, `${label} at ${at} of [${got.dims}]: got ${have[at]}, want ${need}`);
  });
}
