// The gradient kernels of windowed ops, against plain loops or the linear maps that they transpose.
import assert from 'node:assert/strict';
import {assertTensor, seeded, sizeOf} from '../support/index.mjs';
import {randomWindow, tapsOf} from '../support/windows.mjs';
import {test, tf} from './support.mjs';

const run = (kernel, inputs, attrs) => tf.engine().runKernel(kernel, inputs, attrs);
const draw = (random, shape) =>
  tf.tensor(
    Float32Array.from({length: sizeOf(shape)}, () => 2 * random.next() - 1),
    shape,
  );

function dot(a, b) {
  const others = b.dataSync();
  return a.dataSync().reduce((sum, value, at) => sum + value * others[at], 0);
}

/** For a linear `y = f(x)`, the gradient `dx` of `dy` satisfies `<dy, y> = <dx, x>`. */
function assertTransposes([x, y], [dx, dy], label) {
  assert.deepEqual(dx.shape, x.shape, label);
  assert.ok(Math.abs(dot(dy, y) - dot(dx, x)) < 1e-3, `${label}: ${dot(dy, y)} against ${dot(dx, x)}`);
}

function randomCase(random, axes, dilated) {
  const each = (low, high) => Array.from({length: axes}, () => random.int(low, high));
  const lengths = each(1, axes === 2 ? 12 : 4);
  const x = draw(random, [random.int(1, 3), ...lengths, random.pick([1, 3, 4, 9])]);
  const steps = dilated ? {strides: each(1, 1), dilations: each(1, 2)} : {strides: each(1, 3)};
  return [x, randomWindow(random, lengths, each(2, 4), steps)];
}

test('the gradients of a depthwise convolution transpose it', () => {
  const random = seeded(1);
  for (let i = 0; i < 60; i++) {
    const [x, {filter: size, strides, dilations, pad}] = randomCase(random, 2, i % 2);
    const filter = draw(random, [...size, x.shape[3], random.pick([1, 1, 2])]);
    const y = tf.depthwiseConv2d(x, filter, strides, pad, 'NHWC', dilations);
    const [dy, attrs] = [
      draw(random, y.shape),
      {strides, dilations, pad, inputShape: x.shape, filterShape: filter.shape},
    ];
    assertTransposes([x, y], [run('DepthwiseConv2dNativeBackpropInput', {dy, filter}, attrs), dy], `input ${i}`);
    assertTransposes([filter, y], [run('DepthwiseConv2dNativeBackpropFilter', {x, dy}, attrs), dy], `filter ${i}`);
  }
});

test("the gradient of a mean over 'same' windows transposes it", () => {
  const random = seeded(2);
  for (let i = 0; i < 30; i++) {
    const kernel = i % 3 ? 'AvgPool' : 'AvgPool3D';
    const [x, {filter: filterSize, strides}] = randomCase(random, i % 3 ? 2 : 3);
    const y = run(kernel, {x}, {filterSize, strides, pad: 'same'});
    const dy = draw(random, y.shape);
    assertTransposes([x, y], [run(`${kernel}Grad`, {dy, input: x}, {filterSize, strides, pad: 'same'}), dy], `${i}`);
  }
});

test('the gradients of resizing transpose it', () => {
  const random = seeded(3);
  for (let i = 0; i < 60; i++) {
    const [[images], kernel] = [randomCase(random, 2), random.pick(['ResizeBilinear', 'ResizeNearestNeighbor'])];
    const attrs = {
      size: [random.int(1, 20), random.int(1, 20)],
      alignCorners: i % 3 === 1,
      halfPixelCenters: i % 3 === 2,
    };
    const y = run(kernel, {images}, attrs);
    const dy = draw(random, y.shape);
    assertTransposes([images, y], [run(`${kernel}Grad`, {images, dy}, attrs), dy], `${kernel} ${i}`);
  }
});

/** The gradients for `x` and `filter` when each of `dy` goes to the largest of their sums under its window. */
function routed(x, filter, window, dy) {
  const [values, heights, slopes, channels] = [x.dataSync(), filter.dataSync(), dy.dataSync(), x.shape.at(-1)];
  const [dx, df] = [new Float64Array(x.size), new Float64Array(filter.size)];
  tapsOf(x.shape, window).forEach((taps, pixel) => {
    for (let channel = 0; channel < channels && taps.length; channel++) {
      const places = taps.map((pair) => pair.map((at) => at * channels + channel));
      const level = ([at, tap]) => values[at] + heights[tap];
      const [at, tap] = places.reduce((best, place) => (level(place) > level(best) ? place : best));
      dx[at] += slopes[pixel * channels + channel];
      df[tap] += slopes[pixel * channels + channel];
    }
  });
  return [dx, df];
}

test('max pooling and dilation send each gradient to the maximum', () => {
  const random = seeded(4);
  for (let i = 0; i < 45; i++) {
    const kernel = ['MaxPoolGrad', 'MaxPool3DGrad', 'Dilation2DBackpropInput'][i % 3];
    const [x, window] = randomCase(random, i % 3 === 1 ? 3 : 2, i % 6 === 2);
    const [attrs, size] = [{...window, filterSize: window.filter}, [...window.filter, x.shape.at(-1)]];
    const dy = draw(random, [x.shape[0], ...window.outputs, x.shape.at(-1)]);
    const filter = i % 3 === 2 ? draw(random, size) : tf.zeros(size);
    const [dx, df] = routed(x, filter, window, dy);
    assertTensor(run(kernel, {x, input: x, filter, dy}, attrs), x.shape, dx, {tolerance: 1e-5});
    if (i % 3 === 2) assertTensor(run('Dilation2DBackpropFilter', {x, filter, dy}, attrs), size, df, {tolerance: 1e-5});
  }
});
