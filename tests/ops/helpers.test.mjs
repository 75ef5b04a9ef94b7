import assert from 'node:assert/strict';
import {test as asyncTest} from 'node:test';
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, forEachIndex, REALS, seeded, test} from '../support/index.mjs';

test('a buffer is a mutable copy of a tensor of any dtype', () => {
  const random = seeded(4);
  for (const x of [...REALS.map((dtype) => random.tensor([2, 3, 2], dtype)), tf.tensor([['a'], ['b']]), tf.scalar(5)]) {
    const [source, copy] = [x.bufferSync(), tf.buffer(x.shape, x.dtype)];
    forEachIndex(x.shape, (index, position) => {
      assert.deepEqual([source.locToIndex(index), source.indexToLoc(position)], [position, index]);
      copy.set(source.get(...index), ...index);
    });
    const result = copy.toTensor();
    source.values.reverse();
    copy.values.reverse();
    assertTensor(result, x.shape, x.dataSync(), {dtype: x.dtype});
  }
});

test('a buffer refuses bad input', () => {
  assertRefuses(() => tf.buffer([2, 2]).set(1, 0, 2), /^TensorBuffer.set: coordinates \[0,2\] do not lie within/);
  assertRefuses(() => tf.buffer([2, 2]).get(1), /^TensorBuffer.get: coordinates \[1\]/);
  assertRefuses(() => tf.buffer([2], 'int64').set('x', 0), /^TensorBuffer.set: value must be/);
  assertRefuses(() => tf.buffer([2], 'float32', new Float32Array(3)), /^buffer: values must be a flat array of 2/);
  assertRefuses(() => tf.buffer([2 ** 30]), /^buffer: .*past the limit/);
  assertRefuses(() => tf.buffer([2], 'complex64'), /^buffer: dtype cannot be complex64/);
});

test('shuffles reach every order and keep pairs together', () => {
  const orders = new Set();
  for (let trial = 0; trial < 300; trial++) {
    const [numbers, letters] = [tf.util.createShuffledIndices(3), ['a', 'b', 'c']];
    const partners = [...numbers];
    tf.util.shuffleCombo(numbers, letters);
    assert.deepEqual(
      [...numbers],
      letters.map((letter) => partners['abc'.indexOf(letter)]),
    );
    tf.util.shuffle(partners.sort());
    orders.add(`numbers ${partners}`).add(`letters ${letters}`);
  }
  assert.equal(orders.size, 12);
});

test('helpers for arrays, shapes, text and dtypes', () => {
  const {util} = tf;
  assert.deepEqual(util.flatten([[1, [2]], new Int32Array([3, 4])]), [1, 2, 3, 4]);
  assert.deepEqual([util.sizeFromShape([2, 3, 4]), util.computeStrides([2, 3, 4])], [24, [12, 4]]);
  assert.deepEqual(
    [util.arraysEqual([1, 2], [1, 2]), util.arraysEqual([1], [2]), util.clamp(0, 5, 3)],
    [true, false, 3],
  );
  assert.equal(util.decodeString(util.encodeString('né')), 'né');
  assert.deepEqual([tf.upcastType('float32', 'int32'), tf.upcastType('int8', 'uint8')], ['float32', 'int16']);
  assertRefuses(() => tf.upcastType('string', 'bool'), /^upcastType: dtypes string and bool do not mix/);
  assertRefuses(() => util.assert(false, () => 'why'), /^why$/);
  assertRefuses(() => util.assertShapesMatch([1], [2]), /shapes \[1\] and \[2\] differ/);
  const cycle = [];
  cycle.push(cycle);
  assertRefuses(() => util.flatten(cycle), /^util.flatten: arr is nested past the limit/);
});

asyncTest("set-up written for tfjs's backends runs", async () => {
  assert.deepEqual(
    [await tf.setBackend('webgl'), await tf.setBackend('wasm'), tf.getBackend()],
    [false, true, 'tilewise'],
  );
  const events = [];
  setImmediate(() => events.push('other work'));
  await tf.nextFrame();
  const {wallMs} = await tf.time(() => events.push('timed'));
  assert.deepEqual([events, wallMs >= 0], [['other work', 'timed'], true]);
});
