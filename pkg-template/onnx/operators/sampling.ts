// Reads images at points that a tensor gives.
import {refuse} from '../../core/errors.js';
import {sizeOf} from '../../core/shape.js';
import type {Tensor} from '../../core/tensor.js';
import * as tf from '../tf.js';
import {arranged, channelsLast, plainAs, storedAs} from '../values/layout.js';
import {shapeOf, type Value} from '../values/value.js';
import {oneOf, operator, type Settings} from './operator.js';

const GRID_SAMPLE = {
  align_corners: 0,
  mode: oneOf('linear', 'bilinear', 'nearest', 'cubic', 'bicubic'),
  padding_mode: oneOf('zeros', 'border', 'reflection'),
};

type Method = Settings<typeof GRID_SAMPLE>;

/** For each point, a pixel that it reads and the weight of that. */
type Tap = [place: Tensor, weight: Tensor];

const CUBIC_COEFFICIENT = -0.75;

/** Keys's cubic, for distances of up to 1 and for those from 1 to 2. */
const nearCubic = (distance: Tensor): Tensor =>
  tf.add(tf.mul(tf.sub(tf.mul(distance, CUBIC_COEFFICIENT + 2), CUBIC_COEFFICIENT + 3), tf.square(distance)), 1);
const farCubic = (distance: Tensor): Tensor =>
  tf.mul(tf.mul(tf.sub(distance, 1), tf.square(tf.sub(distance, 2))), CUBIC_COEFFICIENT);

function tapsAround(place: Tensor, mode: Method['mode']): Tap[] {
  if (mode === 'nearest') return [[tf.round(place), tf.onesLike(place)]];
  const below = tf.floor(place);
  const past = tf.sub(place, below);
  const short = tf.sub(1, past);
  const weights = mode.endsWith('linear')
    ? [short, past]
    : [farCubic(tf.add(past, 1)), nearCubic(past), nearCubic(short), farCubic(tf.add(short, 1))];
  return weights.map((weight, tap) => [tf.add(below, tap + 1 - weights.length / 2), weight]);
}

/** `place` mirrored at `low` and `high` until it lies between them. */
function reflected(place: Tensor, low: number, high: number): Tensor {
  const length = high - low;
  return length === 0
    ? tf.zerosLike(place)
    : tf.sub(high, tf.abs(tf.sub(tf.mod(tf.sub(place, low), 2 * length), length)));
}

/** The taps along an axis of `length`, for coordinates that run from -1 to 1 over it. */
function tapsAlong(coordinates: Tensor, length: number, {align_corners, mode, padding_mode}: Method): Tap[] {
  const [low, high] = align_corners ? [0, length - 1] : [-0.5, length - 0.5];
  const place = tf.add(tf.mul(tf.add(coordinates, 1), (high - low) / 2), low);
  const mirrors = padding_mode === 'reflection';
  // Halves are rounded to even, so for one tap it matters that the mirror comes first.
  return tapsAround(mirrors && mode === 'nearest' ? reflected(place, low, high) : place, mode).map(
    ([pixel, weight]) => {
      const inside = tf.clipByValue(mirrors ? reflected(pixel, low, high) : pixel, 0, length - 1);
      return [
        tf.cast(inside, 'int32'),
        padding_mode === 'zeros' ? tf.where(tf.equal(inside, pixel), weight, 0) : weight,
      ];
    },
  );
}

function gridSample(method: Method, x: Value, grid: Value): Value {
  const [images, channels, ...lengths] = shapeOf(x, 'X', 3, 5);
  const order = channelsLast(x.shape.length);
  if (shapeOf(grid, 'grid', order.length).at(-1) !== lengths.length)
    refuse(`grid [${grid.shape}] must have a coordinate for each spatial axis of X [${x.shape}]`);
  // A point's coordinates start with that along the last axis.
  const coordinates = tf.unstack(plainAs(grid, x.dtype), order.length - 1).reverse();
  const taps = lengths
    .map((length, axis) => tapsAlong(coordinates[axis], length, method))
    .reduce((outer, inner, axis) => {
      const length = tf.scalar(lengths[axis], 'int32');
      return outer.flatMap(([row, a]) => inner.map(([at, b]): Tap => [tf.add(tf.mul(row, length), at), tf.mul(a, b)]));
    });
  const pixels = tf.reshape(arranged(x, order), [images, sizeOf(lengths), channels]);
  const terms = taps.map(([place, weight]) => tf.mul(tf.gather(pixels, place, 1, 1), tf.expandDims(weight, -1)));
  return storedAs(tf.addN(terms), order);
}

const GridSample = operator('X grid', GRID_SAMPLE, (p) => (x, grid) => gridSample(p, x, grid));

export const SAMPLING = {GridSample, 'com.microsoft.GridSample': GridSample};
