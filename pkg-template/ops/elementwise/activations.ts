// Activation functions. All of them keep NaN.
import {float} from '../../core/arguments.js';
import {asTensor, operand} from '../../core/convert.js';
import {expected} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {prelu} from './arithmetic.js';
import {asFloat} from './cast.js';
import {row, unary} from './rows.js';

/**
 * `max(x, 0)`.
 * @example
 * tf.relu([-1, 2]).print(); // → [0, 2]
 */
export const relu = unary('relu');
/** `min(max(x, 0), 6)`. */
export const relu6 = unary('relu6');
/** For floats, `x` from zero up and `exp(x) - 1` below. */
export const elu = unary('elu', 'float32');
/** `elu` with the scales that make a network normalise itself: about 1.0507 from zero up and 1.7581 below. */
export const selu = unary('selu');
/**
 * `1 / (1 + exp(-x))` of floats.
 * @example
 * tf.sigmoid([0, Infinity]).print(); // → [0.5, 1]
 */
export const sigmoid = unary('sigmoid', 'float32');
/** `log(sigmoid(x))`, which stays finite for very negative `x`. */
export const logSigmoid = unary('logSigmoid');
/** `log(1 + exp(x))`, which stays finite for large `x`. */
export const softplus = unary('softplus');
/** `x * sigmoid(x)`, also known as swish. */
export const silu = unary('silu');

const [geluRow, geluTanhRow] = [row('gelu'), row('geluTanh')];

/**
 * `x` times the probability that a standard normal value is below it. `approximate` picks the form with `tanh` that GPT-2 uses.
 * @example
 * tf.gelu([-1, 0, 1]).print();
 */
export const gelu = op('gelu', <T extends Tensor>(x: TensorInput<T>, approximate: boolean = false): T => {
  // PyTorch's 'none' would count as true.
  if (typeof approximate === 'string') expected('approximate', 'true or false', approximate);
  return rust.unary(approximate ? geluTanhRow() : geluRow(), asTensor(x, 'x'));
});

/**
 * `x` from zero up and `alpha * x` below, as floats.
 * @example
 * tf.leakyRelu([-4, 2], 0.25).print(); // → [-1, 2]
 */
export const leakyRelu = op('leakyRelu', <T extends Tensor>(x: TensorInput<T>, alpha: number = 0.2): T =>
  prelu(asFloat(asTensor(x, 'x')), float(alpha, 'alpha')),
);

const stepRow = row('step');

/** 1 where `x` is positive and `alpha` elsewhere. Integers stay integers if `alpha` is one. */
export const step = op('step', <T extends Tensor>(x: TensorInput<T>, alpha: number = 0): T => {
  const input = asTensor(x, 'x');
  const otherwise = operand(float(alpha, 'alpha'), 'alpha', input, (alpha | 0) === alpha);
  return rust.binary(stepRow(), input, otherwise);
});
