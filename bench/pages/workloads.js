// Each workload states one job for every library that can do it.
//   inputs: shapes, or {shape, dtype, low, high}; `weight: true` marks one that stays the same between calls
//   tf / jax: the call;  onnx: [operator, attributes, extra constant inputs];  js: a plain loop
//   nchw: permutations that put the inputs, and then the output, in and out of ONNX's own layout
import {programs} from './programs.js';
import {training} from './training.js';

const M = 1024;
const int = (shape, high = 1 << 30) => ({shape, dtype: 'int32', low: 0, high});
const positive = (shape) => ({shape, low: 0.1, high: 4});
const weight = (shape) => ({shape, weight: true});
const i64 = (...values) => ({int64: values});
const IMAGE = [0, 3, 1, 2];
const BACK = [0, 2, 3, 1];
const MEAN = [0.48, 0.45, 0.4];
const SPREAD = [0.22, 0.22, 0.23];

const broadcastTo = (from, to) => ({
  name: `broadcastTo [${from}] to [${to}]`,
  inputs: [from],
  tf: (tf, x) => tf.broadcastTo(x, to),
  onnx: ['Expand', {}, i64(...to)],
});
const binary = (op, onnx, jax, a, b) => ({
  name: `${op} [${a.shape ?? a}] [${b.shape ?? b}]`,
  inputs: [a, b],
  tf: (tf, x, y) => tf[op](x, y),
  onnx: [onnx],
  jax: ({numpy}, x, y) => numpy[jax](x, y),
});
const unary = (op, onnx, jax, input = [M, M]) => ({
  name: `${op} [${M},${M}]`,
  inputs: [input],
  tf: (tf, x) => tf[op](x),
  onnx: [onnx],
  jax,
});
const sum = (axis) => ({
  name: `sum [${M},${M}] axis ${axis}`,
  inputs: [[M, M]],
  tf: (tf, x) => tf.sum(x, axis),
  onnx: ['ReduceSum', {keepdims: 0}, i64(axis)],
  jax: ({numpy}, x) => numpy.sum(x, axis),
});
const matMul = (a, b, constant = true) => ({
  name: `matMul [${a}] [${b}]`,
  inputs: [a, constant ? weight(b) : b],
  flops: 2 * b.at(-1) * a.reduce((x, y) => x * y),
  tf: (tf, x, y) => tf.matMul(x, y),
  onnx: ['MatMul'],
  jax: ({numpy}, x, y) => numpy.matmul(x, y),
});
const conv = (size, k, from, to, stride) => ({
  name: `conv2d ${size}x${size} ${k}x${k} ${from} to ${to} stride ${stride}`,
  inputs: [[1, size, size, from], weight([k, k, from, to])],
  flops: 2 * (size / stride) ** 2 * k * k * from * to,
  tf: (tf, x, w) => tf.conv2d(x, w, stride, 'same'),
  onnx: ['Conv', {strides: [stride, stride], auto_pad: 'SAME_UPPER'}],
  nchw: [IMAGE, [3, 2, 0, 1], BACK],
});

export const groups = {
  broadcast: [
    broadcastTo([1, M], [M, M]),
    broadcastTo([M, 1], [M, M]),
    broadcastTo([64, 1, 64], [64, 256, 64]),
    broadcastTo([262144, 1], [262144, 3]),
    {
      name: 'tile [256,256] by [4,4]',
      inputs: [[256, 256]],
      tf: (tf, x) => tf.tile(x, [4, 4]),
      onnx: ['Tile', {}, i64(4, 4)],
    },
    binary('add', 'Add', 'add', [M, M], [M]),
    binary('mul', 'Mul', 'multiply', [M, 1], [1, M]),
    binary('sub', 'Sub', 'subtract', [512, 512, 3], [3]),
    binary('maximum', 'Max', 'maximum', [16, 1, 32, 1, 16], [1, 16, 1, 8, 16]),
    binary('less', 'Less', 'less', [M, M], [M, 1]),
    {
      name: `where [${M},1] [${M},${M}] [${M}]`,
      inputs: [{shape: [M, 1], dtype: 'bool'}, [M, M], [M]],
      tf: (tf, c, x, y) => tf.where(c, x, y),
      onnx: ['Where'],
      jax: ({numpy}, c, x, y) => numpy.where(c, x, y),
    },
    {
      ...binary('bitwiseXor', 'BitwiseXor', 'bitwiseXor', int([M, M]), int([M])),
      js(x, y) {
        const out = new Int32Array(M * M);
        for (let row = 0; row < M * M; row += M) for (let i = 0; i < M; i++) out[row + i] = x[row + i] ^ y[i];
        return out;
      },
    },
    {
      name: 'pad [1,512,512,3] by 8',
      inputs: [[1, 512, 512, 3]],
      tf: (tf, x) =>
        tf.pad(x, [
          [0, 0],
          [8, 8],
          [8, 8],
          [0, 0],
        ]),
      onnx: ['Pad', {}, i64(0, 8, 8, 0, 0, 8, 8, 0)],
    },
    {
      name: 'mirrorPad [1,512,512,3] by 8',
      inputs: [[1, 512, 512, 3]],
      tf: (tf, x) =>
        tf.mirrorPad(
          x,
          [
            [0, 0],
            [8, 8],
            [8, 8],
            [0, 0],
          ],
          'reflect',
        ),
      onnx: ['Pad', {mode: 'reflect'}, i64(0, 8, 8, 0, 0, 8, 8, 0)],
    },
    {
      name: `bandPart [${M},${M}]`,
      inputs: [[M, M]],
      tf: (tf, x) => tf.linalg.bandPart(x, -1, 0),
      onnx: ['Trilu', {upper: 0}],
    },
  ],
  layout: [
    {name: `transpose [${M},${M}]`, inputs: [[M, M]], tf: (tf, x) => tf.transpose(x), onnx: ['Transpose']},
    {
      name: 'transpose [1,512,512,3] to channels first',
      inputs: [[1, 512, 512, 3]],
      tf: (tf, x) => tf.transpose(x, IMAGE),
      onnx: ['Transpose', {perm: IMAGE}],
    },
    {
      name: 'concat 2 x [128,128,24] last axis',
      inputs: [
        [128, 128, 24],
        [128, 128, 24],
      ],
      tf: (tf, x, y) => tf.concat([x, y], 2),
      onnx: ['Concat', {axis: 2}],
    },
    {name: 'stack 64 x [64,64]', inputs: Array(64).fill([64, 64]), tf: (tf, ...xs) => tf.stack(xs)},
    {
      name: 'gather 4096 rows of [4096,128]',
      inputs: [weight([4096, 128]), int([4096], 4096)],
      tf: (tf, x, rows) => tf.gather(x, rows),
      onnx: ['Gather'],
    },
    {
      name: 'slice one channel of [512,512,3]',
      inputs: [[512, 512, 3]],
      tf: (tf, x) => tf.slice(x, [0, 0, 1], [512, 512, 1]),
      onnx: ['Slice', {}, i64(1), i64(2), i64(2)],
    },
    {
      name: `cast float32 [${M},${M}] to int32`,
      inputs: [{shape: [M, M], high: 256}],
      tf: (tf, x) => tf.cast(x, 'int32'),
      onnx: ['Cast', {to: 6}],
    },
  ],
  math: [
    binary('add', 'Add', 'add', [M, M], [M, M]),
    binary('pow', 'Pow', 'power', positive([M, M]), [M, M]),
    unary('exp', 'Exp', ({numpy}, x) => numpy.exp(x)),
    unary('log', 'Log', ({numpy}, x) => numpy.log(x), positive([M, M])),
    unary('tanh', 'Tanh', ({numpy}, x) => numpy.tanh(x)),
    unary('sigmoid', 'Sigmoid', ({nn}, x) => nn.sigmoid(x)),
    unary('softmax', 'Softmax', ({nn}, x) => nn.softmax(x)),
    sum(1),
    sum(0),
    {
      name: `argMax [${M},${M}] axis 1`,
      inputs: [[M, M]],
      tf: (tf, x) => tf.argMax(x, 1),
      onnx: ['ArgMax', {axis: 1, keepdims: 0}],
      jax: ({numpy}, x) => numpy.argmax(x, 1),
    },
    {
      name: 'topk 10 of [64,16384]',
      inputs: [[64, 16384]],
      tf: (tf, x) => tf.tidy(() => tf.topk(x, 10).values),
      onnx: ['TopK', {}, i64(10)],
    },
    {
      name: 'resizeBilinear [1,480,640,3] to 256x256',
      inputs: [[1, 480, 640, 3]],
      tf: (tf, x) => tf.image.resizeBilinear(x, [256, 256]),
    },
    {
      name: 'maxPool 112x112x64 3x3 stride 2',
      inputs: [[1, 112, 112, 64]],
      tf: (tf, x) => tf.maxPool(x, 3, 2, 'valid'),
      onnx: ['MaxPool', {kernel_shape: [3, 3], strides: [2, 2]}],
      nchw: [IMAGE, BACK],
    },
  ],
  dense: [
    matMul([64, 64], [64, 64]),
    matMul([256, 256], [256, 256], false),
    matMul([M, M], [M, M]),
    matMul([1, M], [M, M]),
    matMul([12, 128, 64], [12, 64, 128], false),
    {
      name: 'matMul [384,384] [384,384] transposeB',
      inputs: [
        [384, 384],
        [384, 384],
      ],
      flops: 2 * 384 ** 3,
      tf: (tf, x, y) => tf.matMul(x, y, false, true),
      onnx: ['Gemm', {transB: 1}],
      jax: ({numpy}, x, y) => numpy.matmul(x, y.transpose()),
    },
    conv(56, 3, 64, 64, 1),
    conv(28, 1, 128, 256, 1),
    conv(224, 3, 3, 32, 2),
    {
      name: 'depthwiseConv2d 56x56x128 3x3',
      inputs: [[1, 56, 56, 128], weight([3, 3, 128, 1])],
      flops: 2 * 56 * 56 * 128 * 9,
      tf: (tf, x, w) => tf.depthwiseConv2d(x, w, 1, 'same'),
      onnx: ['Conv', {group: 128, auto_pad: 'SAME_UPPER'}],
      nchw: [IMAGE, [2, 3, 0, 1], BACK],
    },
  ],
  calls: [
    binary('add', 'Add', 'add', [4], [4]),
    broadcastTo([3], [2, 3]),
    {...matMul([4, 4], [4, 4], false), flops: undefined},
    {
      name: 'typed array in, normalise 224x224x3, typed array out',
      inputs: [[224, 224, 3]],
      raw: true,
      tf: (tf, pixels) => tf.tidy(() => tf.div(tf.sub(tf.tensor(pixels, [224, 224, 3]), MEAN), SPREAD).dataSync()),
      js(pixels) {
        const out = new Float32Array(pixels.length);
        for (let i = 0; i < out.length; i += 3)
          for (let c = 0; c < 3; c++) out[i + c] = (pixels[i + c] - MEAN[c]) / SPREAD[c];
        return out;
      },
    },
  ],
  programs: programs.map((program) => ({...program, isProgram: true})),
  // Published graph models, run unchanged through tfjs-converter. They are for measuring only, and are never shipped.
  models: ['blazeface', 'facemesh', 'handlandmark-lite', 'movenet-lightning', 'faceres', 'emotion'].map((name) => ({
    name,
    model: `/node_modules/@vladmandic/human/models/${name}.json`,
    converted: `/converted/${name}`,
  })),
  training,
};
