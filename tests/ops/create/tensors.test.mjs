// Making, reading and printing tensors, and their lifetimes.
import assert from 'node:assert/strict';
import {runInNewContext} from 'node:vm';
import * as tf from 'tilewise';
import {assertRefuses, test} from '../../support/index.mjs';

test('typed arrays give their dtype, but bytes give int32 as in tfjs', () => {
  const arrays = {
    float32: Float32Array,
    float64: Float64Array,
    int8: Int8Array,
    uint16: Uint16Array,
    uint64: BigUint64Array,
  };
  for (const [dtype, array] of Object.entries(arrays)) {
    const x = tf.tensor(new array(6), [2, 3]);
    assert.deepEqual([x.dtype, x.shape, x.dataSync()], [dtype, [2, 3], new array(6)]);
  }
  assert.deepEqual(tf.tensor(Uint8ClampedArray.of(255)).dataSync(), Int32Array.of(255));
  assert.deepEqual(tf.tensor(Uint8Array.of(0, 7), [2], 'bool').dataSync(), Uint8Array.of(0, 1));
  assert.deepEqual(tf.tensor(runInNewContext('Float64Array.of(0.1)')).dataSync(), Float64Array.of(0.1));
});

test('data is copied in and out', () => {
  const values = Float32Array.of(1, 2);
  const x = tf.tensor(values);
  values[0] = x.dataSync()[1] = 9;
  assert.deepEqual(x.arraySync(), [1, 2]);
  assert.ok(x.dataSync().buffer instanceof ArrayBuffer);
});

test('values that make no tensor are refused', () => {
  const [cyclic, detached] = [[], new Float32Array(2)];
  cyclic.push(cyclic);
  structuredClone(detached, {transfer: [detached.buffer]});
  assertRefuses(() => tf.tensor([1, 2, 3], [2, 2]), /^tensor: values of shape \[3\] .* do not fit shape \[2,2\]/);
  assertRefuses(() => tf.tensor([[1, 2], [3]]), /^tensor: values must be evenly nested.*, got \[3\]$/);
  assertRefuses(() => tf.tensor([1, undefined]), /^tensor: values must be .*, got undefined$/);
  assertRefuses(() => tf.tensor(cyclic), /^tensor: .*at most 16 axes$/);
  assertRefuses(() => tf.tensor(detached), /^tensor: values .*detached$/);
  assertRefuses(() => tf.zeros([-1]), /^zeros: shape must not hold a negative size, got \[-1\]$/);
  assertRefuses(() => tf.zeros([2], 'float16'), /^zeros: dtype must be one of .*, got 'float16'$/);
});

test('range does not drift, and counts 64-bit integers exactly', () => {
  assert.equal(tf.range(0, 1e4, 0.1).dataSync().at(-1), Math.fround(9999.9));
  assert.deepEqual(tf.range(2 ** 40, 2 ** 40 + 2, 1, 'int64').arraySync(), [2n ** 40n, 2n ** 40n + 1n]);
  assert.deepEqual(tf.range(3, 0).arraySync(), [3, 2, 1]);
});

test('printing aligns columns and shortens long axes', () => {
  assert.equal(
    `${tf.tensor([
      [1, 22.5],
      [333, 4],
    ])}`,
    'Tensor\n    [[1  , 22.5],\n     [333, 4   ]]',
  );
  assert.equal(`${tf.range(0, 100, 1, 'int64')}`, 'Tensor\n    [0, 1, 2, ..., 97, 98, 99]');
  assert.ok(`${tf.zeros(Array(6).fill(12), 'bool')}`.length < 300e3);
});

test('tidy frees all but what it returns or keeps, also after an error', () => {
  let [dropped, kept] = [];
  const {list} = tf.tidy(() => {
    [dropped, kept] = [tf.ones([2]), tf.tidy(() => tf.keep(tf.ones([3])))];
    return {list: [dropped.add(1)]};
  });
  assert.deepEqual(
    [dropped, kept, list[0]].map((x) => x.isDisposed),
    [true, false, false],
  );
  kept.dispose();
  assertRefuses(() => tf.tidy(() => tf.ones([2]).add([1, 2, 3])), /^add: /);
});

test('reshaped tensors share a buffer, which lives until the last is disposed', () => {
  const before = tf.memory();
  const x = tf.ones([2, 3]);
  const y = x.reshape([6]);
  assert.deepEqual([tf.memory().numTensors - before.numTensors, tf.memory().numBytes - before.numBytes], [2, 24]);
  x[Symbol.dispose]();
  x.dispose();
  assert.deepEqual(y.arraySync(), [1, 1, 1, 1, 1, 1]);
  assertRefuses(() => tf.add(y, x), /^add: b is disposed$/);
  assertRefuses(() => x.dataSync(), /^dataSync: the tensor is disposed$/);
});

test('strings survive while the table drops those of disposed tensors', () => {
  const words = tf.tensor(['größe', '', '重み']).tile([2]);
  for (let round = 0; round < 40; round++) tf.tensor(Array.from({length: 2000}, (_, i) => `${round} ${i}`)).dispose();
  assert.deepEqual(words.arraySync(), ['größe', '', '重み', 'größe', '', '重み']);
  assert.deepEqual(words.equal('größe').arraySync(), [1, 0, 0, 1, 0, 0]);
});
