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
  assert.deepEqual([x.sum(), x.mean(), x.argMax(), x.prod()].map(Number), [size, 1, 0, 1]);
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
    total(() => x.slice(0, 9 << 20).cast('int64')),
    9 << 20,
  );
});

test('nor do einsum, searches, comparisons and losses', () => {
  const size = 34 << 20;
  const x = tf.ones([size / 1024, 1024], 'uint8');
  const labels = tf.zeros([size / 1024], 'int32');
  const {losses} = tf;
  for (const [compute, want] of [
    [() => tf.einsum('ij,j->i', x, tf.ones([1024])).mean(), 1024],
    [() => tf.einsum('ij,->', x, tf.scalar(1)), size],
    [() => tf.einsum('ij,ij->i', x, x).max(), 0],
    [
      () =>
        x
          .reshape([-1, 8, 8])
          .matMul(tf.ones([8, 1], 'uint8'))
          .max(),
      8,
    ],
    [
      () =>
        tf
          .ones([size / 4096, 1], 'uint8')
          .matMul(tf.ones([1, 4096], 'uint8'))
          .sum(),
      size,
    ],
    [() => tf.fused.matMul({a: x, b: tf.ones([1024, 1]), bias: [-1018], activation: 'relu'}).mean(), 6],
    [() => tf.image.rgbToGrayscale(x.flatten().slice(1).reshape([-1, 3])).max(), 1],
    [() => tf.unique(x).values.sum(), 1024],
    [() => tf.upperBound(x.flatten(), [0, 1]).sum(), size],
    [() => tf.denseBincount(x, x, 2).sum(), size],
    [() => tf.unsortedSegmentSum(x, x, 2).sum(), size],
    [() => tf.unsortedSegmentMean(x, labels, 1).sum(), 1024],
    [() => tf.histogram(x.cast('bool')).counts.sum(), size],
    [() => tf.allClose(x, x), 1],
    [() => tf.isClose(x.slice(0, size / 2048), 1).sum(), size / 2],
    [() => losses.computeWeightedLoss(x, x), 1],
    [() => losses.absoluteDifference(x, x), 0],
    [() => losses.meanSquaredError(x, x, x), 0],
    [() => losses.huberLoss(x, x), 0],
    [() => losses.hingeLoss(x, x), 0],
    [() => losses.logLoss(x, x).round().abs(), 0],
    [() => losses.sigmoidCrossEntropy(x, x).mul(100).round(), 31],
    [() => losses.softmaxCrossEntropy(x, x).round(), 7098],
    [() => losses.cosineDistance(x, x, 1), -1023],
  ]) {
    assert.equal(
      tf.tidy(() => Number(compute())),
      want,
      String(compute),
    );
  }
});

test('a running sum needs room for little more than its result', () => {
  const size = 9 << 20;
  const totals = tf.ones([size], 'uint8').cumsum();
  assert.equal(Number(totals.slice(size - 1)), size);
});

test('a quantile needs room for one copy', () => {
  const x = tf.ones([50 << 20], 'uint8');
  assert.equal(x.median().arraySync(), 1);
  assert.deepEqual(x.reshape([-1, 2]).quantile(0.9, 0).arraySync(), [1, 1]);
});
