// tfjs with both our backend and its cpu one, which is the reference.
import assert from 'node:assert/strict';
import {test as nodeTest} from 'node:test';
import '@tensorflow/tfjs-backend-cpu';
import tf from '@tensorflow/tfjs-core';
import {memory} from 'tilewise';
import 'tilewise/tfjs';
import {load} from '../conformance/specs.mjs';
import {seeded, sizeOf} from '../support/index.mjs';
import '../support/lost-workers.mjs';

// Makes tfjs check every kernel for leaks, and silences its advice.
tf.env().set('IS_TEST', true);

export {tf};

/** tfjs-core leaves gradients and chained methods to the packages built on it. */
export const loadExtras = () => load(['register_all_gradients.js', 'public/chained_ops/register_all_chained_ops.js']);

/** A test that starts on our backend, and fails if any of our memory outlives its tfjs tensors. */
export function test(name, body) {
  nodeTest(name, async () => {
    await tf.setBackend('tilewise');
    tf.engine().startScope();
    try {
      await body();
    } finally {
      tf.engine().endScope();
      tf.disposeVariables();
    }
    assert.deepEqual([memory().numTensors, memory().numBytes], [0, 0], 'live tensors and bytes');
  });
}

/** Seeded floats within ±`scale`. */
export function values(shape, seed, scale = 1) {
  const {next} = seeded(seed);
  return Float32Array.from({length: sizeOf(shape)}, () => scale * (2 * next() - 1));
}

export const random = (shape, seed, scale) => tf.tensor(values(shape, seed, scale), shape);

/** Asserts that `run`, which gives a list of numbers, gives much the same on both backends. Returns ours. */
export async function assertLikeCpu(run, tolerance = 1e-4) {
  await tf.setBackend('cpu');
  const want = await run();
  await tf.setBackend('tilewise');
  const got = await run();
  assert.equal(got.length, want.length);
  assert.ok(want.length > 0);
  want.forEach((need, i) => {
    const close = Object.is(got[i], need) || Math.abs(got[i] - need) <= tolerance * Math.max(1, Math.abs(need));
    if (!close) assert.fail(`value ${i}: got ${got[i]}, want ${need}`);
  });
  return got;
}

/** The shapes and elements of some tensors, as one list. */
export const contents = (tensors) => [tensors].flat().flatMap((x) => [...x.shape, ...x.dataSync()]);
