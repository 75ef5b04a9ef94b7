// The gradient kernels of convolutions, which only tfjs calls, against plain loops.
import {before, test} from 'node:test';
import * as tf from '@tensorflow/tfjs-core';
import 'tilewise/tfjs';
import {assertTensor, seeded, sizeOf} from '../support/index.mjs';
import {convolution} from '../support/products.mjs';

before(() => tf.setBackend('tilewise'));

const KERNELS = {
  2: ['Conv2DBackpropInput', 'Conv2DBackpropFilter'],
  3: ['Conv3DBackpropInputV2', 'Conv3DBackpropFilterV2'],
};

function check(random, inputShape, filterShape, strides, pad, dataFormat) {
  const want = convolution(inputShape, filterShape, {strides, pad});
  const anyOf = (shape) =>
    tf.tensor(
      Float32Array.from({length: sizeOf(shape)}, () => random.next() - 0.5),
      shape,
    );
  const inFormat = (tensor) => (dataFormat === 'NCHW' ? tf.transpose(tensor, [0, 3, 1, 2]) : tensor);
  const [inputKernel, filterKernel] = KERNELS[strides.length];
  const options = {tolerance: 1e-4, label: JSON.stringify({inputShape, filterShape, strides, pad, dataFormat})};
  tf.tidy(() => {
    const [x, filter, dy] = [inputShape, filterShape, want.shape].map(anyOf);
    const attrs = {strides, pad, dataFormat, filterShape, inputShape: inFormat(x).shape};
    const dx = tf.engine().runKernel(inputKernel, {dy: inFormat(dy), filter}, attrs);
    assertTensor(
      dx,
      attrs.inputShape,
      inFormat(tf.tensor(Float32Array.from(want.inputGradient(dy, filter)), inputShape)).dataSync(),
      options,
    );
    const dFilter = tf.engine().runKernel(filterKernel, {x: inFormat(x), dy: inFormat(dy)}, attrs);
    assertTensor(dFilter, filterShape, want.filterGradient(x, dy), options);
  });
}

test('both gradients are right for any strides, padding and format', () => {
  const random = seeded(1);
  for (let round = 0; round < 200; round++) {
    const taps = Array.from({length: 2 + (round % 2)}, () => random.int(1, 3));
    const [from, to] = [0, 1].map(() => random.pick([1, 3, 4, 9, 16]));
    const inputShape = [random.int(1, 2), ...taps.map((length) => length + random.int(0, 4)), from];
    const dataFormat = taps.length === 2 ? random.pick(['NHWC', 'NCHW']) : undefined;
    check(
      random,
      inputShape,
      [...taps, from, to],
      taps.map(() => random.int(1, 3)),
      random.pick(['same', 'valid', 1]),
      dataFormat,
    );
  }
});

test('a filter gradient sums over more pixels than one block holds', () => {
  const random = seeded(2);
  check(random, [3, 20, 19, 5], [3, 3, 5, 6], [1, 1], 'same', 'NHWC');
  check(random, [3, 20, 19, 23], [1, 1, 23, 6], [1, 1], 'same', 'NHWC');
  check(random, [3, 20, 19, 9], [3, 2, 9, 2], [1, 1], 'valid', 'NHWC');
  check(random, [3, 20, 19, 19], [3, 3, 19, 16], [1, 1], 'same', 'NHWC');
  check(random, [0, 4, 4, 2], [3, 3, 2, 2], [1, 1], 'same', 'NHWC');
});
