import * as tf from 'tilewise';
import {check} from '../differences.mjs';

const MARGINS = [[2, 1], [0, 3]]; // prettier-ignore

// prettier-ignore
export default [
  check('broadcastTo', [[3, 1]], (x) => x.broadcastTo([2, 3, 4])),
  check('broadcastTo nothing', [[1, 2]], (x) => x.broadcastTo([0, 2])),
  check('tile', [[2, 3, 2]], (x) => x.tile([2, 1, 3])),
  check('tile no times', [[2, 3]], (x) => x.tile([0, 2])),
  check('tile at a high rank', [Array(10).fill(1).with(3, 2)], (x) => x.tile(Array(10).fill(1).with(3, 2).with(9, 3))),
  check('reshaping', [[2, 1, 3]], (x) => x.squeeze().expandDims(-1).reshape([3, -1])),
  check('transpose', [[2, 3, 4]], (x) => [x.transpose([1, -1, 0]), x.transpose()]),
  check('reverse', [[2, 3]], (x) => [x.reverse(), x.reverse(-1), x.reverse([])]),
  check('slice', [[4, 5]], (x) => [x.slice([1, 2], [2, -1]), x.slice(3), x.slice([4, 0], [0, 2])]),
  check('concat', [[2, 3], [2, 0], [2, 1]], (a, b, c) => [tf.concat([a, b, c, a], -1), tf.concat([c])]),
  check('stack', [[2, 3], [2, 3]], (a, b) => [tf.stack([a, b, a], -2), tf.stack([a, b], 2)]),
  check('split, with parts unused', [[2, 6]], (x) => [x.split(3, 1)[1], ...x.split([1, -1, 2], -1), x.split(1)[0]]),
  check('slice at a tensor', [[4, 5]], (x) => x.slice(tf.tensor1d([1, 2], 'int32'), [2, 2])),
  check('sliceUpdate', [[4, 5], [2, 3]], (x, update) => x.sliceUpdate(update, [1, 2])),
  check('unstack', [[2, 3]], (x) => x.unstack(-1).slice(1)),
  check('pad', [[3, 4]], (x) => x.pad(MARGINS, 7)),
  check('pad nothing', [[0, 4]], (x) => x.pad(MARGINS)),
  ...['reflect', 'symmetric'].map((mode) => check(`mirrorPad ${mode}`, [[3, 4]], (x) => x.mirrorPad(MARGINS, mode))),
  ...['edge', 'wrap'].map((mode) => check(`padWith ${mode}`, [[2, 3]], (x) => x.padWith([[5, 1], [0, 7]], mode))),
  check('bandPart', [[2, 3, 4]], (x) => tf.linalg.bandPart(x, 1, 0)),
  check('diag', [[2, 2]], tf.diag),
  check('diagonal and trace', [[2, 3, 4]], (x) => [x.diagonal(), x.trace()]),
  check('roll and diff', [[3, 5]], (x) => [x.roll([1, -2], [0, 1]), x.diff(2)]),
  check('meshgrid', [[2], [3]], tf.meshgrid),
  check('copyElementToSlice', [[3, 2, 2], [4]], (parent, x) => parent.copyElementToSlice(x, 1)),
  check('copyElementToLargerSlice', [[3, 2, 3], [1, 2]], (parent, x) => parent.copyElementToLargerSlice(x, 2)),
  check('copySliceToElement', [[3, 2]], (parent) => parent.copySliceToElement(1)),
  check('paddedStack', [[1, 3], [2, 2], [0, 1]], (...xs) => tf.paddedStack(xs)),
  check('stridedSlice', [[4, 5, 3]], (x) => x.stridedSlice([3, 0, 1], [0, 5, 2], [-2, 2, 1], 0, 0, 0, 0, 4)),
  check('spaceToBatchND', [[2, 3, 4, 2]], (x) => x.spaceToBatchND([2, 2], [[1, 0], [0, 2]])),
  check('batchToSpaceND', [[4, 2, 3, 2]], (x) => x.batchToSpaceND([2, 2], [[1, 0], [0, 2]])),
  ...['NHWC', 'NCHW'].map((format) => check(`depthToSpace ${format}`, [[1, 4, 2, 8]], (x) => x.depthToSpace(2, format))),
];
