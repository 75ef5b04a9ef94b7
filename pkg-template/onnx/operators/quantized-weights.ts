// Integers that stand for floats, and the matrices that are made of a file's own integer weights.
import {refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import * as tf from '../tf.js';
import {alongAxis, onAxis, reshaped} from '../values/layout.js';
import {axisOf, type Value} from '../values/value.js';
import {cast, multiply, subtract} from './arithmetic.js';
import type {NodeInfo} from './operator.js';
import {flipped, type Factor} from './products.js';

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
  const floats = dequantized(weights, scale, zeroPoint, axis === 0 ? 0 : -1);
  return axis === 0 ? flipped(floats) : floats;
}

/** Has the inputs of weights, their scale and their zero point replaced by one factor. */
export function prepareFactor(node: NodeInfo, inputs: readonly number[], axis = 1): void {
  node.prepare(inputs, `factor ${axis}`, (weights, scale, zeroPoint) =>
    quantizedFactor(weights, scale, zeroPoint, axis),
  );
}
