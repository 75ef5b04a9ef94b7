// The gradient kernels of depthwise convolution and pooling, against plain loops.
import {before, test} from 'node:test';
import * as tf from '@tensorflow/tfjs-core';
import 'tilewise/tfjs';
import {assertTensor, seeded, sizeOf} from '../support/index.mjs';
import {randomWindow, tapsOf} from '../support/windows.mjs';

before(() => tf.setBackend('tilewise'));

/** Each width of vector, alone and together. */
const CHANNELS = [1, 2, 3, 4, 7, 16, 22, 37];
/** Several strips, tasks and parts. */
const LARGE = [
  [3, 45, 41, 19],
  [1, 150, 131, 1],
];

const run = (kernel, inputs, attrs) => tf.engine().runKernel(kernel, inputs, attrs);
const filled = (shape, value) => tf.tensor(Float32Array.from({length: sizeOf(shape)}, value), shape);

/** Calls `check` on small shapes with this many spatial axes, and on the large ones. */
function forWindows(random, axes, check) {
  const each = (low, high) => Array.from({length: axes}, () => random.int(low, high));
  const small = Array.from({length: 80}, () => [random.int(1, 2), ...each(1, 18 / axes), random.pick(CHANNELS)]);
  for (const shape of axes === 2 ? [...small, ...LARGE] : small) {
    const strides = random.pick([each(1, 1), each(1, 3), each(2, 2)]);
    const window = randomWindow(random, shape.slice(1, -1), each(1, axes === 2 ? 5 : 3), {strides});
    if (axes === 3 && window.pad !== 'same') continue;
    tf.tidy(() => check(shape, window, {tolerance: 1e-4, label: JSON.stringify([shape, window])}));
  }
}

test('both gradients of a depthwise convolution match a plain loop', () => {
  const random = seeded(1);
  forWindows(random, 2, (inputShape, window, options) => {
    const [channels, multiplier] = [inputShape[3], random.pick([1, 1, 2, 3])];
    const [filterShape, wide] = [[...window.filter, channels, multiplier], channels * multiplier];
    const shapes = [inputShape, filterShape, [inputShape[0], ...window.outputs, wide]];
    const [x, filter, dy] = shapes.map((shape) => filled(shape, () => random.next() - 0.5));
    const [xs, weights, dys] = [x, filter, dy].map((tensor) => tensor.dataSync());
    const [dx, dFilter] = [x, filter].map(({size}) => new Float64Array(size));
    for (const [output, taps] of tapsOf(inputShape, window).entries()) {
      for (const [pixel, tap] of taps) {
        for (let channel = 0; channel < wide; channel++) {
          const input = pixel * channels + Math.floor(channel / multiplier);
          dx[input] += dys[output * wide + channel] * weights[tap * wide + channel];
          dFilter[tap * wide + channel] += dys[output * wide + channel] * xs[input];
        }
      }
    }
    const attrs = {...window, inputShape, filterShape};
    assertTensor(run('DepthwiseConv2dNativeBackpropInput', {dy, filter}, attrs), inputShape, dx, options);
    assertTensor(run('DepthwiseConv2dNativeBackpropFilter', {x, dy}, attrs), filterShape, dFilter, options);
  });
});

/** The gradient of a pooling op, for which `shares` says how much of an output's goes to each of the inputs that it read. */
function checkPooling(kernel, axes, shares, inputs = [0, 1, 1, 2, 3, -Infinity, NaN]) {
  const random = seeded(axes);
  forWindows(random, axes, (shape, window, options) => {
    const channels = shape.at(-1);
    const input = filled(shape, () => random.pick(inputs));
    const dy = filled([shape[0], ...window.outputs, channels], () => random.next() - 0.5);
    const [xs, dys, dx] = [input.dataSync(), dy.dataSync(), new Float64Array(input.size)];
    for (const [output, taps] of tapsOf(shape, window).entries()) {
      for (let channel = 0; channel < channels; channel++) {
        const places = taps.map(([pixel]) => pixel * channels + channel);
        const values = places.map((place) => xs[place]);
        shares(values, window).forEach((share, i) => (dx[places[i]] += share * dys[output * channels + channel]));
      }
    }
    const attrs = {filterSize: window.filter, strides: window.strides, pad: window.pad};
    assertTensor(run(kernel, {dy, input, output: dy}, attrs), shape, dx, options);
  });
}

/** All to the largest value that is not NaN, with ties settled by `find`. */
const winner = (find) => (values) => {
  const at = values[find](Math.max(...values.filter((value) => !Number.isNaN(value))));
  return values.map((_, i) => Number(i === at));
};

test('the gradient of maxPool goes to the first maximum, and that of maxPool3d to the last', () => {
  checkPooling('MaxPoolGrad', 2, winner('indexOf'));
  // Without -Infinity and NaN, overlapping windows take another path.
  checkPooling('MaxPoolGrad', 2, winner('indexOf'), [0, 1, 1, 2, 3]);
  checkPooling('MaxPool3DGrad', 3, winner('lastIndexOf'));
});

test('the gradient of avgPool is shared among the inputs under each window, and any explicit padding', () => {
  const shares = (values, {pad, filter}) => values.map(() => 1 / (pad === 'same' ? values.length : sizeOf(filter)));
  checkPooling('AvgPoolGrad', 2, shares);
  checkPooling('AvgPool3DGrad', 3, shares);
});

test('a pooling window far larger than the image has a gradient that costs no more than the image', () => {
  tf.tidy(() => {
    const [input, dy] = [tf.tensor([1, 4, 2, 3], [1, 2, 2, 1]), tf.ones([1, 2, 2, 1])];
    const attrs = {filterSize: 1e9, strides: 1, pad: 'same'};
    assertTensor(run('MaxPoolGrad', {dy, input, output: dy}, attrs), input.shape, [0, 4, 0, 0]);
    assertTensor(run('AvgPoolGrad', {dy, input}, attrs), input.shape, [1, 1, 1, 1]);
  });
});
