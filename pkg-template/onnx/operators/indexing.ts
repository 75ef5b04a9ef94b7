// Ops that read or write at indices. In ONNX a negative index counts from the end.
import {refuse} from '../../core/errors.js';
import {sameShape, sizeOf} from '../../core/shape.js';
import type {Tensor} from '../../core/tensor.js';
import * as tf from '../tf.js';
import {alongAxis, converted, plain, plainAs, reshaped, transposed} from '../values/layout.js';
import {elementIn, numberIn, numbersIn, wholesIn} from '../values/reading.js';
import {Small, fitsSmall, type Element, type Shape} from '../values/small.js';
import {axisOf, shapeOf, upTo, type Value} from '../values/value.js';
import {oneOf, operator} from './operator.js';
import {squeezed} from './shapes.js';
import {cut, sliced} from './slicing.js';

function placesIn(indices: Small, length: number): number[] {
  return wholesIn(indices, 'indices').map((index) => {
    if (index < -length || index >= length) refuse(`index ${index} is out of range for a length of ${length}`);
    return index < 0 ? index + length : index;
  });
}

/** `indices` counted from the start. `lengths` is one for all, or one for each coordinate of a point. */
export function fromStart(indices: Value, lengths: number | Shape): Tensor {
  if (indices instanceof Small && typeof lengths === 'number') {
    const places = placesIn(indices, lengths);
    return plain(sameShape(places, indices.values) ? indices : new Small(indices.dtype, indices.shape, places));
  }
  const given = plain(indices);
  const shifted = tf.add(given, tf.tensor(lengths, undefined, given.dtype));
  const zero = tf.zeros([], given.dtype);
  // One that is out of range stays as it was, for the error to name.
  return tf.where(tf.logicalAnd(tf.less(given, zero), tf.greaterEqual(shifted, zero)), shifted, given);
}

function gatherSmall(x: Small, indices: Small, axis: number, shape: Shape): Small {
  const [length, inner] = [x.shape[axis], sizeOf(x.shape.slice(axis + 1))];
  const [places, values] = [placesIn(indices, length), [] as Element[]];
  for (let row = 0; row < x.size; row += length * inner)
    for (const place of places) values.push(...x.values.slice(row + place * inner, row + (place + 1) * inner));
  return new Small(x.dtype, shape, values);
}

export function gathered(x: Value, indices: Value, given: number): Value {
  const axis = axisOf(given, x.shape.length);
  const shape = [...x.shape.slice(0, axis), ...indices.shape, ...x.shape.slice(axis + 1)];
  if (indices instanceof Small) {
    if (x instanceof Small && fitsSmall(shape)) return gatherSmall(x, indices, axis, shape);
    // `compile` can read a slice where it lies.
    const [place] = indices.shape.length === 0 ? placesIn(indices, x.shape[axis]) : [];
    if (place !== undefined) return squeezed(cut(x, axis, place, place + 1), [axis]);
  }
  return tf.gather(plain(x), fromStart(indices, x.shape[axis]), axis);
}

/** Unlike in `takeAlongAxis`, the other axes of `indices` may be shorter than those of `x`, and do not broadcast. */
function gatherElements(x: Value, indices: Value, given: number): Tensor {
  const rank = x.shape.length;
  const axis = axisOf(given, rank);
  const ends = shapeOf(indices, 'indices', rank).map((length, at) => (at === axis ? x.shape[at] : length));
  if (ends.some((end, at) => end > x.shape[at])) refuse(`indices [${indices.shape}] do not fit data [${x.shape}]`);
  return tf.takeAlongAxis(plain(sliced(x, Array(rank).fill(0), ends)), plain(indices), axis);
}

/** A tensor whose elements are their own places in it. */
const numbered = (shape: Shape): Tensor => tf.reshape(tf.range(0, sizeOf(shape), 1, 'int32'), shape);

function gatherPoints(x: Value, indices: Value, batchRank: number): Tensor {
  const depth = shapeOf(indices, 'indices', batchRank + 1, Infinity).at(-1)!;
  const lengths = shapeOf(x, 'data', batchRank + depth, Infinity).slice(batchRank, batchRank + depth);
  const points = fromStart(indices, lengths);
  if (batchRank === 0) return tf.gatherND(plain(x), points);
  const joined = [...x.shape.slice(0, batchRank), sizeOf(lengths), ...x.shape.slice(batchRank + depth)];
  return tf.gather(plain(reshaped(x, joined)), tf.gatherND(numbered(lengths), points), batchRank, batchRank);
}

/** No op multiplies by segments, so the updates go in rounds, each of which meets a row once at most. */
function multiplyRows(rows: Tensor, ids: Tensor, updates: Tensor): Tensor {
  const [rounds, met] = [[] as number[][], new Map<number, number>()];
  numbersIn(ids).forEach((id, update) => {
    const round = met.get(id) ?? 0;
    met.set(id, round + 1);
    (rounds[round] ??= []).push(update);
  });
  return rounds.reduce((product, round) => {
    const targets = tf.gather(ids, round);
    const factors = tf.mul(tf.gather(product, targets), tf.gather(updates, round));
    return tf.tensorScatterUpdate(product, tf.expandDims(targets, 1), factors);
  }, rows);
}

const SEGMENT_OPS = {add: tf.unsortedSegmentSum, max: tf.unsortedSegmentMax, min: tf.unsortedSegmentMin};
const REDUCTION = oneOf('none', 'add', 'mul', 'max', 'min');
type Reduction = 'none' | 'mul' | keyof typeof SEGMENT_OPS;

/** `x`, whose first `depth` axes number its rows, with an update for each row in `places`. */
function scatterRows(x: Value, depth: number, places: Tensor, updates: Value, reduction: Reduction): Tensor {
  const [count, width] = [sizeOf(x.shape.slice(0, depth)), sizeOf(x.shape.slice(depth))];
  const [rows, ids] = [plain(reshaped(x, [count, width])), tf.reshape(places, [places.size])];
  const values = plain(reshaped(updates, [ids.size, width]));
  if (reduction === 'none') return tf.reshape(tf.tensorScatterUpdate(rows, tf.expandDims(ids, 1), values), x.shape);
  if (reduction === 'mul') return tf.reshape(multiplyRows(rows, ids, values), x.shape);
  const result = SEGMENT_OPS[reduction](tf.concat([rows, values]), tf.concat([numbered([count]), ids]), count);
  return tf.reshape(converted(result, x.dtype), x.shape);
}

function scatterPoints(x: Value, indices: Value, updates: Value, reduction: Reduction): Tensor {
  const depth = shapeOf(indices, 'indices', 1, Infinity).at(-1)!;
  const lengths = shapeOf(x, 'data', depth, Infinity).slice(0, depth);
  const points = fromStart(indices, lengths);
  if (reduction === 'none' && points.rank > 1) return tf.tensorScatterUpdate(plain(x), points, plain(updates));
  return scatterRows(x, depth, tf.gatherND(numbered(lengths), points), updates, reduction);
}

const ScatterElements = operator(
  'data indices updates',
  {axis: 0, reduction: REDUCTION},
  (p) => (x, indices, updates) =>
    scatterRows(x, x.shape.length, gatherElements(numbered(x.shape), indices, p.axis), updates, p.reduction),
);

/** The places along `axis` of a tensor of `shape`, shaped to broadcast over it. */
const placesAlong = (shape: Shape, axis: number): Tensor =>
  plain(alongAxis(tf.range(0, shape[axis], 1, 'int32'), axis, shape.length));

export const INDEXING = {
  Gather: operator('data indices', {axis: 0}, (p) => (x, indices) => gathered(x, indices, p.axis)),
  GatherElements: operator('data indices', {axis: 0}, (p) => (x, indices) => gatherElements(x, indices, p.axis)),
  GatherND: operator('data indices', {batch_dims: 0}, (p) => (x, indices) => gatherPoints(x, indices, p.batch_dims)),
  ScatterElements,
  Scatter: ScatterElements,
  ScatterND: operator(
    'data indices updates',
    {reduction: REDUCTION},
    (p) => (x, indices, updates) => scatterPoints(x, indices, updates, p.reduction),
  ),
  TensorScatter: operator(
    'past_cache update write_indices?',
    {axis: -2, mode: oneOf('linear', 'circular')},
    (p) => (cache, update, starts) => {
      const shape = shapeOf(update, 'update', cache.shape.length);
      const axis = axisOf(p.axis, shape.length);
      const offsets = starts ? plainAs(alongAxis(starts, 0, shape.length), 'int32') : tf.zeros([], 'int32');
      const written = tf.add(placesAlong(shape, axis), offsets);
      const places = p.mode === 'linear' ? written : tf.mod(written, tf.scalar(cache.shape[axis], 'int32'));
      const rows = gatherElements(numbered(cache.shape), tf.broadcastTo(places, shape), axis);
      return scatterRows(cache, shape.length, rows, update, 'none');
    },
  ),
  ReverseSequence: operator(
    'input sequence_lens',
    {batch_axis: oneOf(1, 0), time_axis: oneOf(0, 1)},
    (p) => (x, lens) => {
      const shape = shapeOf(x, 'input', 2, Infinity);
      const times = placesAlong(shape, p.time_axis);
      const last = tf.sub(plainAs(alongAxis(lens, p.batch_axis, shape.length), 'int32'), tf.scalar(1, 'int32'));
      const sources = tf.where(tf.lessEqual(times, last), tf.sub(last, times), times);
      return gatherElements(x, tf.broadcastTo(sources, shape), p.time_axis);
    },
  ),
  OneHot: operator('indices depth values', {axis: -1}, (p) => (indices, depth, values) => {
    const [classes, rank] = [Math.trunc(numberIn(depth, 'depth')), indices.shape.length];
    const [off, on] = [0, 1].map((at) => elementIn(cut(values, 0, at, at + 1), 'each of values'));
    const hot = tf.oneHot(fromStart(plainAs(indices, 'int64'), classes), classes, on, off, values.dtype);
    const perm = upTo(rank);
    perm.splice(axisOf(p.axis, rank + 1), 0, rank);
    return transposed(hot, perm);
  }),
};
