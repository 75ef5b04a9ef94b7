// float64 windows have kernels of their own, which these hold to the float32 ones on seeded geometries.
import * as tf from 'tilewise';
import {assertTensor, seeded, test} from '../../support/index.mjs';
import {randomWindow} from '../../support/windows.mjs';

const CHANNELS = [1, 1, 2, 3, 4, 9, 17];

/** Compares the result of `f`, and its gradient for each input. */
function assertPrecisionsAgree(random, f, shapes, label) {
  const inputs = shapes.map((shape) => random.tensor(shape));
  const dy = random.tensor(f(...inputs).shape);
  const [singles, doubles] = ['float32', 'float64'].map((dtype) => {
    const operands = inputs.map((x) => x.cast(dtype));
    return [f(...operands), ...tf.grads(f)(operands, dy.cast(dtype))];
  });
  singles.forEach((want, at) => {
    const options = {dtype: 'float64', tolerance: 2e-4, label: `result ${at} of ${label}`};
    assertTensor(doubles[at], want.shape, want.dataSync(), options);
  });
}

function forGeometries(seed, count, visit) {
  const random = seeded(seed);
  for (let i = 0; i < count; i++) {
    const channels = random.pick(CHANNELS);
    const lengths = [random.int(3, 9), random.int(4, channels === 1 && i % 4 === 0 ? 1300 : 30)];
    const size = [random.int(1, 3), random.int(1, 4)];
    const {strides, pad} = randomWindow(random, lengths, size, {strides: [random.int(1, 2), random.int(1, 2)]});
    const image = [random.int(1, 2), ...lengths, channels];
    const check = (f, ...shapes) =>
      assertPrecisionsAgree(random, f, [image, ...shapes], JSON.stringify([image, shapes, size, strides, pad]));
    tf.tidy(() => visit({random, channels, size, strides, pad, check}));
  }
}

test('conv2d', () => {
  forGeometries(1, 100, ({random, channels, size, strides, pad, check}) =>
    check((x, filter) => x.conv2d(filter, strides, pad), [...size, channels, random.pick(CHANNELS)]),
  );
});

test('depthwiseConv2d', () => {
  forGeometries(2, 60, ({random, channels, size, strides, pad, check}) =>
    check((x, filter) => x.depthwiseConv2d(filter, strides, pad), [...size, channels, random.pick([1, 1, 2])]),
  );
});

test('pooling', () => {
  forGeometries(3, 40, ({size, strides, pad, check}) => {
    for (const name of ['maxPool', 'avgPool']) {
      check((x) => x[name](size, strides, pad));
      check((x) => x[name](2, 2, 'valid'));
    }
  });
});

test('conv3d', () => {
  const random = seeded(4);
  for (const channels of [1, 3]) {
    for (const strides of [1, [2, 1, 2]]) {
      const shapes = [[2, 5, 4, 11, channels], [3, 2, 3, channels, channels]]; // prettier-ignore
      assertPrecisionsAgree(
        random,
        (x, filter) => x.conv3d(filter, strides, 'same'),
        shapes,
        `${channels} by ${strides}`,
      );
    }
  }
});

test('an infinite weight on the padding of one channel gives NaN, as it does with several', () => {
  const [x, filter] = [[1, 2, 3], [Infinity, 1, 1]].map((values) => tf.tensor(values, [3], 'float64')); // prettier-ignore
  assertTensor(x.reshape([3, 1]).conv1d(filter.reshape([3, 1, 1]), 1, 'same'), [3, 1], [NaN, Infinity, Infinity]);
});
