// Holds the functions that come from NumPy and TensorFlow to their recorded results (tests/vectors/numpy).
import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import * as tf from 'tilewise';
import * as linalg from 'tilewise/linalg';
import {assertRefuses, assertTensor, seeded, test} from '../support/index.mjs';

const read = (name) => JSON.parse(readFileSync(new URL(`../vectors/numpy/${name}.json`, import.meta.url), 'utf8'));
const CASES = ['results', 'signals', 'fits'].flatMap((file) =>
  read(file).map((each, at) => ({...each, label: `${file}.json:${at + 2}`})),
);
const TOLERANCES = {float32: 1e-5, float64: 1e-12};

/** Eigenvalues come in no particular order, so they were recorded by their rising real and then imaginary parts. */
function sortedEig(a) {
  const {values, vectors} = linalg.eig(a);
  const order = values.real().add(values.imag().mul(1e-3)).argsort();
  return {values: values.gather(order), vectors: vectors.gather(order, 1)};
}

const lookUp = (name) =>
  (name === 'eig' ? sortedEig : linalg[name]) ?? name.split('.').reduce((scope, key) => scope[key], tf);

function decode(value) {
  if (Array.isArray(value)) return value.map(decode);
  if (value?.real) return tf.complex(decode(value.real), decode(value.imag));
  if (!value?.dtype) return value;
  const items = value.values.split(' ').filter(Boolean);
  return tf.tensor(items.map(value.dtype.endsWith('int64') ? BigInt : Number), value.shape, value.dtype);
}

/** Where the result is an object, only the parts that are unique were recorded. */
function compare(got, want, label) {
  if (typeof want === 'boolean') return assert.equal(got, want, label);
  if (want.real) assert.match(got.dtype, /^complex/, label);
  if (want.real) return ['real', 'imag'].forEach((part) => compare(got[part](), want[part], `${label}.${part}`));
  if (!want.dtype) return Object.keys(want).forEach((key) => compare(got[key], want[key], `${label}.${key}`));
  assertTensor(got, want.shape, decode(want).dataSync(), {dtype: want.dtype, tolerance: TOLERANCES[want.dtype], label});
}

for (const name of new Set(CASES.map((each) => each.name))) {
  test(`${name} gives the recorded results`, () => {
    for (const each of CASES) {
      if (each.name === name) compare(lookUp(name)(...each.arguments.map(decode)), each.want, each.label);
    }
  });
}

test('isin tells apart int64 and uint64 that share a float64 or their bits', () => {
  const padding = Array.from({length: 20}, (_, at) => BigInt(at));
  const values = tf.tensor([2n ** 64n - 1n, 2n ** 53n, 2n ** 53n + 1n, ...padding], undefined, 'uint64');
  assertTensor(tf.isin([-1n, 2n ** 53n + 1n, 2n ** 53n + 2n, 3n], values), [4], [0, 1, 0, 1]);
});

test('a histogram of many narrow integers is that of the same values in int32', () => {
  for (const dtype of ['int8', 'uint8', 'int16', 'uint16']) {
    const x = seeded(3).tensor([70001], 'int32').mul(tf.scalar(331, 'int32')).cast(dtype);
    for (const options of [[], [7, [-50.5, 100]], [[-40000, -3, 0, 0.5, 127, 255]]]) {
      const [got, want] = [x, x.cast('int32')].map((values) => tf.histogram(values, ...options));
      assertTensor(got.counts, want.counts.shape, want.counts.dataSync(), {dtype: 'int32', label: dtype});
    }
  }
});

test('what NumPy refuses is refused, by name', () => {
  const wide = [
    [1, 2, 3],
    [4, 5, 6],
  ];
  for (const [name, args, reason] of [
    ['quantile', [[1, 2], 50], 'q must be from 0 to 1, got 50'],
    ['median', [wide, [1, -1]], 'names axis 1 twice'],
    ['histogram', [[1, NaN]], 'x spans NaN to NaN; give a finite range'],
    ['histogram', [[1], 0], 'bins must be 1 or more'],
    ['histogram', [[1], 2, [1, 0]], 'range must be finite and not falling'],
    ['histogram', [[1], [0, 2, 1]], 'edges in bins must not fall'],
    ['histogram', [Float64Array.of(1e17, 1e17), 4], 'float64 cannot tell 4 bins apart'],
    ['histogram', [[1e6, 1e6 + 1], 100], 'float32 cannot tell 100 bins apart from 1000000 to 1000001'],
    ['histogram', [[1], 'auto'], "got 'auto'"],
    ['roll', [wide, [1, 2, 3], [0, 1]], 'shift has 3 entries, but axis has 2'],
    ['diff', [wide, -1], 'n must be 0 or more'],
    [
      'cov',
      [
        [1, 2],
        [3, 4],
      ],
      'for two variables, pass stack',
    ],
    ['cov', [[wide]], 'x must have rank 2 or less'],
    ['corrcoef', [wide, {rowvar: false}], "each option must be one of rowVar, got 'rowvar'"],
    ['average', [wide, 0, [1, 2, 3]], 'weights must have the shape of x'],
    ['nanQuantile', [[1, 2], -1], 'q must be from 0 to 1'],
    ['repeat', [wide, [1, 2], 1], 'repeats has 2 counts for an axis of length 3'],
    ['repeat', [wide, [1, -1], 0], 'repeats must be 0 or more, got -1'],
    ['around', [wide, 0.5], 'decimals must be a whole number'],
    ['interp', [1, [], []], 'xp and fp must be vectors of one length above 0'],
    ['gradient', [[1]], 'must have a length of 2 or more'],
    ['gradient', [wide, [0, 1], 1], 'spacing must be one number or 3 coordinates'],
    ['gradient', [wide, [1, 2, 3]], 'spacing has 3 entries for 2 axes'],
    ['image.resizeBicubic', [[wide], [2, 2], true, true], 'exclude each other'],
    ['trace', [[1, 2]], 'x must have rank 2 or more'],
    ['nanMax', [[]], 'is empty'],
    ['einsum', ['ii->i', wide], "label 'i' has lengths 2 and 3"],
    ['einsum', ['...i->i', wide], "the result must have '...' too"],
    ['einsum', ['...,...', wide, [1, 2]], "an axis of '...' has length 3 in one tensor and 2"],
    ['einsum', ['...i...', wide], 'equation must be'],
    ['signal.inverseStft', [wide, 4, 2], 'stfts must be complex'],
    ['signal.linearToMelWeightMatrix', [20, 129, 4000], 'must rise within 0 to 2000'],
  ]) {
    assertRefuses(() => lookUp(name)(...args), new RegExp(`^${name}: .*${reason}`));
  }
});

test('inverseStft with inverseStftWindowFn undoes stft where the frames overlap fully', () => {
  const x = seeded(1).tensor([2, 200]);
  for (const [length, step, size, window] of [
    [16, 4],
    [25, 10, 25, tf.signal.hammingWindow],
  ]) {
    const spectra = tf.signal.stft(x, length, step, size, window);
    const back = tf.signal.inverseStft(spectra, length, step, size, tf.signal.inverseStftWindowFn(step, window));
    const middle = (signal) => signal.slice([0, 30], [2, 130]);
    assertTensor(middle(back), [2, 130], middle(x).dataSync(), {tolerance: 1e-5});
  }
});

test('int32 values that float32 would round keep their spread', () => {
  const x = tf.tensor(
    [0, 1, 2, 5, 7, 9].map((second) => 1700000001 + second),
    [2, 3],
    'int32',
  );
  const {mean, variance} = tf.moments(x, 1);
  assert.deepEqual(mean.dataSync(), Float32Array.of(1700000002, 1700000008));
  assert.deepEqual(variance.dataSync(), Float32Array.of(2 / 3, 8 / 3));
  assert.deepEqual(tf.std(x, 1, false, 1).dataSync(), Float64Array.of(1, 2));
  const near = x.sub(tf.scalar(1700000000, 'int32')).cast('float32');
  for (const name of ['layerNorm', 'logSoftmax']) {
    assertTensor(tf[name](x), [2, 3], tf[name](near).dataSync(), {dtype: 'float32', tolerance: 1e-6, label: name});
  }
  const later = x.add(tf.scalar(2, 'int32'));
  assertTensor(tf.losses.meanSquaredError(x, later), [], [4], {dtype: 'float32'});
});
