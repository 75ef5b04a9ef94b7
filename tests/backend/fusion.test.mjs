// Folding elementwise kernels into the convolution before them must not show, whatever is kept, read or disposed of when.
import assert from 'node:assert/strict';
import * as own from 'tilewise';
import {seeded} from '../support/index.mjs';
import {assertLikeCpu, contents, random, test, tf} from './support.mjs';

const convolutions = [
  (x, c) => tf.conv2d(x, random([1, 1, c, c], 1), 1, 'same'),
  (x, c) => tf.conv2d(x, random([3, 3, c, c], 2, 0.5), 1, 'same'),
  (x, c) => tf.fused.conv2d({x, filter: random([1, 1, c, c], 3), strides: 1, pad: 'valid', bias: random([c], 4)}),
  (x, c) => tf.depthwiseConv2d(x, random([3, 3, c, 1], 5), 1, 'same'),
  (x, c) =>
    tf.fused.depthwiseConv2d({x, filter: random([2, 2, c, 1], 6), strides: 1, pad: 'same', bias: random([c], 7)}),
];

/** Each takes the latest result, the channels and any earlier result. Some can be folded and some only look so. */
const followers = [
  (y, c) => tf.add(y, random([c], 8, 4)),
  (y, c) => tf.add(random([1, 1, 1, c], 9), y),
  (y) => tf.add(y, 5.5),
  (y) => tf.add(y, random([y.shape[2], 1], 10)),
  (y, c, earlier) => tf.add(earlier, y),
  (y, c, earlier) => tf.addN([y, earlier]),
  (y, c, earlier) => tf.addN([y, earlier, y]),
  (y, c) => tf.mul(y, random([c], 11)),
  (y) => tf.mul(-0.5, y),
  (y) => tf.relu(y),
  (y) => tf.relu6(y),
  (y) => tf.minimum(y, 6),
  (y) => tf.minimum(y, 1),
  (y) => tf.maximum(0, y),
  (y) => tf.clipByValue(y, 0, 6),
  (y) => tf.clipByValue(y, -1, 6),
  (y, c) => tf.prelu(y, random([1, 1, c], 12)),
  (y) => tf.prelu(random(y.shape, 13), tf.tanh(y)),
  (y) => tf.prelu(random(y.shape, 13), y),
  (y) => tf.leakyRelu(y, 0.1),
  (y) => tf.clone(y),
];

function randomProgram(seed) {
  const {int, pick, next} = seeded(seed);
  const channels = pick([1, 3, 8, 20]);
  const live = [random([int(1, 2), int(1, 9), pick([3, 8]), channels], seed, 3)];
  const read = [];
  for (let step = 0; step < 10; step++) {
    const at = next() < 0.8 ? live.length - 1 : int(0, live.length - 1);
    const [apply, earlier] = [pick(step === 0 || next() < 0.3 ? convolutions : followers), pick(live)];
    live.push(tf.tidy(() => apply(live[at], channels, earlier)));
    if (next() < 0.7) live.splice(at, 1)[0].dispose();
    if (next() < 0.1) read.push(...contents(pick(live)));
    if (next() < 0.1 && live.length > 1) live.pop().dispose();
  }
  return [...read, ...contents(live)];
}

test('random programs give what the cpu backend gives', async () => {
  for (let seed = 0; seed < 150; seed++) await assertLikeCpu(() => randomProgram(seed), 2e-3);
});

test('every pair of followers gives what the cpu backend gives', async () => {
  for (const convolve of [convolutions[0], convolutions[3]]) {
    for (const first of followers) {
      const program = (second) => {
        // As many columns as channels, so that a value for each column looks like a bias.
        const x = random([1, 2, 3, 3], 1, 10);
        return contents(tf.tidy(() => second(first(convolve(x, 3), 3, x), 3, x)));
      };
      await assertLikeCpu(() => followers.flatMap(program));
    }
  }
});

test('a folded chain makes one buffer', () => {
  const [x, filter, bias] = [random([1, 16, 16, 8], 1), random([1, 1, 8, 8], 2), random([8], 3)];
  const before = own.memory().numBytes;
  const y = tf.tidy(() => tf.relu6(tf.add(tf.add(tf.conv2d(x, filter, 1, 'same'), bias), x)));
  assert.equal(own.memory().numBytes, before);
  y.dataSync();
  assert.equal(own.memory().numBytes, before + 4 * y.size);
});

test('scales follow a depthwise multiplier, and infinite ones are not folded', () =>
  assertLikeCpu(() => {
    const scaled = (scales) =>
      tf.tidy(() => tf.mul(tf.depthwiseConv2d(random([1, 4, 4, 2], 1), random([3, 3, 2, 2], 2), 1, 'same'), scales));
    return contents([scaled([1, 2, 3, 4]), scaled([1, Infinity, -Infinity, NaN])]);
  }));

test('operands are those of the call, though they change before the result is read', () =>
  assertLikeCpu(() => {
    const [filter, strides] = [tf.tidy(() => tf.variable(random([2, 2, 2, 2], 1))), [2, 1]];
    const y = tf.conv2d(random([1, 4, 4, 2], 2), filter, strides, 'same');
    filter.assign(tf.zerosLike(filter));
    strides[0] = 1;
    return contents(y);
  }));

test('bad arguments are refused by the call itself', () => {
  assert.throws(() => tf.conv2d(tf.ones([1, 2, 2, 1]), tf.ones([5, 5, 1, 1]), 1, 'valid'), /^Error: Conv2D: /);
  const [x, filter] = [tf.ones([1, 256, 256, 1]), tf.ones([1, 1, 1, 30000])];
  assert.throws(() => tf.conv2d(x, filter, 1, 'valid'), /^Error: Conv2D: .*limit/);
});

test('unread results do not keep many inputs alive', () => {
  const filter = tf.ones([1, 1, 64, 1]);
  for (let i = 0; i < 100; i++) tf.tidy(() => tf.conv2d(tf.ones([1, 8, 8, 64]), filter, 1, 'same'));
  assert.ok(own.memory().numBytes < 10 * 4 * 8 * 8 * 64);
});

test('a postponed result moves to another backend, and goes with its own', async () => {
  const convolve = () => tf.relu(tf.conv2d(tf.ones([1, 1, 2, 1]), tf.ones([1, 1, 1, 1]), 1, 'same'));
  const [moved, factory] = [convolve(), tf.findBackendFactory('tilewise')];
  convolve();
  await tf.setBackend('cpu');
  assert.deepEqual([...tf.neg(moved).dataSync()], [-1, -1]);
  tf.removeBackend('tilewise');
  assert.equal(own.memory().numBytes, 0);
  tf.registerBackend('tilewise', factory);
});
