// What a compiled function does with memory. The heap never shrinks, so the tests that watch its size come first.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {setTimeout} from 'node:timers/promises';
import {setFlagsFromString} from 'node:v8';
import {runInNewContext} from 'node:vm';
import * as tf from 'tilewise';
import {assertRefuses} from '../support/index.mjs';

const MIB = 2 ** 20;

/** Takes all of the heap that blocks of a few MiB can have. */
function fillHeap() {
  const blocks = [];
  for (const mebibytes of [1024, 128, 16, 4]) {
    assert.throws(() => {
      for (;;) blocks.push(tf.zeros([mebibytes * MIB], 'uint8'));
    }, /out of memory/);
  }
  return blocks;
}

test('a forgotten compiled function is collected with its constants', async () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  tf.tidy(() => void tf.compile((x) => x.add(tf.range(0, 1000)).exp())(tf.scalar(1)));
  assert.ok(tf.memory().numBytes > 4000);
  for (let round = 0; round < 200 && tf.memory().numBytes > 0; round++) collect(await setTimeout(5));
  assert.equal(tf.memory().numBytes, 0);
});

test('on a full heap a fused sum replays, and a step that needs more is refused without a leak', () => {
  const [sum, large] = [
    tf.compile((a) => a.mul(a.expandDims(1)).sum()),
    tf.compile((a) => a.exp().mul(a.expandDims(1)).cumsum()),
  ];
  const [x, y] = [tf.ones([20000]), tf.zeros([2000])];
  tf.dispose([sum(x), large(y)]);
  const blocks = fillHeap();
  blocks.pop().dispose();
  const {numBytes} = tf.memory();
  assert.equal(
    tf.tidy(() => sum(x).arraySync()),
    4e8,
  );
  blocks.push(...fillHeap());
  const full = tf.memory().numBytes;
  assertRefuses(() => large(y), /^mul: .*out of memory/);
  assert.deepEqual([tf.memory().numBytes, full > numBytes], [full, true]);
  tf.dispose(blocks);
  assert.deepEqual(large(y).shape, [2000, 2000]);
});
