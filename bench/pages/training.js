// Networks to train, in the format of workloads.js. `weights` are the shapes of the variables, and `logits` applies them.
const dense = (tf, x, kernel, bias) => tf.add(tf.matMul(x, kernel), bias);
const convolve = (tf, x, filter) => tf.maxPool(tf.relu(tf.conv2d(x, filter, 1, 'valid')), 2, 2, 'valid');

export const training = [
  {
    name: 'dense 784-128-10, batch 64',
    inputs: [
      [64, 784],
      [64, 10],
    ],
    weights: [[784, 128], [128], [128, 10], [10]],
    logits: (tf, x, [w1, b1, w2, b2]) => dense(tf, tf.relu(dense(tf, x, w1, b1)), w2, b2),
  },
  {
    name: 'dense 16-48-3, batch 32',
    inputs: [
      [32, 16],
      [32, 3],
    ],
    weights: [[16, 48], [48], [48, 3], [3]],
    logits: (tf, x, [w1, b1, w2, b2]) => dense(tf, tf.tanh(dense(tf, x, w1, b1)), w2, b2),
  },
  {
    name: 'recurrent, 24 steps, 48 wide, batch 32',
    inputs: [
      [24, 32, 16],
      [32, 10],
    ],
    weights: [[16, 48], [48, 48], [48], [48, 10], [10]],
    logits(tf, steps, [ofInput, ofState, bias, w, b]) {
      let state = tf.zeros([steps.shape[1], bias.size]);
      for (const x of tf.unstack(steps))
        state = tf.tanh(tf.add(dense(tf, x, ofInput, bias), tf.matMul(state, ofState)));
      return dense(tf, state, w, b);
    },
  },
  {
    name: 'two convolutions on 28x28, batch 32',
    inputs: [
      [32, 28, 28, 1],
      [32, 10],
    ],
    weights: [[3, 3, 1, 8], [3, 3, 8, 16], [400, 10], [10]],
    logits(tf, x, [first, second, w, b]) {
      const features = convolve(tf, convolve(tf, x, first), second);
      return dense(tf, tf.reshape(features, [x.shape[0], -1]), w, b);
    },
  },
];
