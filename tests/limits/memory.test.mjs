// The tests share one wasm memory, which never shrinks, so those that watch its size come first.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {setTimeout} from 'node:timers/promises';
import {setFlagsFromString} from 'node:v8';
import {runInNewContext} from 'node:vm';
import * as tf from 'tilewise';
import {assertRefuses, seeded} from '../support/index.mjs';

const MIB = 2 ** 20;

test('forgotten tensors are collected, and held ones are not', async () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const held = tf.tensor([1, 2]);
  (() => Array.from({length: 100}, () => held.add(1)))();
  for (let round = 0; round < 200 && tf.memory().numTensors > 1; round++) collect(await setTimeout(5));
  assert.deepEqual([tf.memory().numTensors, held.arraySync()], [1, [1, 2]]);
  held.dispose();
});

test('a long run of mixed sizes keeps the memory within twice the peak of live bytes', () => {
  const [random, live] = [seeded(1), []];
  let peak = 0;
  for (let step = 0; step < 20000; step++) {
    // Sizes from bytes to megabytes, drifting so that old holes do not suit new tensors.
    const bytes = Math.ceil(2 ** (random.next() * (21 + Math.sin(step / 1500))));
    const slot = random.int(0, 400);
    live[slot]?.dispose();
    live[slot] = tf.zeros([bytes], 'uint8');
    peak = Math.max(peak, tf.memory().numBytes);
  }
  tf.dispose(live);
  assert.ok(tf.memory().heapBytes <= 2 * peak, `${tf.memory().heapBytes} bytes of memory for a peak of ${peak}`);
});

test('one tensor past 2 GiB is refused before the memory grows', () => {
  const {heapBytes} = tf.memory();
  assertRefuses(() => tf.zeros([2 ** 29]), /^zeros: .*shape \[536870912\]: 2147483648 bytes are past the limit/);
  assert.equal(tf.memory().heapBytes, heapBytes);
});

test('running out of memory is an ordinary error, and tensors at any address work', () => {
  const witness = tf.tensor([1, 2, 3]);
  const fillers = [];
  for (const bytes of [256 * MIB, MIB, 1024, 0]) {
    assert.throws(
      () => {
        for (;;) fillers.push(tf.fill([bytes], fillers.length % 100, 'uint8'));
      },
      {name: 'Error', message: /^fill: .*out of memory/},
    );
  }
  assert.ok(tf.memory().heapBytes > 4000 * MIB);
  assertRefuses(() => tf.tile(witness, [MIB]), /^tile: .*out of memory/);
  const {numTensors, numBytes} = tf.memory();
  assertRefuses(() => tf.tile(witness, [MIB]), new RegExp(`${numTensors} live tensors hold ${numBytes} bytes.*tidy`));
  assertRefuses(() => tf.rand([MIB], assert.fail), /^rand: .*out of memory/);

  // All that follows must use the hole that this leaves.
  assert.ok(fillers.slice(13, 15).every((filler) => filler.view().byteOffset > 2 ** 31));
  fillers[13].dispose();
  tf.tidy(() => {
    assert.deepEqual(
      fillers[14]
        .slice(256 * MIB - 2)
        .add(1)
        .arraySync(),
      [15, 15],
    );
    const image = tf
      .range(0, 64 * 64 * 16)
      .mod(7)
      .reshape([1, 64, 64, 16]);
    const sums = tf
      .conv2d(image, tf.ones([1, 1, 16, 16]), 1, 'same')
      .transpose()
      .sum();
    assert.equal(sums.arraySync(), 16 * image.dataSync().reduce((a, b) => a + b));
    assert.deepEqual(tf.stack(Array(5000).fill(witness)).max(0).arraySync(), [1, 2, 3]);
  });
  tf.dispose([witness, fillers]);
  assert.deepEqual([tf.memory().numTensors, tf.memory().numBytes], [0, 0]);
});
