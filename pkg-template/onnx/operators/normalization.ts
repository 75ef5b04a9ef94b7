import {refuse} from '../../core/errors.js';
import {sizeOf} from '../../core/shape.js';
import type {Tensor} from '../../core/tensor.js';
import * as tf from '../tf.js';
import {
  alongAxis,
  channelsLast,
  elementwise,
  onAxis,
  plain,
  plainIfAny,
  reduced,
  reshaped,
  transposed,
} from '../values/layout.js';
import {axesOf, axisOf, shapeOf, upTo, type Value} from '../values/value.js';
import {add, cast, multiply, subtract} from './arithmetic.js';
import {gathered} from './indexing.js';
import {COUNT, IGNORED, INTS, oneOf, operator, optional, type Operator} from './operator.js';
import {plusAny, scaledBy} from './products.js';
import {cut} from './slicing.js';

const meanOver = (x: Value, axes: readonly number[]): Value =>
  reduced(x, axes, true, (tensor, along) => tf.mean(tensor, along, true));
const meanSquare = (x: Value, axes: readonly number[]): Value => meanOver(elementwise(tf.square, x), axes);
const inverseDeviation = (variance: Value, epsilon: number): Value =>
  elementwise((tensor) => tf.rsqrt(tf.add(tensor, epsilon)), variance);

/** `x` with a mean of 0 and a variance of 1 along `axes`. */
function standardised(x: Value, axes: readonly number[], epsilon: number): Value {
  const centred = subtract(x, meanOver(x, axes));
  return multiply(centred, inverseDeviation(meanSquare(centred, axes), epsilon));
}

/** Scales and shifts each channel. */
const perChannel = (x: Value, gain: Value, bias: Value): Value =>
  add(multiply(x, alongAxis(gain, 1, x.shape.length)), alongAxis(bias, 1, x.shape.length));

/** `gain` and `bias` have a value for each channel, or for each group. */
function groupNorm(x: Value, groups: number, gain: Value, bias: Value, epsilon: number): Value {
  const [images, channels, ...lengths] = shapeOf(x, 'X', 2, Infinity);
  if (channels % groups !== 0) refuse(`${channels} channels do not divide into ${groups} groups`);
  const grouped = reshaped(x, [images, groups, channels / groups, sizeOf(lengths)]);
  const normal = standardised(grouped, [2, 3], epsilon);
  if (gain.size === groups) return reshaped(perChannel(normal, gain, bias), x.shape);
  return perChannel(reshaped(normal, x.shape), gain, bias);
}

function rowNorm(x: Tensor, gain: Tensor | undefined, bias: Tensor | undefined, epsilon: number, isCentred: boolean) {
  if (isCentred) return tf.layerNorm(x, gain, bias, epsilon);
  const normal = tf.rmsNorm(x, gain, epsilon);
  return bias ? tf.add(normal, bias) : normal;
}

/** Normalises all axes from `axis` on as one. */
function layerNorm(x: Value, axis: number, gain: Value, bias: Value | undefined, epsilon: number, isCentred: boolean) {
  const isVector = (each?: Value) => !each || (each.shape.length === 1 && each.dtype === x.dtype);
  if (axis === x.shape.length - 1 && isVector(gain) && isVector(bias))
    return rowNorm(plain(x), plain(gain), plainIfAny(bias), epsilon, isCentred);
  const rows = plain(reshaped(x, [...x.shape.slice(0, axis), sizeOf(x.shape.slice(axis))]));
  const normal = reshaped(rowNorm(rows, undefined, undefined, epsilon, isCentred), x.shape);
  return plusAny(multiply(cast(normal, gain.dtype), gain), bias);
}

/** The mean and the inverse deviation that `layerNorm` uses. */
function statistics(x: Value, axis: number, epsilon: number, isCentred: boolean): Value[] {
  const axes = upTo(x.shape.length, axis);
  const mean = isCentred ? meanOver(x, axes) : scaledBy(meanOver(x, axes), 0);
  return [mean, inverseDeviation(meanSquare(subtract(x, mean), axes), epsilon)].map((each) => cast(each, 'float32'));
}

function layerNormalization(isCentred: boolean): Operator {
  return operator(`X scale ${isCentred ? 'B?' : ''}`, {axis: -1, epsilon: 1e-5, stash_type: IGNORED}, (p, node) => {
    const wantsStatistics = node.wants(1) || node.wants(2);
    return (x, gain, bias) => {
      const axis = axisOf(p.axis, x.shape.length);
      const normal = layerNorm(x, axis, gain, bias, p.epsilon, isCentred);
      return wantsStatistics ? [normal, ...statistics(x, axis, p.epsilon, isCentred).slice(isCentred ? 0 : 1)] : normal;
    };
  });
}

function skipLayerNormalization(isCentred: boolean): Operator {
  return operator(`input skip gamma ${isCentred ? 'beta?' : ''} bias?`, {epsilon: 1e-12}, ({epsilon}, node) => {
    const wantsStatistics = node.wants(1) || node.wants(2);
    return (x, skip, gain, ...biases) => {
      const [after, before] = isCentred ? biases : [undefined, ...biases];
      const sum = add(plusAny(x, before), skip);
      const axis = sum.shape.length - 1;
      const [mean, inverse] = wantsStatistics ? statistics(sum, axis, epsilon, isCentred) : [];
      return [layerNorm(sum, axis, gain, after, epsilon, isCentred), mean, inverse, sum];
    };
  });
}

const BatchNormalization = operator(
  'X scale B input_mean input_var',
  {epsilon: 1e-5, momentum: 0.9, spatial: oneOf(1), training_mode: 0},
  ({epsilon, momentum, training_mode}) =>
    (x, gain, bias, mean, variance) => {
      const rank = shapeOf(x, 'X', 2, Infinity).length;
      const normalise = (...moments: Value[]) => {
        const parameters = [...moments, bias, gain].map((each) => alongAxis(cast(each, x.dtype), 1, rank));
        return elementwise(
          (input, ...rest) => tf.batchNorm(input, ...(rest as [Tensor, Tensor, Tensor, Tensor]), epsilon),
          x,
          ...parameters,
        );
      };
      if (!training_mode) return normalise(mean, variance);
      const axes = [0, ...upTo(rank, 2)];
      const ownMean = meanOver(x, axes);
      const ownVariance = meanSquare(subtract(x, ownMean), axes);
      const running = (old: Value, own: Value) =>
        add(scaledBy(old, momentum), scaledBy(reshaped(own, old.shape), 1 - momentum));
      return [normalise(ownMean, ownVariance), running(mean, ownMean), running(variance, ownVariance)];
    },
);

export const NORMALIZATION = {
  BatchNormalization,
  InstanceNormalization: operator('input scale B', {epsilon: 1e-5}, (p) => (x, gain, bias) => {
    return perChannel(standardised(x, upTo(shapeOf(x, 'input', 3, Infinity).length, 2), p.epsilon), gain, bias);
  }),
  GroupNormalization: operator(
    'X scale bias',
    {epsilon: 1e-5, num_groups: COUNT, stash_type: IGNORED},
    (p) => (x, gain, bias) => groupNorm(x, p.num_groups, gain, bias, p.epsilon),
  ),
  LayerNormalization: layerNormalization(true),
  RMSNormalization: layerNormalization(false),
  SimplifiedLayerNormalization: layerNormalization(false),
  LpNormalization: operator('input', {axis: -1, p: oneOf(2, 1)}, (settings) => (x) => {
    const normalise = (tensor: Tensor, axis: number) => tf.divNoNan(tensor, tf.norm(tensor, settings.p, axis, true));
    return onAxis(x, axisOf(settings.axis, x.shape.length), normalise);
  }),
  MeanVarianceNormalization: operator('X', {axes: optional(INTS, [0, 2, 3])}, (p) => (x) => {
    const axes = axesOf(p.axes, x.shape.length);
    const centred = subtract(x, meanOver(x, axes));
    return elementwise((a, variance) => tf.div(a, tf.add(tf.sqrt(variance), 1e-9)), centred, meanSquare(centred, axes));
  }),
  'com.microsoft.SkipLayerNormalization': skipLayerNormalization(true),
  'com.microsoft.SkipSimplifiedLayerNormalization': skipLayerNormalization(false),
  'com.microsoft.GroupNorm': operator(
    'X gamma beta',
    {activation: oneOf(0, 1), channels_last: 1, epsilon: 1e-5, groups: COUNT},
    (p) => (x, gain, bias) => {
      const input = p.channels_last ? transposed(x, [0, 3, 1, 2]) : x;
      const normal = groupNorm(input, p.groups, gain, bias, p.epsilon);
      const result = p.activation ? elementwise(tf.silu, normal) : normal;
      return p.channels_last ? transposed(result, channelsLast(4)) : result;
    },
  ),
  'com.microsoft.EmbedLayerNormalization': operator(
    'input_ids segment_ids? word_embedding position_embedding segment_embedding? gamma beta mask? position_ids?',
    {epsilon: 1e-12, mask_index_type: IGNORED},
    (p) => (ids, segmentIds, words, places, segments, gain, bias, mask, positions) => {
      const [batch, tokens] = shapeOf(ids, 'input_ids', 2);
      const placed = add(
        gathered(words, ids, 0),
        positions ? gathered(places, positions, 0) : cut(places, 0, 0, tokens),
      );
      const sum = plusAny(placed, segmentIds && segments && gathered(segments, segmentIds, 0));
      const lengths = mask ? tf.sum(tf.equal(plain(mask), 1), 1) : tf.zeros([batch], 'int32');
      return [layerNorm(sum, 2, gain, bias, p.epsilon, true), lengths, sum];
    },
  ),
};
