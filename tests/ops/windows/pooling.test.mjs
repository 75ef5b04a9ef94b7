import * as tf from 'tilewise';
import {FLOATS, REALS, assertRefuses, assertTensor, reader, seeded, sizeOf, test} from '../../support/index.mjs';
import {randomWindow, refuses, slide} from '../../support/windows.mjs';

const largest = (values) => values.reduce((a, b) => (b > a ? b : a), values[0] ?? -Infinity);
const mean = (values) => values.reduce((a, b) => a + b, 0) / Math.max(values.length, 1);

function reference(x, window, combine) {
  const [values, channels] = [x.dataSync(), x.shape.at(-1)];
  return slide(x.shape, window, channels, (taps, channel) => {
    const places = taps.map(([pixel]) => pixel * channels + channel);
    return combine(
      places.map((place) => values[place]),
      places,
    );
  });
}

function randomCase(random, axes, dtype, dilated = false) {
  const each = (low, high) => Array.from({length: axes}, () => random.int(low, high));
  const [lengths, size] = [each(1, axes === 2 ? 11 : 5), each(2, 4)];
  const x = random.tensor([random.int(1, 2), ...lengths, random.pick([1, 2, 3, 4, 5, 15, 16, 17, 33])], dtype);
  const steps = dilated ? {strides: each(1, 1), dilations: each(1, 3)} : {strides: each(1, 3)};
  const window = randomWindow(random, lengths, size, steps);
  return {x, window, options: [size, window.strides, window.pad], label: JSON.stringify([dtype, x.shape, window])};
}

test('maxPool and avgPool match a plain loop over two and three axes', () => {
  const random = seeded(1);
  for (let i = 0; i < 160; i++) {
    const [axes, dtype] = [i % 4 ? 2 : 3, i % 5 ? 'float32' : 'float64'];
    const {x, window, options, label} = randomCase(random, axes, dtype);
    const [max, avg] = axes === 2 ? [tf.maxPool, tf.avgPool] : [tf.maxPool3d, tf.avgPool3d];
    assertTensor(max(x, ...options), ...reference(x, window, largest), {dtype, label});
    const tolerance = dtype === 'float32' ? 1e-6 : 1e-14;
    assertTensor(avg(x, ...options), ...reference(x, window, mean), {dtype, tolerance, label});
  }
});

test('maxPool skips NaN under any tap', () => {
  const random = seeded(9);
  for (const [size, stride] of [
    [[1, 3], 1],
    [[3, 3], 1],
    [[3, 3], 2],
    [[2, 2], 2],
    [[4, 2], 3],
  ]) {
    // prettier-ignore
    const values = random.tensor([1, 7, 9, 17]);
    const [x, window] = [
      tf.where(values.less(-0.5), NaN, values),
      randomWindow(random, [7, 9], size, {strides: [stride, stride]}),
    ];
    assertTensor(
      tf.maxPool(x, size, stride, window.pad),
      ...reference(x, window, (taps) => largest([-Infinity, ...taps])),
    );
  }
});

test('pool dilates its window', () => {
  const random = seeded(2);
  for (let i = 0; i < 60; i++) {
    const {x, window, label} = randomCase(random, 2, 'float32', true);
    const pooled = (kind) => x.pool(window.filter, kind, window.pad, window.dilations);
    assertTensor(pooled('max'), ...reference(x, window, largest), {label});
    assertTensor(pooled('avg'), ...reference(x, window, mean), {tolerance: 1e-6, label});
  }
});

test('pooling is right across tasks', () => {
  const random = seeded(3);
  const [x, window] = [random.tensor([3, 41, 39, 37]), randomWindow(random, [41, 39], [3, 3], {strides: [2, 2]})];
  assertTensor(tf.maxPool(x, 3, 2, window.pad), ...reference(x, window, largest));
  assertTensor(tf.avgPool(x, 3, 2, window.pad), ...reference(x, window, mean), {tolerance: 1e-6});
  const first = (values, places) => places[values.indexOf(largest(values))];
  assertTensor(tf.maxPoolWithArgmax(x, 3, 2, window.pad, true).indexes, ...reference(x, window, first));
});

test('maxPoolWithArgmax finds the first maximum in every ordered dtype', () => {
  const random = seeded(4);
  for (const dtype of [...REALS, ...REALS]) {
    const {x, window, options, label} = randomCase(random, 2, dtype);
    const includeBatch = random.int(0, 1) === 1;
    const {result, indexes} = tf.maxPoolWithArgmax(x, ...options, includeBatch);
    const period = includeBatch ? x.size : sizeOf(x.shape.slice(1));
    const first = (values, places) => places[values.indexOf(largest(values))] % period;
    assertTensor(result, ...reference(x, window, largest), {dtype, label});
    assertTensor(indexes, ...reference(x, window, first), {dtype: 'int32', label});
  }
});

test('maxPool keeps integers that a float would round', () => {
  for (const [dtype, big] of [
    ['int32', 2 ** 31 - 1],
    ['int64', 2n ** 63n - 1n],
    ['uint64', 2n ** 64n - 1n],
  ]) {
    const one = typeof big === 'bigint' ? 1n : 1;
    assertTensor(tf.maxPool(tf.tensor([big - one, big, one], [1, 3, 1], dtype), [1, 3], 1, 'valid'), [1, 1, 1], [big]);
  }
});

test('a long mean does not drift', () => {
  const length = 300_000;
  assertTensor(tf.avgPool(tf.fill([1, length, 1], 0.1), [1, length], 1, 'valid'), [1, 1, 1], [Math.fround(0.1)]);
});

test('a window far larger than the image costs no more than the image', () => {
  const x = tf.range(0, 4).reshape([2, 2, 1]);
  assertTensor(tf.maxPool(x, 1e9, 1, 'same'), [2, 2, 1], () => 3);
  assertTensor(tf.maxPool(x.toInt(), 1e9, 1, 'same'), [2, 2, 1], () => 3);
  assertTensor(tf.avgPool(x, 1e9, 1, 'same'), [2, 2, 1], () => 1.5);
  assertTensor(tf.avgPool(tf.zeros([1, 0, 2 ** 30, 1]), 1, 2 ** 30, 1), [1, 1, 2, 1], () => 0);
});

test('dilation2d adds the filter before taking the maximum', () => {
  const random = seeded(5);
  for (const dtype of [...FLOATS, 'int32'].flatMap((dtype) => Array(10).fill(dtype))) {
    const {x, window, label} = randomCase(random, 2, dtype, dtype !== 'int32');
    const [channels, round] = [x.shape[3], dtype === 'float32' ? Math.fround : Number];
    const filter = random.tensor([...window.filter, channels], dtype);
    const [values, heights] = [x.dataSync(), filter.dataSync()];
    const want = slide(x.shape, window, channels, (taps, channel) =>
      largest(
        taps.map(([pixel, tap]) => round(values[pixel * channels + channel] + heights[tap * channels + channel])),
      ),
    );
    assertTensor(x.dilation2d(filter, window.strides, window.pad, window.dilations), ...want, {dtype, label});
  }
});

test('batchNorm broadcasts its statistics along any axes', () => {
  const random = seeded(6);
  for (const [dtype, tolerance] of [
    ['float32', 1e-5],
    ['float64', 1e-13],
  ]) {
    for (const shape of [[], [19], [1, 3, 1, 1], [2, 3, 5, 19]]) {
      const x = random.tensor([2, 3, 5, 19], dtype);
      const [centre, spread, offset, scale] = [0, 1.5, 0, 0].map((shift) => random.tensor(shape, dtype).add(shift));
      const [at, m, v, o, s] = [x, centre, spread, offset, scale].map(reader);
      const plain = (i) => (at(i) - m(i)) / Math.sqrt(v(i) + 0.001);
      assertTensor(x.batchNorm(centre, spread), x.shape, plain, {dtype, tolerance});
      assertTensor(tf.batchNorm4d(x, centre, spread, offset, scale), x.shape, (i) => plain(i) * s(i) + o(i), {
        tolerance,
      });
    }
  }
});

test('localResponseNormalization sums the squares of neighbouring channels', () => {
  const random = seeded(7);
  for (const [channels, radius, dtype] of [
    [1, 2],
    [3, 0],
    [7, 1],
    [40, 5],
    [9, 1e9],
    [6, 2, 'float64'],
  ]) {
    const x = random.tensor([2, 3, channels], dtype);
    const at = reader(x);
    const want = ([y, column, channel]) => {
      let sum = 0;
      for (let c = 0; c < channels; c++) if (Math.abs(c - channel) <= radius) sum += at([y, column, c]) ** 2;
      return at([y, column, channel]) * (2 + 0.3 * sum) ** -0.75;
    };
    assertTensor(x.localResponseNormalization(radius, 2, 0.3, 0.75), x.shape, want, {tolerance: dtype ? 1e-13 : 1e-6});
  }
});

test('these ops refuse what does not fit', () => {
  const x = tf.ones([1, 4, 4, 2]);
  assertRefuses(() => tf.maxPool(x, 5, 1, 'valid'), /^maxPool: .*spans 5/);
  assertRefuses(() => tf.maxPool(x, -1, 1, 'same'), /positive/);
  refuses(tf.fill([2, 2, 1], 'a'), (bad) => tf.maxPool(bad, 2, 1, 'same'), /string/);
  refuses(x.toInt(), (bad) => tf.avgPool(bad, 2, 1, 'same'), /int32/);
  assertRefuses(() => tf.pool(x, 2, 'sum', 'same'), /poolingType/);
  refuses(tf.ones([2, 2, 3]), (bad) => tf.dilation2d(x, bad, 1, 'same'), /channels/);
  assertRefuses(() => tf.batchNorm(x, [0, 0, 0], [1, 1]), /mean of shape \[3\]/);
  assertRefuses(() => tf.localResponseNormalization(x, -1), /depthRadius/);
});
