// A small problem, and each optimizer's settings, for tilewise and for tfjs alike.
export const SETTINGS = [
  ['sgd', 0.1],
  ['momentum', 0.05, 0.8],
  ['momentum', 0.05, 0.8, true],
  ['rmsprop', 0.02],
  ['rmsprop', 0.02, 0.8, 0.5, 1e-6, true],
  ['adam'],
  ['adam', 0.05, 0.8, 0.9, 1e-3],
  ['adamax'],
  ['adamax', 0.05, 0.8, 0.9, undefined, 0.1],
  ['adagrad', 0.1],
  ['adadelta', 0.01, 0.9, 1e-3],
];

/** More than ten variables, so that their numbers do not sort as text does. */
export function problem(tf, dtype = 'float32') {
  const constant = (values) => tf.tensor(values, undefined, dtype);
  const variables = tf.tidy(() =>
    Array.from({length: 12}, (_, at) => tf.variable(constant([Math.sin(at + 1), 1 + at / 8]))),
  );
  const loss = () =>
    tf.addN(variables.map((w, at) => tf.sum(tf.square(tf.sub(tf.mul(w, variables[(at + 1) % 12]), 0.3))))).mul(0.1);
  return {variables, loss, values: () => variables.flatMap((w) => [...w.dataSync()])};
}

export const rateAt = (step, first) => first / (1 + 0.3 * step);
