import {refuse} from '../../core/errors.js';
import {sizeOf} from '../../core/shape.js';
import type {Tensor} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {poolOver} from '../../ops/windows/arguments.js';
import * as tf from '../tf.js';
import {arranged, channelsLast, elementwise, storedAs} from '../values/layout.js';
import {shapeOf, upTo, type Value} from '../values/value.js';
import {COUNT, INTS, operator, type Settings} from './operator.js';
import {squeezed, unsqueezed} from './shapes.js';
import {padded} from './slicing.js';
import {WINDOW, inTwoOrMore, padsToSame, slidesOver, spanOf, windowArguments, windowOf, type Slide} from './windows.js';

const POOL = {...WINDOW, kernel_shape: INTS, ceil_mode: 0};
export const AVERAGE_POOL = {...POOL, count_include_pad: 0};

/** The slides with the padding that was asked for, and with that which rounding the result's lengths up needs. */
function slidesOf(p: Settings<typeof POOL>, x: Value): [Slide[], Slide[]] {
  const stated = slidesOver(p, p.kernel_shape, shapeOf(x, 'X', 3, 5));
  if (!p.ceil_mode || padsToSame(p)) return [stated, stated];
  const extended = stated.map((slide, at) => {
    const end = slide.before + x.shape[2 + at];
    const moves = Math.ceil((end + slide.after - spanOf(slide)) / slide.stride);
    // No window starts in the padding at the end.
    const lastStart = (moves * slide.stride >= end ? moves - 1 : moves) * slide.stride;
    return {...slide, after: Math.max(0, lastStart + spanOf(slide) - end)};
  });
  return [stated, extended];
}

const tapsOf = (slides: readonly Slide[]): number[] => inTwoOrMore(slides).map(({taps}) => taps);

function pooled(kind: 'max' | 'avg' | 'sum', x: Value, slides: readonly Slide[]): Value {
  const [order, taps] = [channelsLast(x.shape.length), tapsOf(slides)];
  return storedAs(poolOver(taps.length, kind, arranged(x, order), taps, windowArguments(slides)), order);
}

export function averagePool(p: Settings<typeof AVERAGE_POOL>, x: Value): Value {
  const [stated, slides] = slidesOf(p, x);
  if (!p.count_include_pad) return pooled('avg', x, slides);
  // Stated padding counts, and that for rounding up does not.
  const counted = slides.map(({after}, at) => Math.min(after, stated[at].after));
  const rest = slides.map((slide, at) => ({...slide, before: 0, after: slide.after - counted[at]}));
  return pooled('avg', padded(x, [...slides.map(({before}) => before), ...counted], upTo(x.shape.length, 2)), rest);
}

/** The maxima, and their places in all of `x`, whose last two axes count as swapped if `isColumnMajor`. */
function maximaAndPlaces(x: Value, slides: readonly Slide[], isColumnMajor: boolean): Value[] {
  if (slides.length > 2) refuse('Indices is supported for one or two spatial axes');
  if (slides.length === 1)
    return maximaAndPlaces(unsqueezed(x, [2]), inTwoOrMore(slides), false).map((each) => squeezed(each, [2]));
  const order = channelsLast(4);
  const [maxima, found] = rust.max_pool_with_argmax(arranged(x, order), tapsOf(slides), windowOf(slides), true);
  const numbers = tf.range(0, sizeOf(x.shape), 1, 'int64');
  const numbering = isColumnMajor ? [0, 1, 3, 2] : upTo(4);
  const lengths = numbering.map((axis) => x.shape[axis]);
  const places = tf.reshape(arranged(storedAs(tf.reshape(numbers, lengths), numbering), order), [-1]);
  return [storedAs(maxima, order), storedAs(tf.gather(places, found), order)];
}

export const POOLING = {
  MaxPool: operator('X', {...POOL, storage_order: 0}, (p, node) => {
    const wantsPlaces = node.wants(1);
    return (x) => {
      const [, slides] = slidesOf(p, x);
      return wantsPlaces ? maximaAndPlaces(x, slides, !!p.storage_order) : pooled('max', x, slides);
    };
  }),
  AveragePool: operator('X', AVERAGE_POOL, (p) => (x) => averagePool(p, x)),
  LpPool: operator('X', {...POOL, p: 2}, (settings) => (x) => {
    const powers = elementwise((tensor) => tf.pow(tf.abs(tensor), settings.p), x);
    return elementwise((sums) => tf.pow(sums, 1 / settings.p), pooled('sum', powers, slidesOf(settings, x)[1]));
  }),
  LRN: operator('X', {alpha: 0.0001, beta: 0.75, bias: 1, size: COUNT}, ({alpha, beta, bias, size}) => (x) => {
    const order = channelsLast(shapeOf(x, 'X', 3, Infinity).length);
    const input = arranged(x, order);
    const before = Math.floor((size - 1) / 2);
    const across: Slide = {taps: size, stride: 1, dilation: 1, before, after: size - 1 - before};
    const squares: Tensor = tf.reshape(tf.square(input), [-1, x.shape[1]!, 1]);
    const sums = tf.reshape(poolOver(2, 'sum', squares, tapsOf([across]), windowArguments([across])), input.shape);
    return storedAs(tf.mul(input, tf.pow(tf.add(tf.mul(sums, alpha / size), bias), -beta)), order);
  }),
};
