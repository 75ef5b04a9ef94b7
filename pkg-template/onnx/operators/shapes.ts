// Ops that give a shape, or change one and leave the elements as they are.
import {refuse} from '../../core/errors.js';
import {sizeOf} from '../../core/shape.js';
import * as tf from '../tf.js';
import {plain, reshaped, transposed, withRank} from '../values/layout.js';
import {wholesIn} from '../values/reading.js';
import {Small, commonShape, fitsSmall, int64s, smallScalar, stretched, type Shape} from '../values/small.js';
import {axesOf, axisOf, shapeOf, upTo, type Value} from '../values/value.js';
import {COUNT, INTS, NUMBER, oneOf, operator, optional, simple} from './operator.js';

/** Later opsets made inputs of many attributes. */
export const listFrom = (input: Value | undefined, attribute: number[] | undefined, name: string) =>
  input ? wholesIn(input, name) : attribute;

/** A matrix, whose rows are the axes before `axis`. */
export const flattened = (x: Value, axis: number): Value =>
  reshaped(x, [sizeOf(x.shape.slice(0, axis)), sizeOf(x.shape.slice(axis))]);

/** `lengths`, with the one that is -1 set so that they hold the elements of `x`. */
function completed(x: Value, lengths: Shape): Shape {
  const open = lengths.indexOf(-1);
  if (open < 0) return lengths;
  const length = sizeOf(x.shape) / -sizeOf(lengths);
  if (!Number.isInteger(length) || lengths.lastIndexOf(-1) > open)
    refuse(`shape [${x.shape}] cannot become [${lengths}]`);
  return lengths.map((given, axis) => (axis === open ? length : given));
}

function reshape(x: Value, lengths: Shape, allowsZero: boolean): Value {
  const copied = allowsZero ? lengths : lengths.map((length, axis) => length || (x.shape[axis] ?? 0));
  return reshaped(x, completed(x, copied));
}

export function unsqueezed(x: Value, axes: readonly number[]): Value {
  const shape = [...x.shape];
  for (const axis of axesOf(axes, shape.length + axes.length).sort((a, b) => a - b)) shape.splice(axis, 0, 1);
  return reshaped(x, shape);
}

export function squeezed(x: Value, axes?: readonly number[]): Value {
  const dropped = axes?.length ? axes.map((axis) => axisOf(axis, x.shape.length)) : undefined;
  if (dropped?.some((axis) => x.shape[axis] !== 1)) refuse(`axes [${axes}] of shape [${x.shape}] must have length 1`);
  const shape = x.shape.filter((length, axis) => (dropped ? !dropped.includes(axis) : length !== 1));
  return reshaped(x, shape);
}

export function expanded(x: Value, wanted: Shape): Value {
  const shape = commonShape(x.shape, wanted) ?? refuse(`shapes [${x.shape}] and [${wanted}] do not broadcast together`);
  if (shape.every((length, axis) => length === (x.shape.at(axis - shape.length) ?? 1)))
    return withRank(x, shape.length);
  return x instanceof Small && fitsSmall(shape) ? stretched(x, shape) : tf.broadcastTo(plain(x), shape);
}

/** Views `x` as `parts`, puts those in the order `perm`, and views that as `shape`. */
const regrouped = (x: Value, parts: Shape, perm: readonly number[], shape: Shape): Value =>
  reshaped(transposed(reshaped(x, parts), perm), shape);

function wholeParts(length: number, parts: number): number {
  return length % parts === 0 ? length / parts : refuse(`a length of ${length} does not divide into ${parts}`);
}

export const SHAPES = {
  Shape: operator('data', {start: 0, end: optional(NUMBER)}, (p) => (x) => int64s(x.shape.slice(p.start, p.end))),
  Size: simple('data', (x) => smallScalar(sizeOf(x.shape), 'int64')),
  Reshape: operator(
    'data shape',
    {allowzero: 0},
    (p) => (x, shape) => reshape(x, wholesIn(shape, 'shape'), !!p.allowzero),
  ),
  Flatten: operator('input', {axis: 1}, ({axis}) => (x) => {
    const rank = x.shape.length;
    return flattened(x, axis === rank ? rank : axisOf(axis, rank));
  }),
  Squeeze: operator(
    'data axes?',
    {axes: optional(INTS)},
    (p) => (x, axes) => squeezed(x, listFrom(axes, p.axes, 'axes')),
  ),
  Unsqueeze: operator(
    'data axes?',
    {axes: optional(INTS)},
    (p) => (x, axes) => unsqueezed(x, listFrom(axes, p.axes, 'axes') ?? refuse('axes is missing')),
  ),
  Transpose: operator(
    'data',
    {perm: optional(INTS)},
    (p) => (x) => transposed(x, p.perm ?? upTo(x.shape.length).reverse()),
  ),
  Expand: simple('input shape', (x, shape) => expanded(x, wholesIn(shape, 'shape'))),
  DepthToSpace: operator('input', {blocksize: COUNT, mode: oneOf('DCR', 'CRD')}, ({blocksize: side, mode}) => (x) => {
    const [images, depth, height, width] = shapeOf(x, 'input', 4);
    const channels = wholeParts(depth, side * side);
    const shape = [images, channels, height * side, width * side];
    return mode === 'DCR'
      ? regrouped(x, [images, side, side, channels, height, width], [0, 3, 4, 1, 5, 2], shape)
      : regrouped(x, [images, channels, side, side, height, width], [0, 1, 4, 2, 5, 3], shape);
  }),
  SpaceToDepth: operator('input', {blocksize: COUNT, mode: oneOf('DCR')}, ({blocksize: side}) => (x) => {
    const [images, channels, ...lengths] = shapeOf(x, 'input', 4);
    const [height, width] = lengths.map((length) => wholeParts(length, side));
    const shape = [images, channels * side * side, height, width];
    return regrouped(x, [images, channels, height, side, width, side], [0, 3, 5, 1, 2, 4], shape);
  }),
};
