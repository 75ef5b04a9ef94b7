import assert from 'node:assert/strict';
import {setFlagsFromString} from 'node:v8';
import {test, tf} from './support.mjs';

// 64 MiB, set before the module starts.
setFlagsFromString('--wasm-max-mem-pages=1024');

/** Postpones a result of `channels` times 256 KiB. */
const widened = (channels) =>
  tf.tidy(() => tf.relu(tf.conv2d(tf.ones([1, 256, 256, 1]), tf.ones([1, 1, 1, channels]), 1, 'same')));

test('a postponed result that does not fit is refused when read, and can be disposed of', () => {
  const y = widened(400);
  assert.throws(() => y.dataSync(), {name: 'Error', message: /out of memory/});
  assert.throws(() => tf.sum(y), {name: 'Error', message: /^Sum: .*out of memory/});
  y.dispose();
  assert.equal(tf.max(widened(2)).arraySync(), 1);
});

test('it can be read once there is room', () => {
  const [filler, y] = [tf.fill([10 * 2 ** 20], 0), widened(128)];
  assert.throws(() => tf.min(y), /out of memory/);
  filler.dispose();
  assert.equal(tf.min(y).arraySync(), 1);
});
