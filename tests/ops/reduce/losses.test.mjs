import * as tf from 'tilewise';
import {assertRefuses, assertTensor, seeded, test} from '../../support/index.mjs';

const random = seeded(3);
const {NONE, MEAN, SUM, SUM_BY_NONZERO_WEIGHTS} = tf.Reduction;
const sigmoid = (x) => 1 / (1 + Math.exp(-x));
const crossEntropy = (t, p, epsilon = 0) => -t * Math.log(p + epsilon) - (1 - t) * Math.log(1 - p + epsilon);
const PRECISIONS = Object.entries({float32: 2e-6, float64: 1e-13});

test('each loss matches its formula', () => {
  const losses = {
    absoluteDifference: [[], (t, p) => Math.abs(t - p)],
    meanSquaredError: [[], (t, p) => (t - p) ** 2],
    hingeLoss: [[], (t, p) => Math.max(0, 1 - (2 * t - 1) * p)],
    huberLoss: [[0.3], (t, p) => (Math.abs(t - p) < 0.3 ? (t - p) ** 2 / 2 : 0.3 * (Math.abs(t - p) - 0.15))],
    logLoss: [[0.01], (t, p) => crossEntropy(t, p, 0.01)],
    sigmoidCrossEntropy: [[0.2], (t, p) => crossEntropy(0.8 * t + 0.1, sigmoid(p))],
  };
  for (const [dtype, tolerance] of PRECISIONS) {
    const [labels, predictions] = [random.tensor([3, 7], dtype).abs(), random.tensor([3, 7], dtype).abs()];
    const [t, p] = [labels.dataSync(), predictions.dataSync()];
    for (const [label, [options, formula]] of Object.entries(losses)) {
      const got = tf.losses[label](labels, predictions, [[1], [0], [2]], ...options, NONE);
      assertTensor(got, [3, 7], ([row], i) => [1, 0, 2][row] * formula(t[i], p[i]), {dtype, tolerance, label});
    }
  }
});

test('losses over an axis of classes', () => {
  const smoothed = tf.losses.softmaxCrossEntropy([[[0, 1]]], [[[0, Math.log(3)]]], null, 0.2, NONE);
  assertTensor(smoothed, [1, 1], [-0.1 * Math.log(0.25) - 0.9 * Math.log(0.75)], {tolerance: 1e-6});
  assertTensor(
    tf.losses.cosineDistance(
      [
        [1, 0],
        [0, 1],
      ],
      [
        [1, 0],
        [0, -1],
      ],
      1,
      null,
      NONE,
    ),
    [2, 1],
    [0, 2],
  );
});

test('reductions count broadcast weights, and give 0 for none', () => {
  const losses = [
    [1, 2],
    [3, 4],
    [5, 6],
  ];
  for (const [reduction, want] of [
    [SUM, 36],
    [MEAN, 36 / 8],
    [SUM_BY_NONZERO_WEIGHTS, 36 / 4],
  ]) {
    assertTensor(tf.losses.computeWeightedLoss(losses, [[1], [0], [3]], reduction), [], [want]);
    assertTensor(tf.losses.computeWeightedLoss(losses, 0, reduction), [], [0]);
    assertTensor(tf.losses.computeWeightedLoss([], [], reduction), [], [0]);
  }
});

test('integers neither wrap nor round in a loss', () => {
  const bytes = (values) => tf.tensor1d(values, 'uint8');
  assertTensor(tf.losses.absoluteDifference(bytes([1, 200]), bytes([2, 0])), [], [100.5], {dtype: 'float32'});
});

test('stacked LSTM cells match a plain loop', () => {
  const [kernel, bias, data, c, h] = [[6, 12], [12], [2, 3], [2, 3], [2, 3]].map((shape) => random.tensor(shape));
  const [weights, offsets, states, outputs] = [kernel, bias, c, h].map((x) => x.arraySync());
  const plainStep = (inputs, row) => {
    const gate = (j) => [...inputs, ...outputs[row]].reduce((sum, x, k) => sum + x * weights[k][j], offsets[j]);
    const next = states[row].map(
      (old, j) => sigmoid(gate(j)) * Math.tanh(gate(3 + j)) + old * sigmoid(gate(6 + j) + 1),
    );
    return [next, next.map((state, j) => Math.tanh(state) * sigmoid(gate(9 + j)))];
  };
  const want = data.arraySync().map((inputs, row) => plainStep(plainStep(inputs, row)[1], row));
  const cell = (...rest) => tf.basicLSTMCell(1, kernel, bias, ...rest);
  tf.multiRNNCell([cell, cell], data, [c, c], [h, h]).forEach((layers, part) => {
    assertTensor(layers[1], [2, 3], ([row, j]) => want[row][part][j], {tolerance: 1e-6});
  });
});

test('movingAverage', () => {
  for (const [dtype, tolerance] of PRECISIONS) {
    const [v, x] = [tf.tensor1d([1, 2], dtype), tf.tensor1d([3, 0], dtype)];
    assertTensor(tf.movingAverage(v, x, 0.6, undefined, false), [2], [1.8, 1.2], {dtype, tolerance});
    assertTensor(tf.movingAverage(v, x, 0.6, 2), [2], [2.25, 0.75], {dtype, tolerance});
  }
});

test('bad input is refused', () => {
  assertRefuses(() => tf.losses.hingeLoss([1], [1, 2]), /^losses.hingeLoss: labels has shape \[1\], but predictions/);
  assertRefuses(() => tf.losses.logLoss(['a'], [1]), /^losses.logLoss: labels must hold real numbers/);
  assertRefuses(() => tf.losses.computeWeightedLoss([1], 1, 4), /^losses.computeWeightedLoss: reduction must be/);
  assertRefuses(() => tf.basicLSTMCell(1, [[1]], 0, [[1]], [[1]], [[1]]), /^basicLSTMCell: lstmKernel must have/);
  assertRefuses(() => tf.multiRNNCell([() => 1], [[1]], [1], [1]), /^multiRNNCell: the result of lstmCells\[0\]/);
  assertRefuses(() => tf.movingAverage([1], [2], 0.5), /^movingAverage: step must be/);
});
