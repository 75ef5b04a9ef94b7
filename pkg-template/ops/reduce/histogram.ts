import {count, float} from '../../core/arguments.js';
import {dtypeCode, type DataType} from '../../core/dtype.js';
import {describe, expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, Tensor1D, TensorInput} from '../../core/tensor.js';
import {checkSize} from '../../core/upload.js';
import * as rust from '../../generated/exports.js';
import {range as sequence, scalar, zeros} from '../create/values.js';
import {cast} from '../elementwise/cast.js';
import {less, lessEqual} from '../elementwise/comparison.js';
import {where} from '../elementwise/select.js';
import {bincount} from '../indexing/groups.js';
import {upperBound} from '../indexing/search.js';
import {concat} from '../layout/join.js';
import {reshape, slice} from '../layout/shape.js';
import {realTensor} from './arguments.js';
import {all, max, min} from './reductions.js';

type Range = readonly [low: number, high: number];

function spanOf(x: Tensor): Range {
  const [low, high] = x.size ? [min, max].map((end) => Number(end(x).dataSync()[0])) : [0, 1];
  return Number.isFinite(high - low) ? [low, high] : refuse(`x spans ${low} to ${high}; give a finite range`);
}

/** Whether each edge is `ordered` before the next. */
function neighboursAre(ordered: typeof less, edges: Tensor): boolean {
  return !!all(ordered(slice(edges, 0, edges.size - 1), slice(edges, 1))).dataSync()[0];
}

function evenEdges(x: Tensor, bins: number, range: Range): Tensor {
  if (count(bins, 'bins') === 0) expected('bins', '1 or more', bins);
  checkSize([count(bins + 1, 'the number of edges')], 'float64');
  if (!Array.isArray(range) || range.length !== 2) expected('range', '[low, high]', range);
  const width = float(range[1], 'range[1]') - float(range[0], 'range[0]');
  if (!(width >= 0 && width < Infinity)) expected('range', 'finite and not falling', range);
  const [low, high] = width ? range : [range[0] - 0.5, range[1] + 0.5];
  const starts = rust.arithmetic_sequence(low, (high - low) / bins, bins, dtypeCode('float64'));
  const edges = cast(concat([starts, [high]]), x.dtype === 'float32' ? x.dtype : 'float64');
  if (!neighboursAre(less, edges)) {
    refuse(`${edges.dtype} cannot tell ${bins} bins apart from ${low} to ${high}; give fewer bins or a wider range`);
  }
  return edges;
}

function givenEdges(x: Tensor, bins: TensorInput): Tensor {
  if (typeof bins === 'string') expected('bins', 'a number or two or more edges', bins);
  const edges = realTensor(bins, 'bins', x.dtype === 'float32' ? x.dtype : 'float64');
  if (edges.rank !== 1 || edges.size < 2)
    refuse(`bins must be a number or two or more edges, got shape [${edges.shape}]`);
  if (!neighboursAre(lessEqual, edges)) {
    refuse(`the edges in bins must not fall, nor hold NaN, got ${describe(bins)}`);
  }
  return edges;
}

/** For each narrow dtype, the unsigned one of its width, and how many values that has. */
const LEVELS: Partial<Record<DataType, [DataType, number]>> = {
  bool: ['uint8', 2],
  int8: ['uint8', 1 << 8],
  uint8: ['uint8', 1 << 8],
  int16: ['uint16', 1 << 16],
  uint16: ['uint16', 1 << 16],
};

/** The values to sort into bins, and how often each occurs; no counts mean once. Pixels and samples are tallied first. */
function tallied(x: Tensor): [values: Tensor, counts: Tensor] {
  const [once, levels] = [zeros([0], 'int32'), LEVELS[x.dtype]];
  if (!levels || x.size <= levels[1]) return [x, once];
  const [unsigned, size] = levels;
  return [cast(sequence(0, size, 1, 'int32'), x.dtype), bincount(cast(x, unsigned), once, size)];
}

/**
 * The int32 `counts` of the elements in each bin, and the `edges` of the bins. `bins` is the edges, or how many equal bins
 * cover `range`, which by default runs from the smallest element to the largest. A bin holds its lower edge, and the last its
 * upper edge too. What lies outside, or is NaN, is not counted.
 * @example
 * tf.histogram([1, 2, 2, 4], 3).counts.print();
 */
export const histogram = op(
  'histogram',
  (x: TensorInput, bins: TensorInput = 10, range?: Range | null): {counts: Tensor1D; edges: Tensor1D} => {
    const flat = reshape(realTensor(x, 'x'), [-1]);
    const edges = typeof bins === 'number' ? evenEdges(flat, bins, range ?? spanOf(flat)) : givenEdges(flat, bins);
    const [values, counts] = tallied(flat);
    const last = edges.size - 1;
    // Place 0 is below the first edge, and also takes what is above the last.
    const inside = lessEqual(values, slice(edges, last));
    const places = where(inside, upperBound(slice(edges, 0, last), values), scalar(0, 'int32'));
    return {counts: slice(bincount(places, counts, edges.size), 1), edges: reshape(edges, [-1])};
  },
);
