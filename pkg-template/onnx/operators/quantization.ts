// Ops on tensors of 8-bit integers with a scale and a zero point.
import {refuse} from '../../core/errors.js';
import {computedIn, elementType, rangeOf, type ElementType} from '../element-types.js';
import * as tf from '../tf.js';
import {channelsLast, elementwise, plain, reshaped, transposed} from '../values/layout.js';
import {upTo, type Value} from '../values/value.js';
import {likeSoftmax} from './activations.js';
import {add, cast, multiply} from './arithmetic.js';
import {CONV, convolve, filtersOf, type Filters} from './convolutions.js';
import {IGNORED, NUMBER, operator, simple, type NodeInfo} from './operator.js';
import {AVERAGE_POOL, averagePool} from './pooling.js';
import {gemm, plusAny, product, scaledBy, type Factor} from './products.js';
import {centredAs, dequantized, prepareFactor, spreadOver} from './quantized-weights.js';
import {globally} from './reductions.js';
import {joined} from './slicing.js';

/** `steps` rounded to even, moved by the zero point, and held within `type`. */
function saturated(steps: Value, zeroPoint: Value | undefined, type: ElementType): Value {
  const [low, high] = rangeOf(type);
  const moved = plusAny(elementwise(tf.round, steps), zeroPoint && cast(zeroPoint, 'float32'));
  return elementwise((tensor) => tf.cast(tf.clipByValue(tensor, low, high), computedIn(type)), moved);
}

function quantized(x: Value, scale: Value, zeroPoint: Value | undefined, type: string, axis = 1, blockSize = 0): Value {
  if (!type.includes('int')) refuse(`the result must have an integer type, got ${type}`);
  const steps = elementwise(tf.div, cast(x, 'float32'), spreadOver(x, scale, axis, blockSize));
  return saturated(steps, zeroPoint && spreadOver(x, zeroPoint, axis, blockSize), type as ElementType);
}

const QuantizeLinear = operator(
  'x y_scale y_zero_point?',
  {axis: 1, block_size: 0, output_dtype: 0, precision: IGNORED, saturate: IGNORED},
  (p, node) => {
    const stated = p.output_dtype ? elementType(p.output_dtype) : node.storedType(2);
    return (x, scale, zeroPoint) =>
      quantized(x, scale, zeroPoint, stated ?? zeroPoint?.dtype ?? 'uint8', p.axis, p.block_size);
  },
);

const DequantizeLinear = operator(
  'x x_scale x_zero_point?',
  {axis: 1, block_size: 0, output_dtype: IGNORED},
  (p) => (x, scale, zeroPoint) => dequantized(x, scale, zeroPoint, p.axis, p.block_size),
);

function quantizeDynamically(x: Value): Value[] {
  const values = plain(x);
  const [low, high] = x.size
    ? [tf.minimum(tf.min(values), 0), tf.maximum(tf.max(values), 0)]
    : [tf.scalar(0), tf.scalar(0)];
  const scale = tf.where(tf.equal(low, high), 1, tf.div(tf.sub(high, low), 255));
  const zeroPoint = saturated(tf.neg(tf.div(low, scale)), undefined, 'uint8');
  return [quantized(x, scale, zeroPoint, 'uint8'), scale, zeroPoint];
}

/** The exact sums. A zero point may be one for each row of `a`, or for each column of `b`. */
const integerProduct = (a: Value, b: Value, aZero?: Value, bZero?: Value): Value =>
  product(centredAs('int32', a, aZero, -2), centredAs('int32', b, bZero, -1));

function prepareIntegerFilters(node: NodeInfo, inputs: number[], groups: number, dtype: 'float32' | 'float64'): void {
  node.prepare(inputs, `${dtype} filters ${groups}`, (weights, zeroPoint) =>
    filtersOf(centredAs(dtype, weights, zeroPoint, 0), groups),
  );
}

/** Sums in steps of `aScale * bScale`, quantized. */
function requantized(sums: Value, aScale: Value, bScale: Value, scale: Value, zeroPoint: Value): Value {
  const factor = elementwise(tf.div, multiply(aScale, bScale), reshaped(scale, []));
  return saturated(multiply(sums, factor), reshaped(zeroPoint, []), zeroPoint.dtype as ElementType);
}

const ONE_OPERAND = 'X X_scale X_zero_point? Y_scale Y_zero_point?';

/** A float op between a dequantizing and a quantizing. */
const between =
  (run: (x: Value) => Value) =>
  (x: Value, scale: Value, zeroPoint: Value, resultScale: Value, resultZero: Value): Value =>
    quantized(run(dequantized(x, scale, zeroPoint)), resultScale, resultZero, x.dtype);

const onTwo = (run: (a: Value, b: Value) => Value) =>
  simple(
    'A A_scale A_zero_point? B B_scale B_zero_point? C_scale C_zero_point?',
    (a, aScale, aZero, b, bScale, bZero, ...result) =>
      quantized(run(dequantized(a, aScale, aZero), dequantized(b, bScale, bZero)), result[0], result[1], a.dtype),
  );

/** A pooling, for an input that has its channels last if `areLast` says so. */
const onChannels = (areLast: number, run: (x: Value) => Value) => (x: Value) => {
  const rank = x.shape.length;
  return areLast ? transposed(run(transposed(x, [0, rank - 1, ...upTo(rank - 1, 1)])), channelsLast(rank)) : run(x);
};

export const QUANTIZATION = {
  QuantizeLinear,
  DequantizeLinear,
  DynamicQuantizeLinear: simple('x', quantizeDynamically),
  MatMulInteger: simple('A B a_zero_point? b_zero_point?', integerProduct),
  ConvInteger: operator('x w x_zero_point? w_zero_point?', CONV, (p, node) => {
    // The sums can pass the whole numbers that float32 holds.
    prepareIntegerFilters(node, [1, 3], p.group, 'float64');
    return (x: Value, filters: Filters, zeroPoint?: Value) =>
      cast(convolve(p, centredAs('float64', x, zeroPoint), filters), 'int32');
  }),
  QLinearMatMul: operator('a a_scale a_zero_point b b_scale b_zero_point y_scale y_zero_point', {}, (_, node) => {
    node.prepare([3, 5], 'centred', (b, zeroPoint) => centredAs('float32', b, zeroPoint, -1));
    return (a, aScale, aZero, b, bScale, _bZero, scale, zeroPoint) => {
      const sums = product(centredAs('float32', a, aZero, -2), b);
      return requantized(sums, spreadOver(a, aScale, -2), spreadOver(b, bScale, -1), scale, zeroPoint);
    };
  }),
  QLinearConv: operator('x x_scale x_zero_point w w_scale w_zero_point y_scale y_zero_point B?', CONV, (p, node) => {
    prepareIntegerFilters(node, [3, 5], p.group, 'float32');
    return (
      x: Value,
      xScale: Value,
      xZero: Value,
      filters: Filters,
      ...[wScale, , scale, zeroPoint, bias]: Value[]
    ) => {
      const sums = convolve(p, centredAs('float32', x, xZero), filters, bias && cast(bias, 'float32'));
      return requantized(sums, reshaped(xScale, []), spreadOver(sums, wScale, 1), scale, zeroPoint);
    };
  }),

  'com.microsoft.QuantizeLinear': QuantizeLinear,
  'com.microsoft.DequantizeLinear': DequantizeLinear,
  'com.microsoft.DynamicQuantizeMatMul': operator('A B b_scale b_zero_point? bias?', {}, (_, node) => {
    prepareFactor(node, [1, 2, 3]);
    return (a: Value, b: Factor, ...[, , bias]: Value[]) => plusAny(product(a, b), bias);
  }),
  'com.microsoft.MatMulIntegerToFloat': operator(
    'A B a_scale b_scale a_zero_point? b_zero_point? bias?',
    {},
    (_, node) => {
      prepareFactor(node, [1, 3, 5]);
      return (a: Value, b: Factor, ...[scale, , zeroPoint, , bias]: Value[]) =>
        plusAny(product(dequantized(a, scale, zeroPoint, -1), b), bias);
    },
  ),
  'com.microsoft.QGemm': operator(
    'A a_scale a_zero_point B b_scale b_zero_point C? y_scale? y_zero_point?',
    {alpha: 1, transA: 0, transB: 0},
    (p, node) => {
      node.prepare([3, 5], `centred ${p.transB}`, (b, zeroPoint) =>
        centredAs('float32', b, zeroPoint, p.transB ? 0 : 1),
      );
      return (a, aScale, aZero, b, bScale, _bZero, bias, scale, zeroPoint) => {
        const sums = gemm({...p, alpha: 1, beta: 1}, centredAs('float32', a, aZero), b, bias && cast(bias, 'float32'));
        const scales = [scaledBy(reshaped(aScale, []), p.alpha), spreadOver(sums, bScale, 1)] as const;
        return scale && zeroPoint
          ? requantized(sums, ...scales, scale, zeroPoint)
          : multiply(sums, multiply(...scales));
      };
    },
  ),
  'com.microsoft.QLinearAdd': onTwo(add),
  'com.microsoft.QLinearMul': onTwo(multiply),
  'com.microsoft.QLinearSigmoid': simple(
    ONE_OPERAND,
    between((x) => elementwise(tf.sigmoid, x)),
  ),
  'com.microsoft.QLinearLeakyRelu': operator(ONE_OPERAND, {alpha: 0.01}, ({alpha}) =>
    between((x) => elementwise((tensor) => tf.leakyRelu(tensor, alpha), x)),
  ),
  'com.microsoft.QLinearSoftmax': operator(ONE_OPERAND, {axis: -1, opset: NUMBER}, (p) =>
    between((x) => likeSoftmax(tf.softmax, x, p.axis, p.opset)),
  ),
  'com.microsoft.QLinearAveragePool': operator(ONE_OPERAND, {...AVERAGE_POOL, channels_last: 0}, (p) =>
    between(onChannels(p.channels_last, (x) => averagePool(p, x))),
  ),
  'com.microsoft.QLinearGlobalAveragePool': operator(ONE_OPERAND, {channels_last: 0}, (p) =>
    between(onChannels(p.channels_last, (x) => globally(x, tf.mean))),
  ),
  'com.microsoft.QLinearConcat': operator(
    'Y_scale Y_zero_point inputs...',
    {axis: NUMBER},
    (p) =>
      (scale, zeroPoint, ...triples) => {
        if (triples.length % 3 !== 0) refuse('each input must come with a scale and a zero point');
        const parts = upTo(triples.length / 3).map((at) =>
          dequantized(triples[3 * at], triples[3 * at + 1], triples[3 * at + 2]),
        );
        return quantized(joined(parts, p.axis), scale, zeroPoint, zeroPoint.dtype);
      },
  ),
};
