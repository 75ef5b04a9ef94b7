// Ops that sort elements into classes, segments or bins. Plain numbers that stand for those are read as int32.
import {count, int} from '../../core/arguments.js';
import {asTensor, constant, floatDtype, floatsAmong} from '../../core/convert.js';
import {isBigInt, type DataType} from '../../core/dtype.js';
import {op} from '../../core/op.js';
import type {ScalarLike, Tensor, Tensor1D, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {ones} from '../create/values.js';
import {div, maximum} from '../elementwise/arithmetic.js';
import {cast} from '../elementwise/cast.js';
import {reshape} from '../layout/shape.js';

/**
 * Turns each index into a row of `depth` elements: `onValue` at that index and `offValue` elsewhere. An index out of range
 * gives a row of `offValue`.
 * @example
 * tf.oneHot([2, 0], 3).print();
 */
export const oneHot = op(
  'oneHot',
  (
    indices: TensorInput,
    depth: number,
    onValue: ScalarLike = 1,
    offValue: ScalarLike = 0,
    dtype: DataType = 'int32',
  ): Tensor =>
    rust.one_hot(
      asTensor(indices, 'indices', 'int32'),
      int(depth, 'depth'),
      constant(onValue, 'onValue', dtype),
      constant(offValue, 'offValue', dtype),
    ),
);

/**
 * Adds up the slices of `x` that have the same segment id, with the dtype of `sum`. Slices with a negative id are left out.
 * @example
 * tf.unsortedSegmentSum([1, 2, 4, 8], [1, 0, 1, 2], 3).print();
 */
export const unsortedSegmentSum = op(
  'unsortedSegmentSum',
  <T extends Tensor>(x: TensorInput<T>, segmentIds: TensorInput, numSegments: number): T =>
    rust.unsorted_segment_sum(
      asTensor(x, 'x'),
      asTensor(segmentIds, 'segmentIds', 'int32'),
      count(numSegments, 'numSegments'),
    ),
);

/** Like `unsortedSegmentSum`, giving each segment's mean with the dtype of `variance`, or 0 for one with no slices. */
export const unsortedSegmentMean = op(
  'unsortedSegmentMean',
  <T extends Tensor>(x: TensorInput<T>, segmentIds: TensorInput, numSegments: number): T => {
    const ids = asTensor(segmentIds, 'segmentIds', 'int32');
    const input = asTensor(x, 'x');
    // The sums of other integers cannot wrap.
    const couldWrap = input.dtype === 'int32' || isBigInt(input.dtype);
    const values = couldWrap ? cast(input, 'float64') : input;
    const sums = unsortedSegmentSum(values, ids, numSegments);
    const counts = cast(unsortedSegmentSum(ones(ids.shape, 'bool'), ids, numSegments), floatsAmong(values));
    const perSegment = sums.shape.map((length, axis) => (axis ? 1 : length));
    return div(cast(sums, floatDtype(values.dtype)), reshape(maximum(counts, 1), perSegment));
  },
);

/* @__NO_SIDE_EFFECTS__ */
function segmentExtreme(name: string, largest: boolean) {
  return op(name, <T extends Tensor>(x: TensorInput<T>, segmentIds: TensorInput, numSegments: number): T =>
    rust.unsorted_segment_extreme(
      asTensor(x, 'x'),
      asTensor(segmentIds, 'segmentIds', 'int32'),
      count(numSegments, 'numSegments'),
      largest,
    ),
  );
}

/** Like `unsortedSegmentSum`, giving the smallest elements. A segment with no slices has the dtype's largest finite value. */
export const unsortedSegmentMin = segmentExtreme('unsortedSegmentMin', false);
/** Like `unsortedSegmentSum`, giving the largest elements. A segment with no slices has the dtype's lowest finite value. */
export const unsortedSegmentMax = segmentExtreme('unsortedSegmentMax', true);

const countBins = <T extends Tensor>(
  x: TensorInput,
  weights: TensorInput,
  size: number,
  byRow: boolean,
  binary: boolean,
): T => rust.bincount(asTensor(x, 'x', 'int32'), asTensor(weights, 'weights'), count(size, 'size'), byRow, binary);

/**
 * How often each number below `size` occurs in `x`, or the sum of its `weights` unless those are empty. The result has
 * the dtype of their `sum`.
 * @example
 * tf.bincount([1, 1, 2], [], 4).print();
 */
export const bincount = op('bincount', (x: TensorInput, weights: TensorInput, size: number): Tensor1D =>
  countBins(x, weights, size, false, false),
);

/** `bincount` of a vector, or of each row of a matrix. `binaryOutput` gives 1 for whatever occurs at all. */
export const denseBincount = op(
  'denseBincount',
  <T extends Tensor>(x: TensorInput<T>, weights: TensorInput, size: number, binaryOutput: boolean = false): T =>
    countBins(x, weights, size, true, !!binaryOutput),
);
