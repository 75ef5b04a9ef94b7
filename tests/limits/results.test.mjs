// A result that is past the limit for one tensor is refused before the work for it is done, and one within it is served.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, test} from '../support/index.mjs';

const bytes = (...shape) => tf.ones(shape, 'uint8');

test('nothing large is made on the way to the refusal', () => {
  const x = bytes(2 ** 19, 1024);
  const [flat, mask] = [x.flatten(), x.cast('bool')];
  const [column, row, signal] = [bytes(30000), tf.ones([30000]), tf.ones([800000])];
  const cube = tf.ones([20, 40000, 10]);
  const shared = Array(1e5).fill(Array(1e5).fill(0));
  const one = tf.ones([1]);
  for (const call of [
    () => tf.concat([flat, one]),
    () => tf.argsort(x, 0),
    () => tf.nonzero(mask),
    () => tf.oneHot(x, 2),
    () => tf.einsum('kij,klj->il', cube, cube),
    () => tf.eye(20000, 20000, [2]),
    () => tf.meshgrid(column, row),
    () => tf.histogram(one, 2 ** 28 - 1),
    () => tf.signal.stft(signal, 512, 1, 1024),
    () => tf.losses.meanSquaredError(x, x, null, tf.Reduction.NONE),
    () => tf.tensor(new Uint8Array(2 ** 29)),
    () => tf.add(column, shared),
  ]) {
    const {heapBytes} = tf.memory();
    assertRefuses(call, /past the limit of 2147483647/);
    assert.ok(tf.memory().heapBytes - heapBytes < 2 ** 24, String(call));
  }
});

test('a narrow result is not held to the limit of a wider one', () => {
  const size = 2 ** 29 + 3;
  const levels = tf.range(0, size, 1, 'uint8');
  assertTensor(levels.slice(size - 4), [4], [255, 0, 1, 2]);
  const inverted = tf.gather(tf.range(255, -1, -1, 'uint8'), levels);
  assertTensor(inverted.slice(size - 4), [4], [0, 255, 254, 253]);
});
