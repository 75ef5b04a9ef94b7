// The windows that share one loop over runs of pixels: rows long enough for many vectors, and the whole range of each dtype.
import * as tf from 'tilewise';
import {INTEGERS, assertTensor, seeded, sizeOf, test} from '../../support/index.mjs';
import {randomWindow, refuses, slide} from '../../support/windows.mjs';

const largest = (values) => values.reduce((a, b) => (b > a ? b : a));
const total = (values) => values.reduce((a, b) => a + b, 0);

function anyBits(random, shape, dtype) {
  const word = () => BigInt(random.int(0, 2 ** 32 - 1));
  return tf.tensor(
    BigUint64Array.from({length: sizeOf(shape)}, () => (word() << 32n) | word()),
    shape,
    dtype,
  );
}

function* cases(seed, dtypes, count) {
  const random = seeded(seed);
  for (let i = 0; i < count; i++) {
    const [dtype, channels] = [dtypes[i % dtypes.length], random.pick([1, 1, 2, 3, 5, 9, 70])];
    const lengths = [random.int(1, 5), random.int(1, channels === 1 && i % 3 === 0 ? 1300 : 70)];
    const [shape, size] = [
      [random.int(1, 2), ...lengths, channels],
      [random.int(2, 5), random.int(1, 5)],
    ];
    const window = randomWindow(random, lengths, size, {strides: [random.int(1, 2), random.int(1, 4)]});
    const make = (of) => (INTEGERS.includes(dtype) ? anyBits(random, of, dtype) : random.tensor(of, dtype));
    const [x, filter] = [make(shape), make([...size, channels])];
    const [values, weights] = [x.dataSync(), filter.dataSync()];
    const want = (combine) =>
      slide(shape, window, channels, (taps, channel) => {
        const places = taps.map(([pixel]) => pixel * channels + channel);
        const inputs = places.map((place) => values[place]);
        return combine(
          inputs,
          places,
          taps.map(([, tap]) => weights[tap * channels + channel]),
        );
      });
    yield {x, filter, size, options: [window.strides, window.pad], want, dtype, label: JSON.stringify([dtype, window])};
  }
}

test('maxPool and maxPoolWithArgmax match a plain loop', () => {
  for (const {x, size, options, want, dtype, label} of cases(1, [...INTEGERS, 'float32', 'float64', 'bool'], 110)) {
    assertTensor(x.maxPool(size, ...options), ...want(largest), {dtype, label});
    const first = (values, places) => places[values.indexOf(largest(values))] % (x.size / x.shape[0]);
    assertTensor(x.maxPoolWithArgmax(size, ...options).indexes, ...want(first), {label});
  }
});

test('avgPool and depthwiseConv2d in float64 match a plain loop', () => {
  for (const {x, filter, size, options, want, dtype, label} of cases(2, ['float64'], 40)) {
    const check = {dtype, tolerance: 1e-14, label};
    assertTensor(x.avgPool(size, ...options), ...want((values) => total(values) / values.length), check);
    const product = (values, _, weights) => total(values.map((value, i) => value * weights[i]));
    assertTensor(x.depthwiseConv2d(filter.expandDims(3), ...options), ...want(product), check);
  }
});

test('dilation2d matches a plain loop, and a sum that leaves a narrow dtype wraps after the comparison', () => {
  for (const {x, filter, options, want, dtype, label} of cases(
    3,
    ['float32', 'float64', 'uint8', 'int16', 'int32'],
    50,
  )) {
    const [shape, sums] = want((values, _, weights) => largest(values.map((value, i) => value + weights[i])));
    assertTensor(x.dilation2d(filter, ...options), shape, x.dataSync().constructor.from(sums), {dtype, label});
  }
});

test('a convolution of divided bytes names both dtypes and advises a cast of the input', () => {
  const [x, filter] = [tf.ones([2, 2, 1], 'uint8').div(255), tf.ones([1, 1, 1, 1])];
  for (const convolve of [tf.conv2d, tf.depthwiseConv2d]) {
    const message = /x has dtype float64 and filter has dtype float32; cast x to float32$/;
    refuses(x, (input) => convolve(input, filter, 1, 'same'), message);
  }
});
