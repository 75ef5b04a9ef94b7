// Ops that find elements: the largest, the distinct, those that are not zero, and the best boxes.
import {refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import {nonMaxSuppression} from '../../ops/image/suppression.js';
import {swapWithLast} from '../../ops/layout/axes.js';
import * as tf from '../tf.js';
import {plain, reduced, reshaped, transposed, withRank} from '../values/layout.js';
import {numberIn, numbersIn} from '../values/reading.js';
import {axisOf, shapeOf, upTo, type Value} from '../values/value.js';
import {IGNORED, NUMBER, operator, optional, simple, type Operator} from './operator.js';
import {cut} from './slicing.js';

const asInt64 = (x: Tensor): Tensor => tf.cast(x, 'int64');

function extremePlace(find: (x: Tensor, axis: number) => Tensor): Operator {
  return operator('data', {axis: 0, keepdims: 1, select_last_index: 0}, (p) => {
    const findLast = (x: Tensor, axis: number) =>
      tf.sub(tf.scalar(x.shape[axis] - 1, 'int32'), find(tf.reverse(x, axis), axis));
    return (x) =>
      reduced(x, [axisOf(p.axis, x.shape.length)], !!p.keepdims, (tensor, [axis]) => {
        const places = asInt64((p.select_last_index ? findLast : find)(tensor, axis));
        return p.keepdims ? tf.expandDims(places, axis) : places;
      });
  });
}

function smallest(rows: Tensor, count: number): {values: Tensor; indices: Tensor} {
  if (count < 0 || count > rows.shape.at(-1)!) refuse(`k must be from 0 to ${rows.shape.at(-1)}, got ${count}`);
  const indices = plain(cut(tf.argsort(rows), -1, 0, count));
  return {values: tf.takeAlongAxis(rows, indices), indices};
}

/** The order of the slices of `x` along `axis`, by their first elements, then their second, and so on. */
function orderOfSlices(x: Tensor, axis: number): Tensor {
  const keys = tf.unstack(tf.reshape(swapWithLast(x, axis), [-1, x.shape[axis]]));
  const places: Tensor = tf.range(0, x.shape[axis], 1, 'int32');
  return keys.reduceRight((order, key) => tf.gather(order, tf.argsort(tf.gather(key, order))), places);
}

function unique(x: Tensor, axis: number, isSorted: boolean): Tensor[] {
  let {values, indices: ids} = tf.unique(x, axis) as Record<string, Tensor>;
  const count = values.shape[axis];
  if (isSorted && values.size > 0) {
    const order = orderOfSlices(values, axis);
    values = tf.gather(values, order, axis);
    ids = tf.gather(tf.argsort(order), ids);
  }
  const firsts = tf.unsortedSegmentMin(tf.range(0, ids.size, 1, 'int32'), ids, count);
  const counts = tf.unsortedSegmentSum(tf.onesLike(ids), ids, count);
  return [values, asInt64(firsts), asInt64(ids), asInt64(counts)];
}

function cornersOf(boxes: Tensor): Tensor {
  const [centres, sides] = tf.split(boxes, 2, -1);
  const reach = tf.div(sides, 2);
  return tf.concat([tf.sub(centres, reach), tf.add(centres, reach)], -1);
}

export const SEARCH = {
  ArgMax: extremePlace(tf.argMax),
  ArgMin: extremePlace(tf.argMin),
  TopK: operator('X K?', {axis: -1, k: optional(NUMBER), largest: 1, sorted: IGNORED}, (p) => (x, k) => {
    const axis = axisOf(p.axis, x.shape.length);
    const count = k ? numberIn(k, 'K') : (p.k ?? refuse('K is missing'));
    const {values, indices} = (p.largest ? tf.topk : smallest)(swapWithLast(plain(x), axis), count);
    return [swapWithLast(values, axis), swapWithLast(asInt64(indices), axis)];
  }),
  NonZero: simple('X', (x) => transposed(asInt64(tf.nonzero(plain(withRank(x, 1)))), [1, 0])),
  Unique: operator('X', {axis: optional(NUMBER), sorted: 1}, ({axis, sorted}) => (x) => {
    if (axis === undefined) return unique(plain(reshaped(x, [x.size])), 0, !!sorted);
    return unique(plain(x), axisOf(axis, x.shape.length), !!sorted);
  }),
  NonMaxSuppression: operator(
    'boxes scores max_output_boxes_per_class? iou_threshold? score_threshold?',
    {center_point_box: 0},
    (p) => (boxes, scores, most, overlap, lowest) => {
      const [images, classes] = shapeOf(scores, 'scores', 3);
      if (shapeOf(boxes, 'boxes', 3)[0] !== images)
        refuse(`boxes [${boxes.shape}] do not fit scores [${scores.shape}]`);
      const setting = (x: Value | undefined, name: string, fallback: number) =>
        x?.size ? numberIn(x, name) : fallback;
      const limits = [
        Math.max(0, setting(most, 'max_output_boxes_per_class', 0)),
        setting(overlap, 'iou_threshold', 0),
        setting(lowest, 'score_threshold', -Infinity),
      ] as const;
      const corners = tf.unstack(p.center_point_box ? cornersOf(plain(boxes)) : plain(boxes));
      const lists = tf.unstack(plain(reshaped(scores, [images * classes, scores.shape[2]!])));
      const picks = upTo(lists.length).flatMap((list) => {
        const [image, kind] = [Math.floor(list / classes), list % classes];
        return numbersIn(nonMaxSuppression(corners[image], lists[list], ...limits)).flatMap((box) => [
          image,
          kind,
          box,
        ]);
      });
      return tf.tensor(picks, [picks.length / 3, 3], 'int64');
    },
  ),
};
