// Memory that is free can be used. The limit is 512 MiB, an eighth of the usual, as the sizes that matter are shares of it.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {seeded, test} from '../support/index.mjs';

WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
  construct(Memory, [limits]) {
    if (limits.maximum > 8192) throw new RangeError('no room');
    return new Memory(limits);
  },
});

const MIB = 2 ** 20;
const block = (mebibytes) => tf.zeros([Math.round(mebibytes * MIB)], 'uint8');
const assertFits = (...sizes) => tf.tidy(() => assert.equal(sizes.map(block).length, sizes.length));

test('a long transform needs little more than two padded copies', () => {
  tf.rfft(tf.ones([1000003]));
  assert.ok(tf.memory().heapBytes < 80 * MIB, `${tf.memory().heapBytes} bytes`);
});

test('growing counts the free end of the memory', () => {
  block(175).dispose();
  assertFits(188, 188);
  assert.ok(tf.memory().heapBytes < 430 * MIB);
});

test('freed blocks merge again, whatever small things were made between them', () => {
  const kept = [];
  for (const sizes of [[238, 238], [250, 188], [238, 238], [100, 150, 200], [500]]) {
    tf.tidy(() => {
      for (const size of sizes) kept.push(tf.keep(block(size).slice(0, 10).sum()));
      // These make the table of handles grow.
      tf.unstack(tf.zeros([sizes.length * 2000]));
    });
  }
  tf.dispose(kept);
});

test('a long loop over varied sizes needs no more than its largest round', () => {
  const random = seeded(1);
  for (let round = 0; round < 12; round++) {
    const share = random.next();
    assertFits(490 * share, 490 * (1 - share));
  }
});

test('the tables of a transform are counted, and give way', () => {
  tf.tidy(() => void [block(200), tf.rfft(tf.ones([200002]))]);
  assert.ok(tf.memory().cacheBytes > 2 * MIB);
  assertFits(500);
  assert.equal(tf.memory().cacheBytes, 0);
});

test('packed weights are counted, and give way', () => {
  const x = tf.ones([8, 640]);
  const product = (weights) => tf.tidy(() => x.matMul(weights).mean().arraySync());
  const weights = Array.from({length: 100}, (_, i) => {
    const matrix = tf.fill([640, 1280], i);
    assert.deepEqual([product(matrix), product(matrix)], [640 * i, 640 * i]);
    if (i === 9) assert.equal(tf.memory().cacheBytes, 10 * 4 * matrix.size);
    return matrix;
  });
  assertFits(170);
  tf.tidy(() => {
    assert.throws(() => Array.from({length: 1000}, () => block(1)), /out of memory/);
    assert.ok(tf.memory().cacheBytes === 0 && tf.memory().numBytes > 500 * MIB);
  });
  weights.forEach((matrix, i) => assert.equal(product(matrix), 640 * i));
  tf.dispose(weights);
  assert.equal(tf.memory().cacheBytes, 0);
});
