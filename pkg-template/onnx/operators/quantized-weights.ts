// Integers that stand for floats, and the matrices that are made of a file's own integer weights.
import {refuse} from '../../core/errors.js';
import {QuantizedMatrix} from '../../core/quantized-matrix.js';
import type {Tensor} from '../../core/tensor.js';
import {fromQuantizedBlocks, fromQuantizedBytes} from '../../ops/dense/prequantized.js';
import * as tf from '../tf.js';
import {alongAxis, onAxis, plain, plainIfAny, reshaped} from '../values/layout.js';
import {Small, smallScalar} from '../values/small.js';
import {axisOf, type Value} from '../values/value.js';
import {cast, multiply, subtract} from './arithmetic.js';
import {fromStart, gathered} from './indexing.js';
import type {NodeInfo} from './operator.js';
import {flipped, type Factor} from './products.js';
import {expanded} from './shapes.js';

/** A scale or a zero point shaped to broadcast over `x`: one for all, one for each index along `axis`, or one for each block along it. */
export function spreadOver(x: Value, parameter: Value, given: number, blockSize = 0): Value {
  if (parameter.size === 1) return reshaped(parameter, []);
  const axis = axisOf(given, x.shape.length);
  if (!blockSize) {
    if (parameter.shape.length > 1) return parameter;
    if (parameter.size !== x.shape[axis])
      refuse(`${parameter.size} scales do not fit axis ${axis} of shape [${x.shape}]`);
    return alongAxis(parameter, axis, x.shape.length);
  }
  const blocks: Tensor = tf.floorDiv(tf.range(0, x.shape[axis], 1, 'int32'), blockSize);
  return onAxis(parameter, axis, (tensor, along) => tf.gather(tensor, blocks, along));
}

/** `x` less its zero point, in `dtype`. */
export function centredAs(
  dtype: 'float32' | 'float64' | 'int32',
  x: Value,
  zeroPoint?: Value,
  axis = 1,
  blockSize = 0,
): Value {
  const values = cast(x, dtype);
  return zeroPoint ? subtract(values, spreadOver(x, cast(zeroPoint, dtype), axis, blockSize)) : values;
}

export const dequantized = (x: Value, scale: Value, zeroPoint?: Value, axis = 1, blockSize = 0): Value =>
  multiply(centredAs('float32', x, zeroPoint, axis, blockSize), spreadOver(x, scale, axis, blockSize));

/** The right operand of a product, from integers whose `axis` has its columns, and a scale and a zero point for each or for all. */
export function quantizedFactor(weights: Value, scale: Value, zeroPoint: Value | undefined, axis: number): Factor {
  const isByChannel = (x?: Value) => !x || x.size === 1 || (x.shape.length === 1 && x.size === weights.shape[axis]);
  const isBytes = weights.dtype.endsWith('int8') && (zeroPoint ?? weights).dtype === weights.dtype;
  if (isBytes && weights.shape.length === 2 && weights.size > 0 && isByChannel(scale) && isByChannel(zeroPoint))
    return fromQuantizedBytes(plain(weights), axis as 0 | 1, plain(scale), plainIfAny(zeroPoint));
  return axis === 0 ? flipped(dequantized(weights, scale, zeroPoint, 0)) : dequantized(weights, scale, zeroPoint, -1);
}

/** Integers with a scale for each block along their rows. A row gives a column of a product. */
export interface Blocks {
  readonly values: Value;
  /** What to subtract from the values to make int4s of them, if they fit. */
  readonly middle: number | undefined;
  readonly size: number;
  readonly scales: Value;
  /** One for each block, or one for all. */
  readonly zeroPoints: Value | undefined;
}

export function blockedFactor({values, middle, size, scales, zeroPoints}: Blocks): Factor {
  const isNibbles = middle !== undefined && [16, 32, 64, 128, 256].includes(size) && values.size > 0;
  if (!isNibbles || zeroPoints?.dtype.startsWith('float'))
    return flipped(dequantized(values, scales, zeroPoints, 1, size));
  const signed = (x: Value) => plain(subtract(cast(x, 'int8'), smallScalar(middle, 'int8')));
  const zeros = zeroPoints ?? smallScalar(0, 'int8');
  const isSymmetric = zeros instanceof Small && zeros.values.every((value) => value === middle);
  return fromQuantizedBlocks(
    signed(values),
    size,
    plain(scales),
    isSymmetric ? undefined : signed(expanded(zeros, scales.shape)),
  );
}

/** The floats of the rows at `indices` of a matrix, which is given as the factor that has them as its columns. */
export function rowsOf(factor: Factor, indices: Value): Value {
  if (!(factor instanceof QuantizedMatrix)) return gathered(flipped(factor), indices, 0);
  return tf.gather(factor, fromStart(indices, factor.shape[0]));
}

/** Has the inputs of weights, their scale and their zero point replaced by one factor. */
export function prepareFactor(node: NodeInfo, inputs: readonly number[], axis = 1): void {
  node.prepare(inputs, `factor ${axis}`, (weights, scale, zeroPoint) =>
    quantizedFactor(weights, scale, zeroPoint, axis),
  );
}
