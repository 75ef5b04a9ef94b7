// An op that converts a large input does so in parts.
import assert from 'node:assert/strict';
import {setFlagsFromString} from 'node:v8';
import * as tf from 'tilewise';
import {test} from '../support/index.mjs';

// 132 MiB, set before the module starts.
setFlagsFromString('--wasm-max-mem-pages=2112');

test('reductions, products and elementwise ops need no room for a converted copy', () => {
  const size = 34 << 20;
  const x = tf.ones([size], 'uint8');
  const total = (compute) => tf.tidy(() => Number(compute().sum().arraySync()));
  assert.deepEqual(
    [x.sum(), x.mean(), x.argMax(), x.prod()].map((result) => result.arraySync()),
    [size, 1, 0, 1],
  );
  for (const compute of [
    () => x.cast('bool').reshape([-1, 4096]).sum(0),
    () => x.cast('int8').reshape([-1, 32]).min(1).sum().mul(32),
    () => x.greater(tf.scalar(0.5)),
    () => x.floorDiv(x),
    () => tf.variance(x).add(size),
    () => tf.std(x.reshape([-1, 4]), 0).add(size / 4),
    () => tf.norm(x, 1),
    () => tf.norm(x.reshape([-1, 1024]), 2, 1).square(),
    () =>
      tf
        .logSumExp(x.reshape([-1, 1024]), 1)
        .sub(Math.log(1024))
        .round()
        .mul(1024),
    () => tf.bincount(x, [], 2),
    () => tf.histogram(x).counts,
    () => x.reshape([-1, 1024]).matMul(tf.ones([1024, 1])),
    () => tf.ones([1, 1024]).matMul(x.reshape([-1, 1024]), false, true),
    () => tf.unsortedSegmentSum(x.cast('bool').reshape([-1, 1024]), tf.zeros([size / 1024], 'int32'), 2),
    () =>
      tf
        .unsortedSegmentMax(x.reshape([-1, 1024]), tf.zeros([size / 1024], 'int32'), 1)
        .sum()
        .mul(size / 1024),
    () =>
      tf
        .topk(x.reshape([-1, 1024]), 2)
        .values.sum()
        .mul(512),
  ]) {
    assert.equal(total(compute), size, String(compute));
  }
  assert.equal(
    total(() =>
      x
        .slice(0, size / 2)
        .cumsum()
        .slice(size / 2 - 1),
    ),
    size / 2,
  );
  assert.equal(
    total(() => x.slice(0, 9 << 20).cast('int64')),
    9 << 20,
  );
});
