// What the tests of the built package share.
import assert from 'node:assert/strict';
import {test as nodeTest} from 'node:test';
import * as tf from 'tilewise';

export const INTEGERS = ['int8', 'int16', 'int32', 'int64', 'uint8', 'uint16', 'uint32', 'uint64'];
export const FLOATS = ['float32', 'float64'];
export const REALS = [...FLOATS, ...INTEGERS, 'bool'];

export const sizeOf = (shape) => shape.reduce((a, b) => a * b, 1);

/** A synchronous test that runs inside `tidy`, and fails if a tensor or a byte outlives it. */
export function test(name, body) {
  nodeTest(name, () => {
    const count = () => [tf.memory().numTensors, tf.memory().numBytes];
    const before = count();
    tf.tidy(() => void body());
    assert.deepEqual(count(), before, 'live tensors and bytes');
  });
}

/** A seeded source of test inputs. */
export function seeded(seed) {
  let state = seed * 7919 + 1;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  /** From `low` to `high`, both included. */
  const int = (low, high) => low + Math.floor(next() * (high - low + 1));
  const pick = (items) => items[int(0, items.length - 1)];
  const value = (dtype) => {
    if (FLOATS.includes(dtype)) return 2 * next() - 1;
    return dtype === 'bool' ? int(0, 1) : int(dtype.startsWith('u') ? 0 : -100, 100);
  };
  /** Floats within ±1, or integers within ±100. */
  const tensor = (shape, dtype = 'float32') =>
    tf.tensor(
      Float64Array.from({length: sizeOf(shape)}, () => value(dtype)),
      shape,
      dtype,
    );
  return {next, int, pick, tensor};
}

/** Calls `visit(index, position)` for each element of `shape`, in order. */
export function forEachIndex(shape, visit) {
  const index = shape.map(() => 0);
  for (let position = 0, size = sizeOf(shape); position < size; position++) {
    visit(index, position);
    for (let axis = shape.length - 1; axis >= 0 && ++index[axis] === shape[axis]; axis--) index[axis] = 0;
  }
}

/** Reads `x` by index, as if broadcast to the index's rank. */
export function reader(x) {
  const [data, {shape}] = [x.dataSync(), x];
  return (index) => {
    const skipped = index.length - shape.length;
    return data[shape.reduce((at, length, axis) => at * length + (length === 1 ? 0 : index[skipped + axis]), 0)];
  };
}

/**
 * Asserts the shape of `got`, and that each element is `want[position]` or `want(index, position)`: exactly, or within
 * `tolerance` times the larger of 1 and the wanted magnitude.
 */
export function assertTensor(got, shape, want, {dtype, tolerance = 0, label = ''} = {}) {
  assert.deepEqual(got.shape, shape, `${label} has shape [${got.shape}], want [${shape}]`);
  if (dtype) assert.equal(got.dtype, dtype, `${label} has dtype ${got.dtype}, want ${dtype}`);
  const data = got.dataSync();
  forEachIndex(shape, (index, position) => {
    const [have, need] = [data[position], typeof want === 'function' ? want(index, position) : want[position]];
    if (have === need || (Number.isNaN(have) && Number.isNaN(need))) return;
    if (tolerance && Number.isFinite(need) && Math.abs(have - need) <= tolerance * Math.max(1, Math.abs(need))) return;
    assert.fail(`${label} at [${index}] of [${shape}]: got ${have}, want ${need}`);
  });
}

/** Asserts that `call` throws a plain error whose message matches, and leaks nothing. */
export function assertRefuses(call, message) {
  const before = tf.memory().numTensors;
  assert.throws(call, {name: 'Error', message});
  assert.equal(tf.memory().numTensors, before, 'live tensors after the error');
}

/** The dtype of sums and products of `dtype`. */
export function totalDtype(dtype) {
  if (dtype === 'bool') return 'int32';
  return dtype !== 'int32' && INTEGERS.includes(dtype) ? dtype.replace(/\d+/, '64') : dtype;
}
