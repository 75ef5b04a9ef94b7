// Converting a large input in parts gives what converting it whole would.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {seeded, sizeOf, test} from '../support/index.mjs';

const random = seeded(1);

/** Its values repeat with a period that no length divides, and a few stand out. */
function large(shape, dtype) {
  const pattern = random.tensor([100003], 'int8').dataSync();
  const values = new Int16Array(sizeOf(shape));
  for (let at = 0; at < values.length; at += pattern.length) values.set(pattern.subarray(0, values.length - at), at);
  for (let i = 0; i < 50; i++) values[random.int(0, values.length - 1)] = random.pick([-120, 120, -1]);
  return tf.tensor(values, shape, dtype);
}

function assertSame(got, want, label) {
  assert.deepEqual(got.shape, want.shape, label);
  assert.ok(
    tf.tidy(() => got.equal(want).all().arraySync()),
    label,
  );
}

// Each is a little over the 2^23 elements that are converted whole, and is cut in another way.
const CASES = [
  [[1, 8400001, 1], 'uint8'],
  [[2, 1400001, 3], 'int8'],
  [[2, 259, 16385], 'int16'],
  [[28001, 101, 3], 'uint16'],
  [[1, 30, 280001], 'bool'],
];

test('reductions in parts match those of a converted copy', () => {
  for (const [shape, dtype] of CASES) {
    tf.tidy(() => {
      const x = large(shape, dtype);
      const wide = x.cast('int64');
      for (const reduce of [
        (x) => x.sum(1),
        (x) => x.min(1),
        (x) => x.argMax(1),
        (x) => x.argMin(1),
        (x) => x.cumsum(1),
        (x) => x.cumsum(1, true),
        (x) => x.cumsum(1, false, true),
        (x) => x.cumsum(1, true, true),
        (x) => tf.topk(x.reshape([shape[0], -1]), 3).indices,
      ]) {
        tf.tidy(() => assertSame(reduce(x), reduce(wide), `${reduce} of ${dtype} [${shape}]`));
      }
      assertSame(x.mean(1), x.cast('float64').mean(1).cast('float32'), `mean of ${dtype} [${shape}]`);
    });
  }
  const odd = tf.tidy(() => large([8400001], 'int8').mod(2).mul(2).add(1));
  assertSame(odd.cumprod(0, true), odd.cast('int64').cumprod(0, true), 'cumprod');
});

test('elementwise ops in parts match those of converted copies', () => {
  for (const [shape, dtype] of CASES) {
    tf.tidy(() => {
      const x = large(shape, dtype);
      const wide = x.cast('float32');
      for (const axis of [0, 1, 2]) {
        const y = random.tensor(shape.slice(axis).map((length, i) => (i || length > 1e6 ? 1 : length)));
        tf.tidy(() => assertSame(y.sub(x), y.sub(wide), `${dtype} [${shape}] from [${y.shape}]`));
      }
      const mask = x.greater(0);
      tf.tidy(() => assertSame(tf.where(mask, x, tf.scalar(0.5)), tf.where(mask, wide, 0.5), `where of ${dtype}`));
      assertSame(wide.cast(dtype), x, `cast to ${dtype}`);
    });
  }
  const [column, row] = [large([4200, 1], 'int8'), large([2003], 'int8').abs().maximum(1)];
  assertSame(column.mod(row), column.cast('int32').mod(row.cast('int32')), 'mod');
});

test('products in parts match those of converted copies', () => {
  // The large operand is cut along its rows, its columns or the depth, on either side and either way up.
  for (const [rows, depth, columns] of [
    [84001, 100, 2],
    [2, 100, 84001],
    [65, 130001, 2],
    [2, 130001, 65],
  ]) {
    for (const [flipA, flipB, dtype] of [
      [false, false, 'float32'],
      [true, true, 'int8'],
      [false, true, 'int32'],
    ]) {
      tf.tidy(() => {
        const shapes = [flipA ? [depth, rows] : [rows, depth], flipB ? [2, columns, depth] : [depth, columns]];
        // Values this small keep every float32 sum exact.
        const [a, b] = shapes.map((shape) =>
          tf.sign(large(shape, 'int8')).cast(sizeOf(shape) > 2 ** 23 ? 'int8' : dtype),
        );
        const want = tf.matMul(a.cast('float32'), b.cast('float32'), flipA, flipB).cast('int32').cast(dtype);
        const got = tf.matMul(a, b, flipA, flipB);
        assert.equal(got.dtype, dtype);
        assertSame(got, want, `[${a.shape}] by [${b.shape}] in ${dtype}`);
      });
    }
  }
});

test('rows and segments in parts match those of converted copies', () => {
  for (const [shape, dtype] of [
    [[8401, 1000], 'uint8'],
    [[1, 28001, 300], 'int16'],
  ]) {
    tf.tidy(() => {
      const x = large(shape, dtype);
      for (const name of ['logSoftmax', 'layerNorm']) assertSame(tf[name](x), tf[name](x.cast('float32')), name);
      const levels = x.abs().flatten();
      assertSame(tf.bincount(levels, [], 90), tf.bincount(levels.cast('int32'), [], 90), 'bincount');
      const rows = x.reshape([-1, shape.at(-1)]);
      const bins = rows.abs();
      assertSame(tf.denseBincount(bins, rows, 90), tf.denseBincount(bins, rows.cast('float64'), 90), 'denseBincount');
      const ids = tf.range(0, rows.shape[0], 1, 'int32').floorDiv(5000).sub(tf.scalar(1, 'int32'));
      for (const name of ['unsortedSegmentSum', 'unsortedSegmentMax', 'unsortedSegmentMin']) {
        const segments = ids.max().arraySync() + 1;
        assertSame(tf[name](rows, ids, segments), tf[name](rows.cast('float64'), ids, segments), name);
      }
    });
  }
});

test('statistics in parts match those of a converted copy', () => {
  for (const [shape, dtype] of [...CASES.slice(1), [[2100, 1, 2003], 'int32']]) {
    tf.tidy(() => {
      const x = large(shape, dtype);
      const [wide, small] = [x.cast('float64'), x.slice([0, 0, 0], [1, 1, 1])];
      for (const statistic of [
        (x) => tf.variance(x),
        (x) => tf.variance(x, [0, -2], true),
        (x) => tf.std(x, -1),
        (x) => tf.logSumExp(x, [1, 2]),
        (x) => tf.norm(x, 'euclidean', 1, true),
        (x) => tf.norm(x, 1, [2, 0]),
        (x) => tf.norm(x, Infinity, 1),
        (x) => tf.norm(x, -Infinity, 2),
      ]) {
        tf.tidy(() => {
          const [got, want, label] = [statistic(x), statistic(wide), `${statistic} of ${dtype} [${shape}]`];
          assert.deepEqual([got.dtype, got.shape], [statistic(small).dtype, want.shape], label);
          assert.ok(tf.allClose(got, want, 1e-5, 1e-5), label);
        });
      }
    });
  }
});

test('searches in parts match those of converted copies', () => {
  const [many, few] = [large([2, 4200001], 'int8'), large([2, 50], 'int8')];
  const sortedMany = tf.range(0, 4200001, 1, 'int32').floorDiv(20000).sub(100).cast('int8').broadcastTo(many.shape);
  for (const [sorted, values] of [
    [few.sort(), many],
    [sortedMany, few],
  ]) {
    assertSame(tf.upperBound(sorted, values), tf.upperBound(sorted.cast('int32'), values.cast('int32')), 'upperBound');
  }
});

test('losses in parts match those of converted copies', () => {
  const [a, b] = [large([8401, 1000], 'int8'), large([8401, 1000], 'uint8')];
  const [wideA, wideB] = [a.cast('float64'), b.cast('float64')];
  for (const weights of [null, random.tensor([1000]).abs(), a.greater(0)]) {
    for (const reduction of [tf.Reduction.NONE, tf.Reduction.MEAN, undefined]) {
      tf.tidy(() => {
        const got = tf.losses.meanSquaredError(a, b, weights, reduction);
        const want = tf.losses.meanSquaredError(wideA, wideB, weights, reduction);
        assert.deepEqual([got.dtype, got.shape], ['float32', want.shape]);
        assert.ok(tf.allClose(got, want), `reduction ${reduction}`);
      });
    }
  }
  const [got, want] = [b, wideB].map((labels) => tf.losses.softmaxCrossEntropy(labels, a, null, 0, tf.Reduction.NONE));
  assert.ok(tf.allClose(got, want));
  assertSame(tf.isClose(a, b, 0, 20), tf.isClose(wideA, wideB, 0, 20), 'isClose');
});
