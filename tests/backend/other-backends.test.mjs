// What docs/tfjs-backend.md says of tfjs's own backends.
import assert from 'node:assert/strict';
import '@tensorflow/tfjs-backend-wasm';
import {loadExtras, random, test, tf} from './support.mjs';

await loadExtras();

test("convolutions and embeddings have gradients here, and none on tfjs's wasm backend", async () => {
  const gradients = [
    () => tf.grad((filter) => tf.sum(tf.conv2d(tf.ones([1, 2, 2, 1]), filter, 1, 'valid')))(tf.ones([1, 1, 1, 1])),
    () => tf.grad((table) => tf.sum(tf.gather(table, [1, 1])))(tf.ones([2, 1])),
  ];
  assert.deepEqual(
    gradients.map((gradient) => [...gradient().dataSync()]),
    [[4], [0, 2]],
  );
  await tf.setBackend('wasm');
  for (const gradient of gradients) assert.throws(gradient, /not registered for backend 'wasm'/);
});

test('the gradient of a nearest-neighbour resize is right for every image, and on the cpu backend for the first', async () => {
  const dy = random([2, 4, 4, 1], 1);
  // Each pixel is copied to a square of four.
  const want = tf.sum(tf.reshape(dy, [2, 2, 2, 2, 2]), [2, 4]);
  const isRight = () => {
    const got = tf.grad((x) => tf.image.resizeNearestNeighbor(x, [4, 4]))(tf.zeros([2, 2, 2, 1]), dy);
    return tf.all(tf.less(tf.abs(tf.sub(tf.squeeze(got), want)), 1e-5), [1, 2]).arraySync();
  };
  assert.deepEqual(isRight(), [1, 1]);
  await tf.setBackend('cpu');
  assert.deepEqual(isRight(), [1, 0]);
});
