import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, seeded, sizeOf, test} from '../../support/index.mjs';
import {ACTIVATIONS, convolution, fuse} from '../../support/products.mjs';

const tolerance = 1e-4;
const [TO_NCHW, TO_NHWC] = [
  [0, 3, 1, 2],
  [0, 2, 3, 1],
];

/** A small convolution with any strides or dilations, and any form of padding. */
function anyCase(random, axes, {dilate = true} = {}) {
  const each = (make) => Array.from({length: axes}, (_, axis) => make(axis));
  const dilated = dilate && random.next() < 0.3;
  const strides = each(() => (dilated ? 1 : random.pick([1, 1, 2, 3])));
  const dilations = each(() => (dilated ? random.int(1, 3) : 1));
  const taps = each(() => random.int(1, 5 - (axes >> 1) - (axes > 2)));
  const pad = random.pick([
    'same',
    'valid',
    random.int(0, 2),
    [[0, 0], ...each(() => [random.int(0, 4), random.int(0, 4)]), [0, 0]],
  ]);
  const sizes = each(
    (axis) => (pad === 'same' ? 1 : (taps[axis] - 1) * dilations[axis] + 1) + random.int(0, 12 / axes),
  );
  const [from, to] = [0, 1].map(() => random.pick([1, 2, 3, 4, 5, 8, 17]));
  return {xShape: [random.int(1, 2), ...sizes, from], filterShape: [...taps, from, to], strides, dilations, pad};
}

const image = (xShape, taps, to, stride, pad) => ({
  xShape,
  filterShape: [...taps, xShape[3], to],
  strides: [stride, stride],
  pad,
});

/** Shapes that take a path of their own, or sit at the edge of one. */
const SPECIAL = [
  image([2, 7, 5, 19], [1, 1], 21, 1, 'same'),
  image([1, 1, 1, 70], [1, 1], 9, 1, 'same'),
  image([3, 3, 3, 6], [3, 3], 10, 2, 'valid'),
  image([1, 3, 3, 2], [1, 1], 3, 2, [
    [0, 0],
    [0, 2],
    [0, 2],
    [0, 0],
  ]),
  image([1, 33, 31, 3], [3, 3], 16, 2, 'same'),
  image([1, 5, 6, 61], [3, 3], 11, 1, 'same'),
  image([1, 3, 3, 2], [2, 1], 1, 4, 'same'),
  // Groups of 2, 4 and 8 pixels: whole and ragged rows, strides, a filter of one column, and a depth of several runs.
  image([1, 24, 24, 1], [3, 3], 1, 1, 'same'),
  image([2, 19, 21, 3], [5, 5], 3, 1, 'valid'),
  image([1, 47, 45, 2], [3, 4], 2, 2, 'same'),
  image([1, 23, 23, 1], [5, 1], 1, 1, 'same'),
  image([1, 22, 25, 7], [2, 3], 4, 1, 1),
  image([1, 70, 9, 1], [1, 9], 7, 1, 'same'),
  image([1, 45, 46, 50], [3, 3], 1, 2, 'same'),
  // Spread from all taps at once, forwards and transposed: several strips and tasks, and more channels than a panel.
  image([1, 23, 24, 20], [3, 3], 1, 1, 'same'),
  image([2, 41, 30, 8], [4, 3], 3, 1, 'valid'),
  image([1, 6, 5, 32], [3, 2], 11, 1, 1),
  image([2, 41, 60, 3], [4, 4], 8, 2, 'same'),
  // Winograd: odd and even sizes, every padding, two blocks of output channels, odd channels, and the most input channels.
  image([1, 12, 12, 16], [3, 3], 16, 1, 'same'),
  image([2, 9, 11, 20], [3, 3], 68, 1, 'valid'),
  image([1, 9, 8, 16], [3, 3], 20, 1, [
    [0, 0],
    [3, 0],
    [2, 4],
    [0, 0],
  ]),
  image([1, 13, 11, 9], [3, 3], 75, 1, 'same'),
  image([2, 7, 7, 512], [3, 3], 16, 1, 'same'),
  // Pairs along one axis: several lines, two blocks of output channels, and a term that is cut into runs.
  image([2, 3, 53, 16], [1, 4], 136, 1, 'same'),
  image([1, 1, 70, 528], [1, 3], 24, 1, 'valid'),
  // Transposed, a line of several pieces.
  image([1, 1, 801, 9], [1, 7], 3, 3, 'same'),
];

function prepare(random, options, dtype) {
  const [x, filter] = [options.xShape, options.filterShape].map((shape) => random.tensor(shape, dtype));
  return {x, filter, want: convolution(x.shape, filter.shape, options), label: JSON.stringify(options)};
}

test('conv1d, conv2d and conv3d agree with a plain loop', () => {
  const random = seeded(1);
  for (let round = 0; round < 450; round++) {
    const options = anyCase(random, 1 + (round % 3));
    const {strides, pad, dilations} = options;
    const dtype = random.pick(['float32', 'float32', 'float64']);
    const {x, filter, want, label} = prepare(random, options, dtype);
    const got = [tf.conv1d, tf.conv2d, tf.conv3d][round % 3](x, filter, strides, pad, undefined, dilations);
    assertTensor(got, want.shape, want.result(x, filter), {
      dtype,
      tolerance: dtype === 'float64' ? 1e-13 : tolerance,
      label,
    });
  }
});

test('a long sequence is right under any filter and dilation, exactly for integers and also beside an infinity', () => {
  const random = seeded(9);
  for (let round = 0; round < 24; round++) {
    const [taps, dilation, channels] = [3 + (round % 9), random.pick([1, 1, 2, 3, 7]), random.pick([16, 48, 80])];
    const pad = [
      [0, 0],
      [random.int(0, 40), random.int(0, 3)],
      [0, 0],
    ];
    const xShape = [random.int(1, 2), taps * dilation + random.int(64, 180), channels];
    const filterShape = [taps, channels, random.pick([24, 32, 40])];
    const [whole, filter] = [xShape, filterShape].map((shape) => random.tensor(shape).mul(9).round());
    const x = round % 6 ? whole : tf.tensorScatterUpdate(whole, [[0, 30, 1]], [Infinity]);
    const want = convolution(xShape, filterShape, {strides: [1], dilations: [dilation], pad});
    assertTensor(tf.conv1d(x, filter, 1, pad, 'NWC', dilation), want.shape, want.result(x, filter), {
      label: `${round}`,
    });
  }
});

test('fused.conv2d is right on every path, with fresh and with kept weights', () => {
  const random = seeded(2);
  for (const options of SPECIAL) {
    const {x, filter, want, label} = prepare(random, options);
    const sums = want.result(x, filter);
    for (const activation of Object.keys(ACTIVATIONS)) {
      const [bias, preluActivationWeights] = [0, 1].map(() => random.tensor(want.shape.slice(-1)));
      const fusion = {bias, activation, preluActivationWeights};
      const got = tf.fused.conv2d({x, filter, ...options, ...fusion});
      assertTensor(
        got,
        want.shape,
        fuse((_, at) => sums[at], fusion),
        {tolerance, label: `${activation} ${label}`},
      );
    }
  }
});

test('channels first gives the same values', () => {
  const random = seeded(3);
  for (let round = 0; round < 40; round++) {
    const options = anyCase(random, 2);
    const {x, filter, want} = prepare(random, options);
    const [bias, slopes] = [random.tensor(want.shape.slice(-1)), random.tensor(want.shape.slice(1))];
    const shared = {...options, filter, bias, activation: 'prelu'};
    const pad = Array.isArray(options.pad) ? TO_NCHW.map((axis) => options.pad[axis]) : options.pad;
    const moved = {
      x: x.transpose(TO_NCHW),
      pad,
      dataFormat: 'NCHW',
      preluActivationWeights: slopes.transpose([2, 0, 1]),
    };
    const last = tf.fused.conv2d({...shared, x, preluActivationWeights: slopes});
    assertTensor(tf.fused.conv2d({...shared, ...moved}).transpose(TO_NHWC), want.shape, last.dataSync());
  }
});

test('transposed convolutions agree with a plain loop', () => {
  const random = seeded(4);
  const cases = Array.from({length: 200}, (_, round) => anyCase(random, 2 + (round % 2), {dilate: false}));
  for (const options of [...cases, ...SPECIAL]) {
    const {filter, want, label} = prepare(random, options);
    const dy = random.tensor(want.shape);
    const got = (dy.rank === 4 ? tf.conv2dTranspose : tf.conv3dTranspose)(
      dy,
      filter,
      options.xShape,
      options.strides,
      options.pad,
    );
    assertTensor(got, options.xShape, want.inputGradient(dy, filter), {tolerance, label});
  }
});

test('a wide 3x3 layer keeps small integers exact, and an infinity infinite', () => {
  const random = seeded(5);
  const options = image([1, 12, 12, 16], [3, 3], 16, 1, 'valid');
  options.xShape[0] = 2;
  const [x, filter] = [options.xShape, options.filterShape].map((shape) => random.tensor(shape, 'int32').toFloat());
  const values = x.dataSync();
  values[sizeOf([5, 13, 16])] = Infinity;
  const want = convolution(x.shape, filter.shape, options);
  for (const input of [x, tf.tensor(values, x.shape)]) {
    assertTensor(tf.conv2d(input, filter, 1, 'valid'), want.shape, want.result(input, filter));
  }
});

test('with few output channels, an infinity or a NaN reaches only the pixels that read it', () => {
  const random = seeded(6);
  for (const [at, special] of [0, 300, 24 * 27 - 1].flatMap((at) => [Infinity, NaN].map((special) => [at, special]))) {
    const options = image([1, 24, 27, 1], [3, 3], 1, 1, 'same');
    const [clean, filter] = [options.xShape, options.filterShape].map((shape) => random.tensor(shape));
    const x = tf.tensor(clean.dataSync().with(at, special), clean.shape);
    const want = convolution(x.shape, filter.shape, options);
    for (const convolve of [tf.conv2d, tf.depthwiseConv2d]) {
      assertTensor(convolve(x, filter, 1, 'same'), want.shape, want.result(x, filter), {tolerance});
    }
  }
});

test('empty inputs and huge strides cost nothing', () => {
  assert.deepEqual(tf.conv2d(tf.ones([0, 9999, 9999, 2]), tf.ones([3, 3, 2, 4]), 1, 'same').shape, [0, 9999, 9999, 4]);
  const noChannels = {x: tf.ones([2, 1, 0]), filter: tf.ones([1, 1, 0, 2]), strides: 1, pad: 'same', bias: [1, 2]};
  assertTensor(tf.fused.conv2d(noChannels), [2, 1, 2], [1, 2, 1, 2]);
  assertTensor(tf.conv2d(tf.ones([0, 0, 1]), tf.ones([2, 2, 1, 1]), 1, 1), [1, 1, 1], [0]);
  assertTensor(tf.conv2dTranspose(tf.ones([1, 1, 0]), tf.ones([1, 1, 2, 0]), [1, 1, 2], 1, 'same'), [1, 1, 2], [0, 0]);
  const [x, filter] = [tf.ones([1, 1, 8]), tf.ones([1, 1, 8, 1])];
  assertTensor(tf.conv2d(x, filter, 1e9, 1e9), [3, 3, 1], [0, 0, 0, 0, 8, 0, 0, 0, 0]);
  assertTensor(tf.conv2dTranspose(tf.ones([3, 3, 1]), filter, [1, 1, 8], 1e9, 1e9), [1, 1, 8], () => 1);
  assertTensor(tf.conv2d(x, tf.ones([3, 3, 8, 1]), 1, 'same', 'NHWC', 1e9), [1, 1, 1], [8]);
});

test('impossible convolutions are refused', () => {
  const [x, filter] = [tf.ones([1, 4, 4, 2]), tf.ones([3, 3, 2, 1])];
  const [large, deep, backward] = [tf.ones([5, 5, 2, 1]), tf.ones([3, 3, 3, 1]), tf.ones([3, 3, 1, 2])];
  const integers = x.toInt();
  assertRefuses(() => tf.conv2d(x, large, 1, 'valid'), /^conv2d: a filter of size \[5,5\]/);
  assertRefuses(() => tf.conv2d(x, deep, 1, 'same'), /has 2 channels, but the filter .* takes 3/);
  assertRefuses(() => tf.conv2d(x, filter, 2, 'same', 'NHWC', 2), /strides \[2,2\] and dilations \[2,2\]/);
  assertRefuses(() => tf.conv2d(x, filter, 1, 'same', 'HWCN'), /dataFormat/);
  assertRefuses(() => tf.conv2d(integers, filter, 1, 'same'), /x has dtype int32 and filter has dtype float32/);
  assertRefuses(() => tf.conv2d(x, filter, 1, 100000), /limit/);
  assertRefuses(() => tf.conv2dTranspose(x, backward, [1, 9, 9, 1], 1, 'same'), /x has shape \[1,4,4,2\]/);
  assertRefuses(() => tf.conv2dTranspose(x, filter, [4], 1, 'same'), /outputShape must have rank 3 or 4/);
});
