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
