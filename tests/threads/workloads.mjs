// Ops that are large enough to be shared among threads, at sizes that leave a ragged last task.

/** The same irregular values on every run. */
export const sample = (tf, ...shape) =>
  tf.tidy(() =>
    tf.reshape(
      tf.sin(
        tf.mul(
          tf.range(
            0,
            shape.reduce((a, b) => a * b),
          ),
          1.7,
        ),
      ),
      shape,
    ),
  );

/** The result of a plan for `fn`. */
export function replayed(tf, fn, ...inputs) {
  const compiled = tf.compile(fn);
  const {result} = compiled.profile(...inputs);
  compiled.dispose();
  return result;
}

export const workloads = (tf, x = (...shape) => sample(tf, ...shape)) => ({
  sort: () => tf.sort(x(301, 257)),
  'cumsum of short rows': () => tf.cumsum(x(50001, 3), 1),
  'maxPool of bytes': () => tf.maxPool(x(2, 201, 157, 3).mul(99).cast('uint8'), 3, 2, 'same').cast('int32'),
  'float64 depthwise': () =>
    tf.depthwiseConv2d(x(101, 57, 3).cast('float64'), x(3, 3, 3, 1).cast('float64'), 1, 'same'),
  add: () => tf.add(x(301, 257, 3), x(3)),
  exp: () => tf.exp(x(200003)),
  cast: () => tf.cast(tf.mul(x(300007), 100), 'int32'),
  transpose: () => tf.transpose(x(517, 389)),
  broadcastTo: () => tf.broadcastTo(x(1, 333), [1001, 333]),
  concat: () => tf.concat([x(999, 101), x(999, 77)], 1),
  pad: () =>
    tf.pad(x(401, 403), [
      [1, 2],
      [3, 4],
    ]),
  gather: () => tf.gather(x(700, 301), tf.range(699, 0, -1, 'int32')),
  matMul: () => tf.matMul(x(211, 307), x(307, 203)),
  'matMul that skips zeros': () => tf.matMul(x(211, 307).mul(x(307).greater(0.3)).abs(), x(307, 203)),
  'batched matMul': () => tf.matMul(x(7, 65, 130), x(7, 67, 130), false, true),
  'vector times matrix': () => tf.matMul(x(1, 1031), x(1031, 1003)),
  'matrix times vector': () => tf.matMul(x(1003, 1031), x(1031, 1)),
  'tiny matMuls': () => tf.matMul(x(101, 1, 3, 5), x(203, 5, 3)),
  'float64 matMul': () => tf.matMul(x(131, 137).cast('float64'), x(137, 103)),
  'fused.matMul': () =>
    tf.fused.matMul({a: x(9, 700), b: x(700, 403), bias: x(403), activation: 'prelu', preluActivationWeights: x(403)}),
  'int8 matMul': () =>
    tf.fused.matMul({a: x(217, 307), b: tf.quantize(x(307, 203), 1), bias: x(203), activation: 'relu'}),
  'narrow int8 matMul': () => tf.matMul(x(1001, 307), tf.quantize(x(307, 7), 1)),
  'vector times int8 matrix': () => tf.matMul(x(1, 1031), tf.quantize(x(1003, 1031), 0), false, true),
  dequantize: () => tf.dequantize(tf.quantize(x(701, 303), 0)),
  layerNorm: () => tf.layerNorm(x(301, 1001), x(1001), x(1001)),
  conv2dTranspose: () => tf.conv2dTranspose(x(2, 21, 19, 24), x(3, 3, 13, 24), [2, 42, 38, 13], 2, 'same'),
  conv2d: () => tf.conv2d(x(1, 45, 43, 32), x(3, 3, 32, 40), 1, 'same'),
  'conv2d to three channels': () => tf.conv2d(x(1, 151, 43, 24), x(3, 3, 24, 3), 1, 'same'),
  'conv2dTranspose to two channels': () =>
    tf.conv2dTranspose(x(3, 41, 19, 24), x(4, 4, 2, 24), [3, 82, 38, 2], 2, 'same'),
  'strided conv2d': () => tf.conv2d(x(2, 99, 101, 3), x(5, 5, 3, 17), 2, 'valid'),
  depthwiseConv2d: () => tf.depthwiseConv2d(x(1, 85, 83, 35), x(3, 3, 35, 1), 1, 'same'),
  maxPool: () => tf.maxPool(x(1, 129, 127, 33), 3, 2, 'same'),
  avgPool: () => tf.avgPool(x(1, 129, 127, 33), 3, 2, 'same'),
  resizeBilinear: () => tf.image.resizeBilinear(x(1, 201, 203, 3), [333, 335]),
  sum: () => tf.sum(x(500009)),
  'sum of columns': () => tf.sum(x(1001, 333), 0),
  'mean of rows': () => tf.mean(x(1001, 333), 1),
  argMax: () => tf.argMax(x(1001, 333), 1),
  softmax: () => tf.softmax(x(301, 1001)),
  'softmax of short rows': () => tf.softmax(x(20011, 10)),
  'sum of short rows': () => tf.sum(x(20011, 10), 1),
  'max of channels': () => tf.max(x(100003, 3), 1),
  'mean of narrow columns': () => tf.mean(x(100003, 3), 0),
  'argMin of columns': () => tf.argMin(x(333, 1001), 0),
  cumsum: () => tf.cumsum(x(301, 1001), 1),
  'compiled chain': () => replayed(tf, (a, b) => a.mul(b).tanh().add(a), x(301, 257, 3), x(3)),
  'compiled norm': () => replayed(tf, (a) => a.div(a.square().mean(1, true).sqrt()), x(301, 1001)),
  'compiled sum': () => replayed(tf, (a, b) => a.sub(b).square().sum(), x(1201, 1), x(1103)),
  'compiled sum of columns': () => replayed(tf, (a) => a.square().sum(0), x(1001, 333)),
  topk: () => tf.topk(x(301, 1001), 5).values,
});

/** Whether two typed arrays of 4-byte elements hold the same bits. */
export function sameBits(a, b) {
  const [left, right] = [a, b].map(({buffer}) => new Int32Array(buffer));
  return left.length === right.length && left.every((bits, i) => bits === right[i]);
}
