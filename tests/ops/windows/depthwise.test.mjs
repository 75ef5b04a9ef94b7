import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, seeded, test} from '../../support/index.mjs';
import {randomWindow, refuses, slide} from '../../support/windows.mjs';

function reference(x, filter, window, finish = (sum) => sum) {
  const [values, weights, [, , channels, multiplier]] = [x.dataSync(), filter.dataSync(), filter.shape];
  return slide(x.shape, window, channels * multiplier, (taps, channel) => {
    const read = (pixel) => values[pixel * channels + Math.floor(channel / multiplier)];
    const add = (sum, [pixel, tap]) => sum + read(pixel) * weights[tap * channels * multiplier + channel];
    return finish(taps.reduce(add, 0), channel);
  });
}

function randomCase(random, dtype) {
  const size = [random.int(1, 5), random.pick([1, 2, 3, 3, 3, 4, 5, 5, 7])];
  const [steps, ones] = [
    [random.int(1, 3), random.pick([1, 2, 2, 3])],
    [1, 1],
  ];
  const [strides, dilations] = random.pick([
    [ones, ones],
    [steps, ones],
    [ones, steps],
  ]);
  const [lengths, channels] = [[random.int(1, 6), random.int(1, 35)], random.pick([1, 2, 3, 4, 5, 7, 8, 13])];
  const x = random.tensor([random.int(1, 2), ...lengths, channels], dtype);
  const filter = random.tensor([...size, channels, random.pick([1, 1, 1, 2, 3])], dtype);
  const window = randomWindow(random, lengths, size, {strides, dilations});
  return {x, filter, window, label: JSON.stringify([x.shape, filter.shape, window])};
}

for (const [dtype, cases, tolerance] of [
  ['float32', 400, 1e-5],
  ['float64', 30, 1e-13],
]) {
  test(`depthwiseConv2d matches a plain loop in ${dtype}`, () => {
    const random = seeded(1);
    for (let i = 0; i < cases; i++) {
      const {x, filter, window, label} = randomCase(random, dtype);
      const got = x.depthwiseConv2d(filter, window.strides, window.pad, 'NHWC', window.dilations);
      assertTensor(got, ...reference(x, filter, window), {dtype, tolerance, label});
    }
  });
}

test('fused.depthwiseConv2d applies the bias and each activation, in both formats', () => {
  const random = seeded(2);
  for (let i = 0; i < 90; i++) {
    const {x, filter, window, label} = randomCase(random, 'float32');
    const channels = filter.shape[2] * filter.shape[3];
    const [bias, preluActivationWeights] = [random.tensor([channels]).mul(8), random.tensor([channels])];
    const [biases, slopes] = [bias.dataSync(), preluActivationWeights.dataSync()];
    const [activation, apply] = random.pick([
      ['linear', (v) => v],
      ['relu', (v) => Math.max(v, 0)],
      ['relu6', (v) => Math.min(Math.max(v, 0), 6)],
      ['prelu', (v, channel) => (v < 0 ? v * slopes[channel] : v)],
      ['leakyrelu', (v) => (v < 0 ? v * 0.2 : v)],
      ['sigmoid', (v) => 1 / (1 + Math.exp(-v))],
    ]);
    const {strides, dilations, pad} = window;
    const options = {x, filter, strides, dilations, pad, bias, activation, preluActivationWeights};
    const want = reference(x, filter, window, (sum, channel) => apply(sum + biases[channel], channel));
    assertTensor(tf.fused.depthwiseConv2d(options), ...want, {tolerance: 1e-5, label});
    const moved = {x: x.transpose([0, 3, 1, 2]), pad: pad === 'same' ? pad : [pad[0], pad[3], pad[1], pad[2]]};
    const planes = tf.fused.depthwiseConv2d({...options, ...moved, dataFormat: 'NCHW'});
    assertTensor(planes.transpose([0, 2, 3, 1]), ...want, {tolerance: 1e-5, label});
  }
});

test('depthwiseConv2d is right across tasks', () => {
  const random = seeded(3);
  for (const [side, channels, size, stride] of [
    [40, 33, 3, 1],
    [14, 520, 3, 1],
    [9, 256, 3, 1],
    [37, 40, 5, 2],
    [9, 1024, 3, 2],
    [61, 1, 5, 1],
    [90, 1, 3, 2],
  ]) {
    const [x, filter] = [random.tensor([2, side, side, channels]), random.tensor([size, size, channels, 1])];
    const window = randomWindow(random, [side, side], [size, size], {strides: [stride, stride]});
    assertTensor(tf.depthwiseConv2d(x, filter, stride, window.pad), ...reference(x, filter, window), {tolerance: 1e-5});
  }
});

test('a NaN reaches only the windows that hold it, and survives relu', () => {
  const x = tf.tensor([NaN, ...Array(9).fill(1)], [1, 10, 1]).tile([1, 1, 4]);
  const got = tf.fused.depthwiseConv2d({x, filter: tf.ones([1, 3, 4, 1]), strides: 1, pad: 'same', activation: 'relu'});
  assertTensor(got, [1, 10, 4], ([, column]) => (column < 2 ? NaN : column < 9 ? 3 : 2));
});

test('windows of nothing but padding give the bias', () => {
  for (const shape of [
    [1, 0, 0, 4],
    [1, 0, 0, 2],
    [1, 1, 1, 4],
  ]) {
    const [filter, side] = [tf.ones([3, 3, shape[3], 1]), shape[1] + 22];
    const got = tf.fused.depthwiseConv2d({x: tf.zeros(shape), filter, strides: 1, pad: 12, bias: 7});
    assertTensor(got, [1, side, side, shape[3]], () => 7);
  }
  assertTensor(tf.depthwiseConv2d(tf.zeros([0, 1e4, 1e4, 4]), tf.ones([3, 3, 4, 1]), 1, 'same'), [0, 1e4, 1e4, 4], []);
});

test('separableConv2d is a depthwise convolution and then a pointwise one', () => {
  const got = tf.separableConv2d([[[1], [2]]], [[[[2, 3]]]], [[[[1], [10]]]], 1, 'valid');
  assertTensor(got, [1, 2, 1], [32, 64]);
  refuses(tf.ones([2, 1, 1, 1]), (bad) => tf.separableConv2d([[[1]]], [[[[1]]]], bad, 1, 'same'), /pointwiseFilter/);
  const separable = (depthwise, pointwise) => tf.separableConv2d(tf.ones([4, 4, 2]), depthwise, pointwise, 1, 'same');
  const [depthwise, pointwise] = [tf.ones([3, 3, 2, 3]), tf.ones([1, 1, 6, 1])];
  assert.throws(() => separable(depthwise, depthwise), /pointwiseFilter .*\[1,1,6,out\], got float32 \[3,3,2,3\]$/);
  assert.throws(() => separable(depthwise, tf.ones([1, 1, 5, 1])), /pointwiseFilter .*got float32 \[1,1,5,1\]$/);
  assert.throws(() => separable(pointwise, pointwise), /depthwiseFilter .*\[height,width,2,multiplier\], got/);
});

test('depthwiseConv2d refuses what does not fit', () => {
  const [x, filter] = [tf.ones([1, 4, 4, 2]), tf.ones([3, 3, 2, 1])];
  refuses(tf.ones([3, 3, 3, 1]), (bad) => tf.depthwiseConv2d(x, bad, 1, 'same'), /^depthwiseConv2d: .*2 channels/);
  refuses(tf.ones([5, 5, 2, 1]), (bad) => tf.depthwiseConv2d(x, bad, 1, 'valid'), /spans 5/);
  assertRefuses(() => tf.depthwiseConv2d(x, filter, 0, 'same'), /strides/);
  assertRefuses(() => tf.depthwiseConv2d(x, filter, 1, 1e9), /limit/);
  refuses(x.toInt(), (bad) => tf.depthwiseConv2d(bad, filter, 1, 'same'), /dtype/);
});
