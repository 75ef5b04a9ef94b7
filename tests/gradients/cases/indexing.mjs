import * as tf from 'tilewise';
import {check} from '../differences.mjs';

const ints = (values, dtype = 'int32') => tf.tensor(values, undefined, dtype);
const none = (...shape) => tf.zeros(shape, 'int32');
const IDS = [2, -1, 0, 2, 2];

// prettier-ignore
export default [
  check('gather', [[3, 4, 2]], (x) => [x.gather([[2, 0], [2, 2]]), x.gather([1, 1, 0], -1), x.gather(ints(3, 'int64'), 1)]),
  check('gather in batches', [[2, 3, 4]], (x) => [x.gather([[1, 1], [0, 3]], 2, 1), x.gather([[1, 1], [0, 2]], 1, -1)]),
  check('gather nothing', [[3, 2]], (x) => x.gather(none(0))),
  check('takeAlongAxis', [[3, 4]], (x) => x.takeAlongAxis([[1, -1, 1]], 1)),
  check('at', [[3, 4, 2]], (x) => [x.at(-1, '::-2'), x.at('1:', [3, -1, 0]), x.at([0, 2, 0], ':', [[1], [-2]]), x.at(x.greater(0)), x.T]),
  check('at nothing', [[3, 4]], (x) => [x.at('2:1'), x.at('::-1', [])]),
  check('with', [[3, 4], [4]], (x, row) => [1, '::-2', [[2, -1, 0]], [[true, false, true]]].map((indices) => x.with(indices, row))),
  check('with a mask', [[2, 2], [2]], (x, values) => x.with([[[true, false], [false, true]]], values)),
  check('repeat', [[2, 3]], (x) => [tf.repeat(x, 2), tf.repeat(x, [2, 0, 1], 1)]),
  check('interp', [{values: [-1, 0.3, 1.7, 2.5, 9]}, {values: [0, 1, 3]}, [3]], (x, xp, fp) => tf.interp(x, xp, fp)),
  check('gradient', [[3, 4], {values: [0, 1, 3, 3.5]}, {values: 0.5}], (x, places, step) => tf.gradient(x, [step, places])),
  check('gatherND', [[3, 4, 2]], (x) => [[[1, 2], [1, 2], [0, 3]], [2, 1, 0], none(2, 0)].map((at) => tf.gatherND(x, at))),
  check('scatterND', [[3, 2]], (x) => [tf.scatterND([1, 3, 1], x, [4, 2]), tf.scatterND([[0, 1], [1, 1], [0, 1]], x, [2, 2, 2])]),
  check('tensorScatterUpdate', [[4, 2], [3, 2]], (x, updates) => tf.tensorScatterUpdate(x, [[1], [3], [1]], updates)),
  check('sparseToDense', [[3], []], (values, filler) => tf.sparseToDense([[0, 1], [1, 2], [0, 1]], values, [2, 3], filler)),
  check('sparseToDense of one value', [[]], (value) => tf.sparseToDense([0, 2], value, [4])),
  ...['Sum', 'Mean', 'Min', 'Max'].map((kind) =>
    check(`unsortedSegment${kind}`, [[5, 2]], (x) => tf[`unsortedSegment${kind}`](x, IDS, 4).gather([0, 2]))),
  check('unsortedSegmentMax of tied copies', [[2]], (x) => x.tile([2]).unsortedSegmentMax([0, 1, 0, 1], 2)),
  check('unsortedSegmentSum into nothing', [[2]], (x) => x.unsortedSegmentSum(ints([-1, -3], 'int64'), 0)),
  ...['Sum', 'Mean'].map((kind) =>
    check(`sparseSegment${kind}`, [[4, 2]], (x) => tf.sparse[`sparseSegment${kind}`](x, [3, 0, 3, 1], [0, 0, 2, 2]))),
  check('bincount', [[5]], (weights) => tf.bincount([1, 7, 1, 0, 3], weights, 4)),
  check('denseBincount', [[2, 3]], (weights) => [false, true].map((binary) => tf.denseBincount([[1, 4, 1], [0, 2, 2]], weights, 3, binary))),
  check('unique', [[3, 2]], (x) => [x.tile([2, 1]).unique().values, x.tile([1, 3]).unique(-1).values]),
  check('booleanMask', [[2, 3, 2]], (x) => [x.booleanMask([true, false, true], 1), x.booleanMask(x.greater(0))]),
  check('searches', [[4], [3]], (a, b) => [tf.searchSorted(a.sort(), b), a.nonzero(), a.histogram([-1, 0, 1]).counts]),
  check('sparseFillEmptyRows', [[3], []], (values, filler) =>
    tf.sparse.sparseFillEmptyRows([[3, 0], [0, 1], [3, 2]], values, [5, 3], filler).outputValues),
  check('raggedGather', [[5, 2]], (values) => tf.raggedGather([[0, 2, 2, 5]], values, [2, 0, 2], 1).outputDenseValues),
  check('raggedTensorToTensor', [[5, 2], [2]], (values, filler) =>
    tf.raggedTensorToTensor([3, 2, 2], values, filler, [[0, 1, 1, 5]], ['ROW_SPLITS'])),
  check('raggedRange', [{values: [0, 5, 1]}, {values: [2.2, 1, 3.3]}, {values: 0.5}], (...args) => tf.raggedRange(...args).rtDenseValues),
  check('dropout', [[4, 5]], (x) => tf.dropout(x, 0.3, null, 7)),
  check('multinomial', [[2, 3]], (x) => tf.multinomial(x, 4, 7)),
];
