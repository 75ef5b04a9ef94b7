/** For each job, its inputs' shapes and the call. */
export const OPS = {
  'matMul 384 × 384': [
    [
      [384, 384],
      [384, 384],
    ],
    (tf, a, b) => tf.matMul(a, b),
  ],
  'conv2d 56 × 56 × 32, 3 × 3': [
    [
      [1, 56, 56, 32],
      [3, 3, 32, 32],
    ],
    (tf, x, w) => tf.conv2d(x, w, 1, 'same'),
  ],
  'depthwiseConv2d 56 × 56 × 128': [
    [
      [1, 56, 56, 128],
      [3, 3, 128, 1],
    ],
    (tf, x, w) => tf.depthwiseConv2d(x, w, 1, 'same'),
  ],
  'softmax 512 × 1024': [[[512, 1024]], (tf, x) => tf.softmax(x)],
  'add a row to 1024 × 1024': [[[1024, 1024], [1024]], (tf, a, b) => tf.add(a, b)],
  'transpose 1000 × 1000': [[[1000, 1000]], (tf, x) => tf.transpose(x)],
  'broadcastTo 512 × 1024': [[[1024]], (tf, x) => tf.broadcastTo(x, [512, 1024])],
  'add two vectors of 4': [[[4], [4]], (tf, a, b) => tf.add(a, b)],
};

const WEIGHTS = 1 << 18;
const [BETA1, BETA2, RATE, EPSILON] = [0.9, 0.999, 0.001, 1e-7];

/** A step of the Adam optimiser, as tensor ops and as the loop that one would write by hand. Its inputs are positive. */
export const PROGRAM = {
  name: 'A program of 12 ops: Adam on 262,144 weights',
  shapes: Array(4).fill([WEIGHTS]),
  call(tf, weights, gradient, mean, square) {
    const nextMean = tf.add(tf.mul(mean, BETA1), tf.mul(gradient, 1 - BETA1));
    const nextSquare = tf.add(tf.mul(square, BETA2), tf.mul(tf.square(gradient), 1 - BETA2));
    const step = tf.div(tf.mul(nextMean, RATE), tf.add(tf.sqrt(nextSquare), EPSILON));
    return [tf.sub(weights, step), nextMean, nextSquare];
  },
  /** It writes into arrays that it is given, so that it is not timed allocating them. */
  loop([weights, gradient, mean, square], [nextWeights, nextMean, nextSquare]) {
    for (let i = 0; i < weights.length; i++) {
      const m = mean[i] * BETA1 + gradient[i] * (1 - BETA1);
      const s = square[i] * BETA2 + gradient[i] * gradient[i] * (1 - BETA2);
      nextMean[i] = m;
      nextSquare[i] = s;
      nextWeights[i] = weights[i] - (m * RATE) / (Math.sqrt(s) + EPSILON);
    }
  },
};
