// Ops that cut tensors up, join them or pad them.
import {refuse} from '../../core/errors.js';
import {sameShape, sizeOf} from '../../core/shape.js';
import type {Tensor} from '../../core/tensor.js';
import {isWhole, sliceSpans, spanOf, wholeSpan, type Span} from '../../ops/layout/spans.js';
import * as tf from '../tf.js';
import {arranged, leaderOf, onAxis, orderOf, plain, stored, storedAs} from '../values/layout.js';
import {elementIn, numberIn, wholesIn} from '../values/reading.js';
import {MAX_SMALL, Small, stepsOf, walked, type Element} from '../values/small.js';
import {axesOf, axisOf, shapeOf, upTo, type Value} from '../values/value.js';
import {COUNT, INTS, NUMBER, oneOf, operator, optional, simple} from './operator.js';
import {listFrom} from './shapes.js';

/** The greatest int32 and int64, as numbers. In onnxruntime they stand for no end, whichever way the steps go. */
const OPEN_ENDS = [2 ** 31 - 1, 2 ** 63];

/** As in Python, except that a start before the first element is moved to it when the step is negative too. */
function clampedSpan(size: number, start: number, end: number, step: number): Span {
  if (step === 0) refuse('a step must not be 0');
  return spanOf(size, Math.max(start, -size), OPEN_ENDS.includes(end) ? step * Infinity : end, step);
}

export function sliced(
  x: Value,
  starts: number[],
  ends: number[],
  axes = upTo(starts.length),
  steps?: number[],
): Value {
  if ([ends, axes, steps ?? ends].some(({length}) => length !== starts.length))
    refuse(`starts [${starts}], ends [${ends}], axes [${axes}] and any steps must be equally long`);
  const spans = x.shape.map(wholeSpan);
  axesOf(axes, spans.length).forEach((axis, at) => {
    spans[axis] = clampedSpan(x.shape[axis], starts[at], ends[at], steps?.[at] ?? 1);
  });
  if (spans.every((span, axis) => isWhole(span, x.shape[axis]))) return x;
  if (x instanceof Small) {
    const own = stepsOf(x.shape);
    const first = spans.reduce((sum, {start}, axis) => sum + start * own[axis], 0);
    const [shape, strides] = [spans.map(({length}) => length), spans.map(({step}, axis) => step * own[axis])];
    return walked(x, shape, first, strides);
  }
  const order = orderOf(x);
  const storedSpans = order.map((axis) => spans[axis]);
  return storedAs(sliceSpans(stored(x), storedSpans), order);
}

/** The part of `x` from `start` up to `end` along `axis`. */
export const cut = (x: Value, axis: number, start: number, end: number): Value => sliced(x, [start], [end], [axis]);

function joinSmall(parts: readonly Small[], axis: number): Small | undefined {
  const [{dtype, shape: first}] = parts;
  const others = (shape: readonly number[]) => shape.map((length, at) => (at === axis ? 0 : length));
  if (parts.some(({shape}) => !sameShape(others(shape), others(first)))) return undefined;
  const shape = [...first];
  shape[axis] = parts.reduce((sum, part) => sum + part.shape[axis], 0);
  if (sizeOf(shape) > MAX_SMALL || shape.includes(0)) return undefined;
  const [rows, values] = [sizeOf(shape.slice(0, axis)), [] as Element[]];
  for (let row = 0; row < rows; row++)
    for (const part of parts)
      values.push(...part.values.slice((row * part.size) / rows, ((row + 1) * part.size) / rows));
  return new Small(dtype, shape, values);
}

export function joined(parts: readonly Value[], given: number): Value {
  const axis = axisOf(given, parts[0].shape.length);
  // onnxruntime does not look at the other lengths of an empty part.
  const filled = parts.filter(({size}) => size > 0);
  if (filled.length === 1) return filled[0];
  const used = filled.length ? filled : parts;
  const small = used.every((part) => part instanceof Small) ? joinSmall(used, axis) : undefined;
  if (small) return small;
  const order = orderOf(leaderOf(used));
  const tensors = used.map((part) => arranged(part, order));
  return storedAs(tf.concat(tensors, order.indexOf(axis)), order);
}

export function split(x: Value, axis: number, lengths: readonly number[]): Value[] {
  if (lengths.reduce((sum, length) => sum + length, 0) !== x.shape[axis] || lengths.some((length) => length < 0))
    refuse(`lengths [${lengths}] must add up to axis ${axis} of shape [${x.shape}]`);
  let end = 0;
  if (x instanceof Small) return lengths.map((length) => cut(x, axis, end, (end += length)));
  const order = orderOf(x);
  return tf.split(stored(x), lengths, order.indexOf(axis)).map((part) => storedAs(part, order));
}

/** `count` lengths of `each`, or less where `total` runs out. */
export const portions = (total: number, each: number, count: number): number[] =>
  upTo(count).map((at) => Math.max(0, Math.min(each, total - at * each)));

type PadMode = 'constant' | 'reflect' | 'edge' | 'wrap';

/** `pads` has what goes before each of `axes`, and then what goes after each. A negative one crops. */
export function padded(
  x: Value,
  pads: number[],
  axes: number[],
  mode: PadMode = 'constant',
  value: Element = 0,
): Value {
  if (pads.length !== 2 * axes.length) refuse(`pads [${pads}] must have two numbers for each of ${axes.length} axes`);
  const [before, after] = [pads.slice(0, axes.length), pads.slice(axes.length)];
  const starts = before.map((margin) => Math.max(0, -margin));
  const ends = after.map((margin) => (margin < 0 ? margin : Infinity));
  const kept = sliced(x, starts, ends, axes);
  if (pads.every((margin) => margin <= 0)) return kept;
  const order = orderOf(kept);
  const margins = order.map((axis): [number, number] => {
    const at = axes.indexOf(axis);
    if (at < 0) return [0, 0];
    // A crop of more than there is also takes from the margin at the other end.
    const length = x.shape[axis] + before[at] + after[at];
    const remaining = (margin: number) => Math.max(0, Math.min(margin, length));
    return [remaining(before[at]), remaining(after[at])];
  });
  if (mode === 'constant') return storedAs(tf.pad(stored(kept), margins, value), order);
  const tensor = stored(kept);
  return storedAs(mode === 'reflect' ? tf.mirrorPad(tensor, margins, mode) : tf.padWith(tensor, margins, mode), order);
}

/** For each row and column, how far right of the diagonal it is. */
export const diagonalOffsets = (rows: number, columns: number): Tensor =>
  tf.sub(tf.range(0, columns, 1, 'int32'), tf.expandDims(tf.range(0, rows, 1, 'int32'), 1));

export const SLICING = {
  Slice: operator(
    'data starts? ends? axes? steps?',
    {starts: optional(INTS), ends: optional(INTS), axes: optional(INTS)},
    (p) => (x, starts, ends, axes, steps) =>
      sliced(
        x,
        listFrom(starts, p.starts, 'starts') ?? refuse('starts is missing'),
        listFrom(ends, p.ends, 'ends') ?? refuse('ends is missing'),
        listFrom(axes, p.axes, 'axes'),
        steps && wholesIn(steps, 'steps'),
      ),
  ),
  Concat: operator(
    'inputs...',
    {axis: NUMBER},
    (p) =>
      (...parts) =>
        joined(parts, p.axis),
  ),
  Split: operator(
    'input split?',
    {axis: 0, split: optional(INTS), num_outputs: optional(COUNT)},
    (p, {outputCount}) =>
      (x, lengths) => {
        const axis = axisOf(p.axis, x.shape.length);
        const [total, given] = [x.shape[axis], listFrom(lengths, p.split, 'split')];
        return split(x, axis, given?.length ? given : portions(total, Math.ceil(total / outputCount), outputCount));
      },
  ),
  Pad: operator(
    'data pads? constant_value? axes?',
    {mode: oneOf('constant', 'reflect', 'edge', 'wrap'), pads: optional(INTS), value: 0},
    (p) => (x, pads, value, axes) =>
      padded(
        x,
        listFrom(pads, p.pads, 'pads') ?? refuse('pads is missing'),
        axes ? axesOf(wholesIn(axes, 'axes'), x.shape.length) : upTo(x.shape.length),
        p.mode,
        value?.size ? elementIn(value, 'constant_value') : p.value,
      ),
  ),
  Tile: simple('input repeats', (x, repeats) => {
    const counts = wholesIn(repeats, 'repeats');
    if (counts.length !== x.shape.length)
      refuse(`repeats [${counts}] must have a number for each axis of [${x.shape}]`);
    const isSmallList = x instanceof Small && x.shape.length === 1 && counts[0] > 0 && counts[0] <= MAX_SMALL;
    return isSmallList ? joined(Array(counts[0]).fill(x), 0) : tf.tile(plain(x), counts);
  }),
  Trilu: operator('input k?', {upper: 1}, ({upper}) => (x, k) => {
    const [rows, columns] = shapeOf(x, 'input', 2, Infinity).slice(-2);
    const isKept = (upper ? tf.greaterEqual : tf.lessEqual)(diagonalOffsets(rows, columns), k ? numberIn(k, 'k') : 0);
    return tf.where(isKept, plain(x), tf.zeros([], x.dtype));
  }),
  Compress: operator('input condition', {axis: optional(NUMBER)}, (p) => (x, condition) => {
    const picks = tf.reshape(tf.nonzero(plain(condition)), [-1]);
    if (p.axis === undefined) return tf.gather(tf.reshape(plain(x), [-1]), picks);
    return onAxis(x, axisOf(p.axis, x.shape.length), (tensor, axis) => tf.gather(tensor, picks, axis));
  }),
};
