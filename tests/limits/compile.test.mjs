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

test('a sum over a huge broadcast needs a few MB, on its first call too', () => {
  const a = tf.ones([20000]);
  const {heapBytes} = tf.memory();
  const programs = [(x) => x.mul(x.expandDims(1)).sum(), (x) => tf.scalar(+x.sub(x.expandDims(1)).add(1).sum())];
  for (const fn of programs) {
    const sum = tf.compile(fn);
    tf.tidy(() => assert.equal(+sum(a), 4e8));
    sum.dispose();
  }
  a.dispose();
  assert.ok(tf.memory().heapBytes - heapBytes < 8 * MIB);
});

test('a network with batch norms keeps no copy of its weights for each size of image', () => {
  const filters = Array.from({length: 8}, () => tf.fill([1, 1, 512, 512], 1 / 512));
  const statistic = tf.ones([512]);
  const layer = (x, filter) => x.conv2d(filter, 1, 'same').batchNorm(statistic, statistic, statistic, statistic).relu();
  const network = tf.compile((image) => filters.reduce(layer, image));
  const cached = [2, 3, 4, 5, 6, 7, 8, 9].map((side) => {
    for (let call = 0; call < 3; call++) tf.tidy(() => void network(tf.ones([1, side, side, 512])));
    return tf.memory().cacheBytes;
  });
  assert.ok(cached.at(-1) - cached[0] < 0.1 * MIB, `${cached}`);
  network.dispose();
  tf.dispose([filters, statistic]);
});

test('a function that uploads without end does not hold on to all of it', () => {
  const batch = new Float32Array(4 * MIB).fill(1);
  const total = tf.compile(() => Array.from({length: 80}).reduce((sum) => sum.add(tf.mean(batch)), tf.scalar(0)));
  tf.tidy(() => assert.equal(+total(), 80));
  total.dispose();
  assert.ok(tf.memory().heapBytes < 400 * MIB);
});

test('a forgotten compiled function is collected with its plans', async () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  tf.tidy(() => void tf.compile((x) => x.add(tf.range(0, 1000)).exp()).profile(tf.scalar(1)));
  assert.ok(tf.memory().cacheBytes > 4000);
  for (let round = 0; round < 200 && tf.memory().cacheBytes > 0; round++) collect(await setTimeout(5));
  assert.equal(tf.memory().cacheBytes, 0);
});

test('on a full heap, folded weights give way, and a step that needs more is refused without a leak', () => {
  const weights = tf.ones([2048, 2048], 'uint8');
  const total = tf.variable(tf.zeros([2000], 'float32'));
  const folded = tf.compile((x) => x.matMul(weights.toFloat()).sum());
  const large = tf.compile((a) => total.assign(total.add(a.exp().mul(a.expandDims(1)).cumsum().max(0).add(1))));
  const [row, y] = [tf.ones([1, 2048]), tf.zeros([2000])];
  for (let call = 0; call < 3; call++) tf.dispose([folded(row), large(y)]);
  assert.ok(tf.memory().cacheBytes > 16 * MIB);
  const blocks = fillHeap();
  assert.ok(tf.memory().cacheBytes < MIB);
  const {numBytes} = tf.memory();
  assertRefuses(() => large(y), /^mul: .*out of memory/);
  assert.deepEqual([tf.memory().numBytes, total.dataSync()[0]], [numBytes, 3]);
  tf.dispose(blocks);
  large(y);
  assert.deepEqual([+folded(row), +folded(row), total.dataSync()[0]], [2048 ** 2, 2048 ** 2, 4]);
});
