import type {Tensor} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {range, scalar, zeros} from '../../ops/create/values.js';
import {add, div, maximum, mul, sub} from '../../ops/elementwise/arithmetic.js';
import {cast} from '../../ops/elementwise/cast.js';
import {equal, less} from '../../ops/elementwise/comparison.js';
import {where} from '../../ops/elementwise/select.js';
import {gather} from '../../ops/indexing/gather.js';
import {unsortedSegmentMean, unsortedSegmentMin, unsortedSegmentSum} from '../../ops/indexing/groups.js';
import {expandDims, reshape} from '../../ops/layout/shape.js';
import {stepwise, type Call, type Rules} from '../rule.js';
import {fromStart} from './layout.js';
import {elsewhere, ofResult, passMoved, positionsIn, rowsOrZeros} from './moves.js';
import {masked} from './rows.js';

/** The flat index of the bin that each of `values` counts in, or -1. */
function binsOf(values: Tensor, counts: Tensor): Tensor {
  const size = scalar(counts.shape.at(-1)!, 'int32');
  const rowStarts = counts.rank === 2 ? mul(positionsIn([counts.shape[0], 1]), size) : scalar(0, 'int32');
  return where(less(values, size), add(cast(values, 'int32'), rowStarts), elsewhere());
}

function picking(call: Call, x: Tensor, indices: Tensor, given: number, batchDims: number): void {
  const axis = fromStart(given, x.rank);
  passMoved(call, x, [indices], (positions, indices) => rust.take(positions, indices, axis, batchDims), axis + 1);
}

export const INDEXING: Rules = {
  gather: picking,
  take: picking,
  gather_nd: (call, x, indices) => passMoved(call, x, [indices], rust.gather_nd, Math.max(1, indices.shape.at(-1)!)),
  scatter_nd: (call, indices, updates) =>
    call.pass(updates, [indices], (dy, indices) =>
      rust.gather_nd(dy, indices.rank === 1 ? expandDims(indices, 1) : indices),
    ),
  tensor_scatter_update(call, x, indices, updates) {
    call.pass(x, [indices], (dy, indices) => rust.tensor_scatter_update(dy, indices, zeros(updates.shape, dy.dtype)));
    passMoved(call, updates, [indices], (positions, indices) =>
      rust.tensor_scatter_update(elsewhere(x.shape), indices, positions),
    );
  },
  sparse_to_dense(call, indices, values, shape, filler) {
    passMoved(call, values, [indices], (positions, indices) =>
      rust.sparse_to_dense(indices, positions, shape, elsewhere()),
    );
    passMoved(call, filler, [indices], (position, indices) =>
      rust.sparse_to_dense(indices, elsewhere(), shape, position),
    );
  },
  one_hot: stepwise,

  unsorted_segment_sum: (call, x, ids) => call.pass(x, [ids], rowsOrZeros),
  // As in TensorFlow, equal extremes share the gradient.
  unsorted_segment_extreme: (call, x, ids, segments) =>
    call.pass(x, [x, ids, call.result], (dy, x, ids, y) => {
      const isExtreme = equal(x, rowsOrZeros(y, ids));
      const counts = maximum(unsortedSegmentSum(cast(isExtreme, dy.dtype), ids, segments), 1);
      return masked(rowsOrZeros(div(dy, counts), ids), isExtreme);
    }),
  sparse_segment: (call, data, indices, ids, isMean) =>
    call.sameAs([data, indices, ids], (data, indices, ids) =>
      (isMean ? unsortedSegmentMean : unsortedSegmentSum)(gather(data, indices), ids, call.result.shape[0]),
    ),
  bincount(call, x, weights, _size, _byRow, isBinary) {
    call.ignore(x);
    if (isBinary || weights.size === 0) return call.ignore(weights);
    call.pass(weights, [x], (dy, x) => reshape(rowsOrZeros(reshape(dy, [dy.size]), binsOf(x, dy)), weights.shape));
  },

  // The gradient goes to the first of equal slices.
  unique(call, x, axis) {
    const [values, labels] = call.result;
    passMoved(ofResult(call, 0), x, [labels], (positions, labels) => {
      const firsts = unsortedSegmentMin(range(0, labels.size, 1, 'int32'), labels, values.shape.at(axis)!);
      return gather(positions, firsts, axis);
    });
  },
  boolean_mask(call, x, mask, given) {
    const axis = fromStart(given, x.rank);
    passMoved(call, x, [mask], (positions, mask) => rust.boolean_mask(positions, mask, axis), axis + mask.rank);
  },
  search_sorted: stepwise,

  sparse_fill_empty_rows(call, points, values, shape, filler) {
    const entries = ofResult(call, 1);
    const filled = (...args: Parameters<typeof rust.sparse_fill_empty_rows>) => rust.sparse_fill_empty_rows(...args)[1];
    passMoved(entries, values, [points, shape], (positions, points, shape) =>
      filled(points, positions, shape, elsewhere()),
    );
    passMoved(entries, filler, [points, shape], (position, points, shape) =>
      filled(points, elsewhere(values.shape), shape, position),
    );
  },
  ragged_gather: (call, nested, values, indices, raggedRank) =>
    passMoved(ofResult(call, -1), values, [indices, ...nested], (positions, indices, ...nested) =>
      rust.ragged_gather(nested, positions, indices, raggedRank).at(-1)!,
    ),
  ragged_range(call, starts, limits, deltas) {
    call.ignore(limits);
    const values = ofResult(call, 1).first([call.result[0]], (dy, splits) => {
      const positions = positionsIn(dy.shape);
      const rows = sub(rust.search_sorted(splits, positions, 'right'), scalar(1, 'int32'));
      const perRow = (terms: Tensor) => unsortedSegmentSum(terms, rows, splits.size - 1);
      return {dy, perRow, steps: sub(positions, gather(splits, rows))};
    });
    values.pass(starts, [], ({dy, perRow}) => perRow(dy));
    values.pass(deltas, [], ({dy, perRow, steps}) => perRow(mul(dy, steps)));
  },
  ragged_to_dense(call, shape, values, filler, partitions, kinds) {
    passMoved(call, values, [shape, ...partitions], (positions, shape, ...partitions) =>
      rust.ragged_to_dense(shape, positions, elsewhere(), partitions, kinds),
    );
    passMoved(call, filler, [shape, ...partitions], (positions, shape, ...partitions) =>
      rust.ragged_to_dense(shape, elsewhere(values.shape), positions, partitions, kinds),
    );
  },
  multinomial: stepwise,
};
