// Small inputs of the kinds on which public bug reports show tfjs going wrong, with NumPy's values. Each runs through the main
// entry and through the tfjs backend.
import assert from 'node:assert/strict';
import * as main from 'tilewise';
import {test as backendTest, tf as tfjs} from '../backend/support.mjs';
import {assertTensor, sizeOf, test} from '../support/index.mjs';

const f32 = (tf, values, shape) => tf.tensor(values, shape, 'float32');
const i32 = (tf, values, shape) => tf.tensor(values, shape, 'int32');
const bool = (tf, values) => tf.tensor(values.map(Boolean));
/** 1, 2, 3 and so on. */
const seq = (tf, shape) => tf.reshape(tf.range(1, sizeOf(shape) + 1), shape);

const REPORTS = [
  {
    name: 'a batched gather with one pick per row reads that row',
    source: 'https://github.com/tensorflow/tfjs/issues/8658',
    run: (tf) => tf.gather(seq(tf, [3, 4]), i32(tf, [3, 1, 2], [3, 1]), 1, 1),
    shape: [3, 1],
    dtype: 'float32',
    values: [4, 6, 11],
  },
  {
    name: 'gather refuses an index past the end',
    source: 'https://github.com/tensorflow/tfjs/issues/777',
    run: (tf) => tf.gather(seq(tf, [3]), i32(tf, [7])),
    throws: /\b7\b/,
  },
  {
    name: 'prelu broadcasts alpha along rows',
    source: 'https://github.com/tensorflow/tfjs/issues/7458',
    run: (tf) => tf.prelu(f32(tf, [-2, -4, 6, -8, 10, -12], [2, 3]), f32(tf, [0.5, 0.25], [2, 1])),
    shape: [2, 3],
    dtype: 'float32',
    values: [-1, -2, 6, -2, 10, -3],
  },
  {
    name: 'matMul broadcasts a size-1 batch axis on each side',
    source: 'https://github.com/tensorflow/tfjs/issues/7061',
    run: (tf) => tf.matMul(seq(tf, [2, 1, 1, 2]), seq(tf, [1, 3, 2, 1])),
    shape: [2, 3, 1, 1],
    dtype: 'float32',
    values: [5, 11, 17, 11, 25, 39],
  },
  {
    name: 'a complex tensor times a scalar scales both parts',
    source: 'https://github.com/tensorflow/tfjs/issues/5345',
    run: (tf) => tf.imag(tf.mul(tf.complex(f32(tf, [1, 2, 3, 4]), f32(tf, [5, 6, 7, 8])), tf.scalar(3))),
    shape: [4],
    dtype: 'float32',
    values: [15, 18, 21, 24],
  },
  {
    name: 'add broadcasts at rank 7',
    source: 'https://github.com/tensorflow/tfjs/issues/1884',
    run: (tf) => tf.add(seq(tf, [2, 1, 1, 1, 1, 1, 1]), seq(tf, [1, 1, 1, 1, 1, 1, 3])),
    shape: [2, 1, 1, 1, 1, 1, 3],
    dtype: 'float32',
    values: [2, 3, 4, 3, 4, 5],
  },
  {
    name: 'a cast to bool tests for non-zero',
    source: 'https://github.com/tensorflow/tfjs/issues/2590',
    run: (tf) => tf.cast(f32(tf, [0.25, 0, -0.5, 256]), 'bool'),
    shape: [4],
    dtype: 'bool',
    values: [1, 0, 1, 1],
  },
  {
    name: 'clipByValue takes int32',
    source: 'https://github.com/tensorflow/tfjs/issues/3716',
    run: (tf) => tf.clipByValue(i32(tf, [-9, 1, 3, 40]), -5, 8),
    shape: [4],
    dtype: 'int32',
    values: [-5, 1, 3, 8],
  },
  {
    name: 'matMul takes int32',
    source: 'https://github.com/tensorflow/tfjs/issues/5641',
    run: (tf) => tf.matMul(i32(tf, [1, 2, 3, 4], [2, 2]), i32(tf, [5, 6], [2, 1])),
    shape: [2, 1],
    dtype: 'int32',
    values: [17, 39],
  },
  {
    name: 'an int32 product wraps',
    source: 'https://github.com/tensorflow/tensorflow/issues/118202',
    run: (tf) => tf.mul(i32(tf, [2000000011]), i32(tf, [1000000007])),
    shape: [1],
    dtype: 'int32',
    values: [551926349],
  },
  {
    name: 'mod has the sign of the divisor',
    source: 'https://github.com/tensorflow/tfjs/issues/5110',
    run: (tf) => tf.mod(i32(tf, [-7, 7, -7, 6]), i32(tf, [3, -3, -3, -3])),
    shape: [4],
    dtype: 'int32',
    values: [2, -2, -1, 0],
  },
  {
    name: 'where reads bools as bytes',
    source: 'https://github.com/tensorflow/tfjs/pull/5662',
    run: (tf) => tf.where(bool(tf, [1, 0, 1, 0]), bool(tf, [1, 1, 0, 0]), bool(tf, [0, 0, 1, 1])),
    shape: [4],
    dtype: 'bool',
    values: [1, 0, 0, 1],
  },
  {
    name: 'max keeps a NaN in the middle',
    source: 'https://github.com/tensorflow/tfjs/issues/4883',
    run: (tf) => tf.max(f32(tf, [1, NaN, 5])),
    shape: [],
    dtype: 'float32',
    values: [NaN],
  },
  {
    name: 'maximum keeps a NaN on either side',
    source: 'https://github.com/tensorflow/tfjs/issues/4883',
    run: (tf) => tf.maximum(f32(tf, [NaN, 2]), f32(tf, [3, NaN])),
    shape: [2],
    dtype: 'float32',
    values: [NaN, NaN],
  },
  {
    name: '1 to any power is 1',
    source: 'https://github.com/tensorflow/tfjs/issues/7461',
    run: (tf) => tf.pow(f32(tf, [1, 1, 2]), f32(tf, [NaN, Infinity, 3])),
    shape: [3],
    dtype: 'float32',
    values: [1, 1, 8],
  },
  {
    name: 'a long sum does not drift',
    source: 'https://github.com/tensorflow/tfjs/issues/8401',
    run: (tf) => tf.sum(tf.fill([100000], 0.1)),
    shape: [],
    dtype: 'float32',
    values: [10000.001],
    tolerance: 1e-6,
  },
  {
    name: 'concat takes a tensor without rows',
    source: 'https://github.com/tensorflow/tfjs/issues/581',
    run: (tf) => tf.concat([tf.zeros([0, 2]), seq(tf, [1, 2])], 0),
    shape: [1, 2],
    dtype: 'float32',
    values: [1, 2],
  },
  {
    name: 'a sum over an empty axis is 0',
    source: 'https://github.com/tensorflow/tfjs/issues/581',
    run: (tf) => tf.sum(tf.zeros([3, 0]), 1),
    shape: [3],
    dtype: 'float32',
    values: [0, 0, 0],
  },
  {
    name: 'conv2d takes a stride longer than the input',
    source: 'https://github.com/tensorflow/tfjs/issues/5907',
    run: (tf) => tf.conv2d(seq(tf, [1, 3, 3, 1]), seq(tf, [2, 1, 1, 1]), 4, 'same'),
    shape: [1, 1, 1, 1],
    dtype: 'float32',
    values: [9],
  },
  {
    name: 'conv2d pads by a number with a filter that is not square',
    source: 'https://github.com/tensorflow/tfjs/issues/7605',
    run: (tf) => tf.conv2d(seq(tf, [1, 2, 2, 1]), seq(tf, [3, 1, 1, 1]), 1, 1),
    shape: [1, 2, 4, 1],
    dtype: 'float32',
    values: [0, 11, 16, 0, 0, 7, 10, 0],
  },
  {
    name: 'conv2d takes channels first',
    source: 'https://github.com/tensorflow/tfjs/issues/1648',
    run: (tf) => tf.conv2d(seq(tf, [1, 1, 2, 3]), seq(tf, [2, 2, 1, 1]), 1, 'valid', 'NCHW'),
    shape: [1, 1, 1, 2],
    dtype: 'float32',
    values: [37, 47],
  },
  {
    name: 'conv2d refuses a filter larger than the input',
    source: 'https://github.com/tensorflow/tfjs/issues/5902',
    run: (tf) => tf.conv2d(seq(tf, [1, 2, 2, 1]), seq(tf, [5, 5, 1, 1]), 1, 'valid'),
    throws: /filter of size \[5,5\]/,
  },
  {
    name: 'unsortedSegmentSum adds up each segment',
    source: 'https://github.com/tensorflow/tfjs/issues/8082',
    run: (tf) => tf.unsortedSegmentSum(f32(tf, [1, 2, 4, 8]), i32(tf, [1, 0, 1, 2]), 3),
    shape: [3],
    dtype: 'float32',
    values: [2, 5, 8],
  },
  {
    name: 'rfft gives the spectrum',
    source: 'https://github.com/tensorflow/tfjs/issues/5991',
    run: (tf) => tf.abs(tf.spectral.rfft(f32(tf, [1, 3, 5, 6]))),
    shape: [3],
    dtype: 'float32',
    values: [15, 5, 3],
    tolerance: 1e-6,
  },
];

function check(tf, {run, throws, shape, dtype, values, tolerance, source}) {
  if (throws) return assert.throws(() => run(tf), throws, source);
  assertTensor(run(tf), shape, values, {dtype, tolerance, label: source});
}

for (const report of REPORTS) {
  test(report.name, () => check(main, report));
  backendTest(`${report.name}, through the backend`, () => check(tfjs, report));
}
