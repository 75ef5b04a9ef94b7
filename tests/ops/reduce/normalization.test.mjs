import * as tf from 'tilewise';
import {FLOATS, assertRefuses, assertTensor, seeded, test} from '../../support/index.mjs';

const random = seeded(5);
const meanOf = (values) => values.reduce((sum, x) => sum + x, 0) / values.length;

function plain(x, gain, bias, epsilon, centred) {
  const [gains, biases] = [gain?.dataSync(), bias?.dataSync()];
  return x
    .reshape([-1, x.shape.at(-1)])
    .arraySync()
    .flatMap((row) => {
      const centre = centred ? meanOf(row) : 0;
      const spread = Math.sqrt(meanOf(row.map((value) => (value - centre) ** 2)) + epsilon);
      return row.map((value, i) => ((value - centre) / spread) * (gains?.[i] ?? 1) + (biases?.[i] ?? 0));
    });
}

test('layerNorm and rmsNorm agree with a plain loop', () => {
  for (const dtype of FLOATS) {
    const options = {dtype, tolerance: dtype === 'float32' ? 1e-6 : 1e-13};
    for (const len of [1, 2, 7, 8, 9, 31, 384, 1024, 1027, 5000]) {
      const [x, gain, bias] = [[2, 3, len], [len], [len]].map((shape) => random.tensor(shape, dtype));
      assertTensor(tf.layerNorm(x, gain, bias), x.shape, plain(x, gain, bias, 1e-5, true), options);
      assertTensor(x.layerNorm(null, null, 0.5), x.shape, plain(x, null, null, 0.5, true), options);
      assertTensor(tf.rmsNorm(x, gain), x.shape, plain(x, gain, null, 1e-6, false), options);
      assertTensor(x.rmsNorm(1, 0.5), x.shape, plain(x, null, null, 0.5, false), options);
    }
  }
});

test('a large mean, an outlier or a long row costs no accuracy', () => {
  const outlierFirst = tf.concat([tf.fill([2, 1], 1e4), random.tensor([2, 767])], 1);
  for (const x of [random.tensor([3, 389]).add(1e6), outlierFirst, random.tensor([300001]).add(3)]) {
    assertTensor(tf.layerNorm(x), x.shape, plain(x, null, null, 1e-5, true), {tolerance: 2e-6});
    assertTensor(tf.rmsNorm(x), x.shape, plain(x, null, null, 1e-6, false), {tolerance: 2e-6});
  }
});

test('a constant row gives the bias, and NaN stays within its row', () => {
  const x = [
    [0.1, 0.1, 0.1],
    [1, NaN, 2],
    [0, 0, 0],
    [1, 2, Infinity],
  ];
  assertTensor(tf.layerNorm(x, 2, [1, 2, 3], 1e-12), [4, 3], [1, 2, 3, NaN, NaN, NaN, 1, 2, 3, NaN, NaN, NaN]);
  assertTensor(tf.rmsNorm(x, 2, 1e-12), [4, 3], [2, 2, 2, NaN, NaN, NaN, 0, 0, 0, 0, 0, NaN], {tolerance: 1e-6});
  for (const shape of [
    [0, 3],
    [3, 0],
  ])
    assertTensor(tf.layerNorm(tf.zeros(shape)), shape, []);
});

test('bad arguments are refused', () => {
  const x = tf.ones([2, 3]);
  assertRefuses(() => tf.layerNorm(1), /^layerNorm: x must have rank 1 or more/);
  assertRefuses(() => tf.layerNorm(x, [1, 2]), /gain must be a scalar or have shape \[3\] .* got shape \[2\]/);
  assertRefuses(() => tf.layerNorm(x, 1, x), /bias must be a scalar or have shape \[3\]/);
  assertRefuses(() => tf.rmsNorm(x, 'a'), /^rmsNorm: gain has dtype string/);
  assertRefuses(() => tf.rmsNorm(x, 1, -1), /epsilon must be 0 or more/);
  assertRefuses(() => tf.rmsNorm(x, 1, x), /epsilon must be a number/);
});
