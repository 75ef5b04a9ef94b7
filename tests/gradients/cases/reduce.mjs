import * as tf from 'tilewise';
import {check} from '../differences.mjs';

const AXES = [undefined, 0, -1, [2, 0], []];
const reductions = (text, input, axes = AXES) =>
  text
    .split(' ')
    .map((name) => check(name, [input], (x) => axes.flatMap((axis) => [tf[name](x, axis), tf[name](x, axis, true)])));

const WITH_ZEROS = {values: [[2, 0, 3, -1, 0.5], [0, 1.5, 0, 2, 1], [1, 2, -1, 0.5, 0]]}; // prettier-ignore
const scans = (name, axis) => (x) =>
  [false, true].flatMap((exclusive) => [false, true].map((reverse) => tf[name](x, axis, exclusive, reverse)));

const chances = {shape: [3, 4], low: 0.1, high: 0.9};
const LOSSES = ['absoluteDifference', 'meanSquaredError', 'hingeLoss', 'huberLoss', 'logLoss', 'sigmoidCrossEntropy'];
const withNaN = (x) => x.add([0, NaN, 0, 0]);

// prettier-ignore
export default [
  ...reductions('sum mean prod min max logSumExp', [2, 3, 4]),
  ...reductions('variance std median', [2, 3, 4], AXES.slice(0, -1)),
  check('reductions of nothing', [[0, 3]], (x) => [x.sum(0), x.sum(1), x.prod(0), x.mean(1), x.cumsum(), x.cumprod()]),
  check('prod with zeros', [WITH_ZEROS], (x) => [x.prod(1), x.prod(0)]),
  check('cumprod with zeros', [WITH_ZEROS], scans('cumprod', -1)),
  check('cumprod', [[9, 2]], scans('cumprod', 0)),
  check('cumprod of one', [[1, 2]], scans('cumprod', 0)),
  check('cumsum', [[3, 4]], scans('cumsum', 1)),
  check('logSumExp with ties', [{values: [1, 1, 0]}], (x) => x.logSumExp()),
  check('indices and truths', [[3, 4]], (x) => [x.argMax(), x.argMin(1), x.argsort(), x.greater(0).all(), x.greater(0).any()]),
  check('topk', [[2, 3, 5]], (x) => Object.values(x.topk(3))),
  check('sort', [[3, 5]], (x) => [x.sort(), x.sort(0, true)]),
  check('sort of tied copies', [[3]], (x) => x.tile([2]).sort()),
  check('median of tied copies', [[4]], (x) => x.tile([3]).median()),
  check('quantile', [[3, 6], {values: [0.33, 0.71]}], (x, q) => x.quantile(q, 1)),
  check('norm', [[3, 4]], (x) => [x.norm(), x.norm(1, 1), x.norm(Infinity, [0, 1]), x.norm(-Infinity)]),
  check('skipping NaN', [[3, 4]], (x) => ['nanSum', 'nanMean', 'nanMin', 'nanMax'].map((name) => tf[name](withNaN(x), 1))),
  check('statistics without NaN', [[3, 4], {values: [0.33, 0.71]}], (x, q) =>
    [withNaN(x).nanVariance(1, false, 1), withNaN(x).nanStd(), withNaN(x).nanMedian(1), withNaN(x).nanQuantile(q, 1)]),
  check('cov and corrcoef', [[3, 5]], (x) => [tf.cov(x), tf.cov(x, {rowVar: false, ddof: 0}), tf.corrcoef(x)]),
  check('average', [[3, 4], {shape: [4], low: 0.5, high: 2}], (x, weights) => [tf.average(x), tf.average(x, 1, weights)]),
  check('softmax', [[2, 3, 4]], (x) => [x.softmax(), x.logSoftmax()]),
  check('layerNorm', [[2, 3, 5], [5], []], (x, gain, bias) => [x.layerNorm(gain, bias, 0.1), x.layerNorm()]),
  check('rmsNorm', [[3, 5], [5]], (x, gain) => [x.rmsNorm(gain), x.rmsNorm()]),
  ...LOSSES.map((name) => check(name, [chances, chances, {shape: [4], low: 0.5}], tf.losses[name])),
  check('softmaxCrossEntropy', [chances, [3, 4], {shape: [3], low: 0.5}], tf.losses.softmaxCrossEntropy),
  check('cosineDistance', [[3, 4], [3, 4]], (a, b) => tf.losses.cosineDistance(a, b, 1)),
  check('sigmoidCrossEntropy at logits of 0', [{values: [0, 0]}], (x) => tf.losses.sigmoidCrossEntropy([1, 0], x)),
  check('a loss whose weights are all 0', [[2]], (x) => tf.losses.meanSquaredError([1, 0], x, [0, 0])),
];
