// Holds convolve to its defining sum. tests/ops/numpy.test.mjs has the modes and dtypes of short vectors, from NumPy.
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, FLOATS, seeded, test} from '../../support/index.mjs';

const random = seeded(1);
/** On both sides of the change of method, and with one block and with several. */
const LENGTHS = [[1, 1], [40, 3], [700, 17], [300, 128], [129, 129], [130, 500], [3000, 131]]; // prettier-ignore

function plainConvolution(a, v, zero = 0) {
  const [signal, filter] = [a.dataSync(), v.dataSync()];
  const sums = Array(a.size + v.size - 1).fill(zero);
  signal.forEach((x, i) => filter.forEach((y, j) => (sums[i + j] += x * y)));
  return sums;
}

function assertModes(a, v, full, options) {
  const [long, short] = [Math.max(a.size, v.size), Math.min(a.size, v.size)];
  for (const [mode, count] of Object.entries({full: full.length, same: long, valid: long - short + 1})) {
    const label = `${a.dtype} ${a.size} by ${v.size}, ${mode},`;
    const want = full.slice((full.length - count) >> 1);
    assertTensor(tf.convolve(a, v, mode), [count], want, {dtype: a.dtype, label, ...options});
  }
}

const toleranceOf = (dtype) => (dtype === 'float32' ? 1e-5 : 1e-13);

test('floats match the defining sum', () => {
  for (const dtype of FLOATS) {
    for (const lengths of LENGTHS) {
      const [a, v] = lengths.map((length) => random.tensor([length], dtype));
      assertModes(a, v, plainConvolution(a, v), {tolerance: toleranceOf(dtype)});
    }
  }
});

test('NaN and infinities reach only the results that they are part of', () => {
  const SPECIALS = [[NaN], [Infinity], [-Infinity, 0], [Infinity, -Infinity]]; // prettier-ignore
  const sprinkled = (length, specials, dtype) => {
    const values = Array.from({length}, () => random.next() - 0.01);
    for (const special of specials) values[random.int(0, length - 1)] = special;
    return tf.tensor(values, [length], dtype);
  };
  for (const dtype of FLOATS) {
    for (const [n, m] of LENGTHS) {
      for (const specials of SPECIALS) {
        for (const [inA, inV] of [
          [specials, []],
          [[], specials],
          [specials, specials],
        ]) {
          const [a, v] = [sprinkled(n, inA, dtype), sprinkled(m, inV, dtype)];
          assertModes(a, v, plainConvolution(a, v), {tolerance: toleranceOf(dtype)});
        }
      }
    }
  }
});

test('huge values do not overflow on the way', () => {
  const [a, v] = [random.tensor([400], 'float64').add(2), random.tensor([200], 'float64').add(2)];
  const scaled = tf.convolve(a.mul(2 ** 1020), v.mul(2 ** -100));
  assertTensor(scaled.div(2 ** 920), [599], plainConvolution(a, v), {tolerance: 1e-12});
});

test('integers are exact over the whole range of their dtype', () => {
  const words = (length) => Uint32Array.from({length: 2 * length}, () => random.int(0, 2 ** 32 - 1));
  for (const dtype of ['int8', 'uint16', 'int32', 'int64', 'uint64']) {
    for (const lengths of [
      [40, 3],
      [130, 500],
    ]) {
      const [a, v] = lengths.map((length) => tf.tensor(new BigInt64Array(words(length).buffer)).cast(dtype));
      const sums = BigInt64Array.from(plainConvolution(a.cast('int64'), v.cast('int64'), 0n));
      assertModes(a, v, tf.tensor(sums).cast(dtype).dataSync());
    }
  }
});

test('long vectors of equal integers, whose rounding errors add up most, are exact', () => {
  const length = 1 << 17;
  for (const value of [5791n, 2n ** 22n - 1n]) {
    const x = tf.fill([length], value, 'int64');
    const want = ([at]) => value * value * BigInt(length - Math.abs(at - length + 1));
    assertTensor(tf.convolve(x, x), [2 * length - 1], want);
  }
});

test('a compiled function follows the values of each call', () => {
  const compiled = tf.compile((a, v) => tf.correlate(a, v, 'same'));
  const [a, v] = [random.tensor([400]), random.tensor([200])];
  for (const signal of [a, a, a, tf.concat([a.slice(1), [NaN]]), a]) {
    assertTensor(compiled(signal, v), [400], tf.correlate(signal, v, 'same').dataSync(), {tolerance: 1e-6});
  }
  compiled.dispose();
});

test('bad input is refused', () => {
  assertRefuses(() => tf.convolve([], [1]), /^convolve: a must be a vector of one or more numbers, got float32 \[0\]/);
  assertRefuses(() => tf.correlate([1], [[1]]), /^correlate: v must be a vector/);
  assertRefuses(() => tf.convolve([1], [1], 'causal'), /^convolve: mode must be 'full', 'same' or 'valid'/);
  assertRefuses(() => tf.fft2([1, 2]), /^fft2: input must have two last axes that are not empty, got shape \[2\]/);
  assertRefuses(() => tf.fftshift([1, 2], 1), /^fftshift: axis/);
  assertRefuses(() => tf.fftfreq(0), /^fftfreq: n must be 1 or more/);
  assertRefuses(() => tf.rfftfreq(4, 0), /^rfftfreq: spacing must be other than 0/);
});

test('int32 beside floats gives float64, as in NumPy', () => {
  const times = tf.tensor([1700000001, 1700000003], [2], 'int32');
  for (const halves of [[0.5, 0.5], tf.tensor([0.5, 0.5])]) {
    assertTensor(tf.convolve(times, halves, 'valid'), [1], [1700000002], {dtype: 'float64'});
  }
});
