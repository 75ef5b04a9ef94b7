/** For each job, its inputs' shapes and the call. */
export const JOBS = {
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
