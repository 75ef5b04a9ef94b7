// The limit that docs/linalg.md states, from both sides.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import * as linalg from 'tilewise/linalg';
import {assertRefuses, test} from '../support/index.mjs';

const bytes = (...shape) => tf.ones(shape, 'uint8');

test('a matrix just past the limit is refused before any memory is taken', () => {
  const largest = {
    solve: 15490,
    det: 15491,
    inv: 10954,
    cholesky: 10954,
    eigh: 8280,
    eig: 7745,
    svd: 5855,
    lstsq: 5855,
  };
  for (const [name, side] of Object.entries(largest)) {
    tf.tidy(() => {
      const [a, b] = [bytes(side + 1, side + 1), bytes(side + 1)];
      const {heapBytes} = tf.memory();
      assertRefuses(() => linalg[name](a, b), new RegExp(`^${name}: a matrix of .* past the limit of 480000000`));
      assert.equal(tf.memory().heapBytes, heapBytes);
    });
  }
});

// Square matrices at the limit take minutes, but a thin one holds as much.
test('a matrix at the limit is served', () => {
  const rows = 119_999_997;
  assert.equal(Math.round(linalg.svd(bytes(rows, 1)).s.arraySync()[0]), Math.round(Math.sqrt(rows)));
  const past = bytes(rows + 1, 1);
  assertRefuses(() => linalg.svd(past), /past the limit/);
});
