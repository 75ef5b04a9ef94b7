// The cases of sweep.mjs. `call(tf, ...inputs)` suits both libraries, and floats are drawn from `range`.
export const CASES = [];

function add(group, name, shapes, call, range) {
  CASES.push({name: `${group}: ${name} ${shapes.map((shape) => `[${shape}]`).join(' ')}`, shapes, call, range});
}

const words = (text) => text.trim().split(/\s+/);
const SHORT_AXES = [1, 2, 3, 4, 5];
const SIZE = 120000;

const MATHS = [
  [[-4, 4], 'exp expm1 sin cos tan atan sinh cosh tanh asinh erf sigmoid softplus logSigmoid elu selu gelu silu'],
  [[-4, 4], 'abs neg square sign round floor reciprocal relu relu6 isNaN isFinite'],
  [[-1, 1], 'asin acos atanh'],
  [[1, 100], 'log log2 log10 log1p acosh sqrt rsqrt'],
];
for (const [range, names] of MATHS) {
  for (const name of words(names)) add('maths', name, [[SIZE]], (tf, x) => tf[name](x), range);
}
for (const name of words('pow atan2 div mod floorDiv maximum less')) {
  add('maths', name, [[SIZE], [SIZE]], (tf, a, b) => tf[name](a, b), [0.5, 4]);
}
for (const power of [2, 2.2]) add('maths', `pow ${power}`, [[SIZE]], (tf, x) => tf.pow(x, power));

for (const last of [...SHORT_AXES, 1000]) {
  const shape = [SIZE / last, last];
  for (const name of words('sum mean max argMax cumsum')) {
    // Along an axis of 1, a float32 result is the input itself, so there is no time to compare with.
    for (const axis of last === 1 ? [0] : [0, 1])
      add('reduce', `${name} along ${axis}`, [shape], (tf, x) => tf[name](x, axis));
  }
  add('reduce', 'softmax', [shape], (tf, x) => tf.softmax(x));
  add('read', 'arraySync', [shape], (_, x) => void x.arraySync());
  add('dense', 'einsum bi,bi->b', [shape, shape], (tf, a, b) => tf.einsum('bi,bi->b', a, b));
}

for (const last of SHORT_AXES.slice(1)) {
  const shape = [Math.round(SIZE / last ** 2), last, last];
  for (const order of ['021', '102', '210']) {
    add('layout', `transpose ${order}`, [shape], (tf, x) => tf.transpose(x, [...order].map(Number)));
  }
  add('layout', 'reverse along 2', [shape], (tf, x) => tf.reverse(x, 2));
}

const BOX = [[0.1, 0.2, 0.8, 0.9]];
for (const channels of [...SHORT_AXES, 32]) {
  const side = 2 * Math.round(Math.sqrt(SIZE / channels) / 2);
  const image = [1, side, side, channels];
  const onImage = (group, name, call, ...others) => add(group, name, [image, ...others], call);
  for (const name of words('maxPool avgPool maxPoolWithArgmax')) {
    onImage('pool', `${name} 3x3`, (tf, x) => tf[name](x, 3, 1, 'same'));
    onImage('pool', `${name} 2x2 by 2`, (tf, x) => tf[name](x, 2, 2, 'valid'));
  }
  onImage('pool', 'dilation2d', (tf, x, filter) => tf.dilation2d(x, filter, 1, 'same'), [3, 3, channels]);
  onImage('pool', 'localResponseNormalization', (tf, x) => tf.localResponseNormalization(x, 2, 1, 1, 0.75));
  onImage('conv', 'conv2d', (tf, x, filter) => tf.conv2d(x, filter, 1, 'same'), [3, 3, channels, channels]);
  onImage('conv', 'depthwiseConv2d', (tf, x, filter) => tf.depthwiseConv2d(x, filter, 1, 'same'), [3, 3, channels, 1]);
  for (const scale of [0.25, 1.5]) {
    const size = [0, 1].map(() => Math.round(side * scale));
    onImage('image', `resizeBilinear by ${scale}`, (tf, x) => tf.image.resizeBilinear(x, size));
    onImage('image', `resizeNearestNeighbor by ${scale}`, (tf, x) => tf.image.resizeNearestNeighbor(x, size));
  }
  onImage('image', 'cropAndResize', (tf, x) => tf.image.cropAndResize(x, BOX, [0], [32, 32]));
}
add('image', 'rgbToGrayscale', [[200, 200, 3]], (tf, x) => tf.image.rgbToGrayscale(x));

const FRAME = [1, 1080, 1920, 1];
add('frame', 'maxPool 3x3', [FRAME], (tf, x) => tf.maxPool(x, 3, 1, 'same'));
add('frame', 'resizeBilinear to 224', [FRAME], (tf, x) => tf.image.resizeBilinear(x, [224, 224]));
add('frame', 'cropAndResize to 64', [FRAME], (tf, x) => tf.image.cropAndResize(x, BOX, [0], [64, 64]));

const VECTOR_OPS = 'sum prod min argMin cumprod logSumExp variance median norm sort argsort unique diff histogram';
for (const name of words(VECTOR_OPS)) add('vector', name, [[SIZE]], (tf, x) => tf[name](x), [0.99, 1.01]);
const ROW_OPS = 'logSoftmax layerNorm rmsNorm transpose reverse leakyRelu nanMean nonzero';
for (const name of words(ROW_OPS)) add('rows', name, [[400, 300]], (tf, x) => tf[name](x));
add('rows', 'topk', [[400, 300]], (tf, x) => tf.topk(x, 5));
add('rows', 'batchNorm', [[400, 300], [300]], (tf, x, each) => tf.batchNorm(x, each, each, each, each)); // prettier-ignore
add('rows', 'where', [[400, 300], [300]], (tf, a, b) => tf.tidy(() => tf.where(tf.less(a, b), a, b))); // prettier-ignore

for (const [rows, depth, columns] of [
  [256, 256, 256],
  [1, 512, 512],
  [512, 512, 1],
  [1, SIZE, 1],
  [20000, 3, 3],
  [3, 20000, 3],
  [300, 1, 300],
]) {
  add(
    'dense',
    'matMul',
    [
      [rows, depth],
      [depth, columns],
    ],
    (tf, a, b) => tf.matMul(a, b),
  );
  add(
    'dense',
    'matMul of transposes',
    [
      [depth, rows],
      [columns, depth],
    ],
    (tf, a, b) => tf.matMul(a, b, true, true),
  );
}
for (const side of [3, 16]) {
  add('dense', 'matMul', Array(2).fill([Math.round(SIZE / side ** 2), side, side]), (tf, a, b) => tf.matMul(a, b));
}
for (const queries of [1, 128]) {
  add(
    'dense',
    'attention',
    [
      [4, queries, 64],
      [4, 256, 64],
    ],
    (tf, q, k) => tf.attention(q, k, k),
  );
}

/** Adds the case, and one for each operand's gradient. */
function addWithGradients(group, name, shapes, call) {
  add(group, name, shapes, call);
  shapes.forEach((_, at) =>
    add(group, `gradient ${at} of ${name}`, shapes, (tf, ...inputs) =>
      tf.grad((x) => call(tf, ...inputs.with(at, x)))(inputs[at]),
    ),
  );
}

for (const [taps, from, to] of [
  [5, 1, 1],
  [64, 1, 1],
  [9, 1, 16],
  [3, 16, 1],
  [3, 32, 32],
]) {
  const shapes = [
    [1, SIZE / Math.max(from, to), from],
    [taps, from, to],
  ];
  addWithGradients('conv', 'conv1d', shapes, (tf, x, filter) => tf.conv1d(x, filter, 1, 'same'));
}
for (const [side, channels] of [
  [256, 1],
  [128, 3],
  [48, 32],
]) {
  const image = [1, side, side, channels];
  for (const stride of [1, 2]) {
    for (const [name, outputs] of [
      ['conv2d', channels],
      ['depthwiseConv2d', 1],
    ]) {
      const shapes = [image, [3, 3, channels, outputs]];
      addWithGradients('window', `${name} by ${stride}`, shapes, (tf, x, filter) =>
        tf[name](x, filter, stride, 'same'),
      );
    }
    for (const name of words('maxPool avgPool')) {
      addWithGradients('window', `${name} by ${stride}`, [image], (tf, x) => tf[name](x, 4 - stride, stride, 'same'));
    }
  }
}

for (const shape of [[15000, 8], [1200, 100], [128, 1024], [100, 1009], [44100], [1 << 20]]) {
  for (const name of words('fft rfft')) add('signal', name, [shape], (tf, x) => tf[name](x));
}
