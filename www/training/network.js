export const STEPS = 3000;

/** The page shows this code, and the worker runs it. `points` is [n, 2] and `labels` is [n, 1]. */
export const NETWORK = `function dense(inputs, outputs) {
  const w = tf.variable(tf.randomNormal([inputs, outputs], 0, inputs ** -0.5));
  const b = tf.variable(tf.zeros([outputs]));
  return (x) => x.matMul(w).add(b);
}
const [first, second, last] = [dense(2, 32), dense(32, 32), dense(32, 1)];
const predict = (x) => last(second(first(x).tanh()).tanh());

const optimizer = tf.train.adam();
const loss = () => tf.losses.sigmoidCrossEntropy(labels, predict(points));
const step = tf.compile(() => optimizer.minimize(loss, true));`;
