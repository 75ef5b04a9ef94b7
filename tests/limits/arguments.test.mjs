// Arguments that would exhaust the JavaScript heap, loop for ever or throw the engine's own errors.
import assert from 'node:assert/strict';
import {test as asyncTest} from 'node:test';
import * as tf from 'tilewise';
import {assertRefuses, test} from '../support/index.mjs';

const holes = () => Array(2 ** 32 - 1);

function detached() {
  const values = new Float32Array(2);
  structuredClone(values, {transfer: [values.buffer]});
  return values;
}

test('a read is refused by what its arrays, BigInts and strings would cost', () => {
  const costly = [tf.zeros([2 ** 24, 0]), tf.zeros([2 ** 23, 1], 'bool'), tf.zeros([2 ** 23], 'int64')];
  for (const x of costly) assertRefuses(() => x.arraySync(), /^arraySync: .*limit of 8388608 arrays or BigInts/);
  const strings = tf.fill([2 ** 26 + 1], 'a');
  assertRefuses(() => strings.dataSync(), /^dataSync: .*limit of 67108864 entries/);
  assert.deepEqual(tf.zeros([2, 0, 2 ** 29]).arraySync(), [[], []]);
});

test('a long string that is repeated is decoded once', () => {
  const text = 'é'.repeat(2 ** 16);
  const read = tf.fill([2 ** 17], text).dataSync();
  assert.deepEqual([read.length, read.at(-1)], [2 ** 17, text]);
});

test('a detached typed array is refused as a row, and is empty as a list', () => {
  const image = tf.ones([1, 2, 2, 1]);
  assertRefuses(() => tf.add(image, [detached()]), /^add: b .*detached$/);
  assertRefuses(() => tf.maxPool(image, detached(), 1, 'same'), /^maxPool: filterSize must be/);
  assert.deepEqual(tf.util.computeStrides(detached()), []);
  assert.deepEqual(tf.eye(1, 1, detached()).shape, [1, 1]);
});

test('an array of billions of holes is refused at once', () => {
  const bytes = tf.ones([1], 'uint8');
  assertRefuses(() => tf.add(bytes, holes()), /^add: .*limit/);
  assertRefuses(() => bytes.stack(holes()), /^stack: others\[0\] must be/);
  assertRefuses(() => tf.util.flatten([holes()]), /^util.flatten: arr is past the limit/);
  assertRefuses(() => tf.util.flatten([1], holes()), /^util.flatten: .*limit/);
  assertRefuses(() => tf.data.tensorSlices(holes()), /^data.tensorSlices: .*limit/);
});

asyncTest('so is one within a dataset or its options', async () => {
  await assert.rejects(tf.data.array([holes()]).toArray(), {message: /^data.array: .*limit/});
  await assert.rejects(tf.data.generator(() => [holes()]).toArray(), {message: /^data.generator: .*limit/});
  const padded = tf.data.array([[1]]).paddedBatch(1, {paddedShapes: holes()});
  await assert.rejects(padded.toArray(), {message: /^paddedBatch: paddedShapes for element must be/});
});

test('a buffer of strings takes only strings', () => {
  const [cells, x] = [tf.buffer([1], 'string'), tf.scalar(1)];
  assertRefuses(() => cells.set(x, 0), /^TensorBuffer.set: value must be a string, got a Tensor$/);
});

asyncTest('a queue does not gather more elements than the heap holds', async () => {
  const queue = new tf.queue.FIFOQueue({capacity: 4, dtypes: ['uint8'], shapes: [[0]]});
  await assert.rejects(queue.dequeueMany(2 ** 30), {code: 'InvalidArgument', message: /limit of 4194304 elements/});
});

asyncTest('an iterator whose `return` is no function is left as it is', async () => {
  const ones = tf.data.generator(() => ({next: () => ({value: 1}), return: 'text'}));
  assert.deepEqual(await ones.take(2).toArray(), [1, 1]);
});
