// Gradients as tfjs asks for them. An op that scales with its input has sum(dx * x) = sum(dy * y), which needs no other backend.
import assert from 'node:assert/strict';
import {seeded} from '../support/index.mjs';
import {loadExtras, random, test, tf} from './support.mjs';

await loadExtras();

const filter = () => random([3, 2, 2, 3], 1);
const OPS = {
  maxPool: (x, strides, pad, mode) => tf.maxPool(x, 3, strides, pad, mode),
  avgPool: (x, strides, pad, mode) => tf.avgPool(x, 3, strides, pad, mode),
  avgPool3d: (x, strides, pad, mode) =>
    tf.avgPool3d(x.expandDims(1), [1, 3, 3], [1, ...strides], pad && 'same', pad ? undefined : mode),
  conv2d: (x, strides, pad, mode) => tf.conv2d(x, filter(), strides, pad, 'NHWC', 1, mode),
  'conv2d with channels first': (x, strides, pad, mode) =>
    tf.conv2d(x.transpose([0, 3, 1, 2]), filter(), strides, pad, 'NCHW', 1, mode),
  'conv2d by its filter': (x, strides, pad, mode) =>
    tf.conv2d(random([1, 12, 11, 4], 2), x.transpose([1, 2, 0, 3]).tile([1, 1, 2, 1]), strides, pad, 'NHWC', 1, mode),
  depthwiseConv2d: (x, strides, pad, mode) => tf.depthwiseConv2d(x, filter(), strides, pad, 'NHWC', 1, mode),
  resizeNearestNeighbor: (x, [rows, columns], pad) =>
    tf.image.resizeNearestNeighbor(x, [2 * rows, 4 * columns], false, pad === 1),
  resizeBilinear: (x, [rows, columns], pad) => tf.image.resizeBilinear(x, [2 * rows, 4 * columns], false, pad === 1),
};

for (const [name, op] of Object.entries(OPS)) {
  test(`${name} has the true gradient for any strides, padding and rounding`, () => {
    const {int, pick} = seeded(1);
    for (let round = 0; round < 40; round++) {
      const x = random([2, int(4, 8), int(4, 8), 2], round);
      const options = [[int(1, 3), int(1, 3)], int(0, 1), pick([undefined, 'floor', 'round', 'ceil'])];
      const y = op(x, ...options);
      const dy = random(y.shape, round + 100);
      const dx = tf.grad((input) => op(input, ...options))(x, dy);
      const [got, want] = [dx.mul(x), dy.mul(y)].map((terms) => terms.sum().arraySync());
      assert.ok(Math.abs(got - want) < 1e-3, `[${x.shape}] with ${JSON.stringify(options)}: got ${got}, want ${want}`);
    }
  });
}
