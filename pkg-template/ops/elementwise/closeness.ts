import {float} from '../../core/arguments.js';
import {operand} from '../../core/convert.js';
import {op} from '../../core/op.js';
import type {Scalar, Tensor, TensorInput} from '../../core/tensor.js';
import {all} from '../reduce/reductions.js';
import {add, mul, sub} from './arithmetic.js';
import {cast} from './cast.js';
import {equal, lessEqual, logicalAnd, logicalOr} from './comparison.js';
import {abs, isFinite} from './math.js';

/** Integers would wrap in a difference, and float32 would round them. */
const unwrapping = (x: Tensor): Tensor => (/int|bool/.test(x.dtype) ? cast(x, 'float64') : x);

/** Whether `|a - b| <= atol + rtol * |b|`, for each pair. An infinity is close only to itself, and NaN to nothing. */
export const isClose = op(
  'isClose',
  <T extends Tensor>(a: TensorInput, b: TensorInput, rtol: number = 1e-5, atol: number = 1e-8): T => {
    const [x, y] = [operand(a, 'a', b, true), operand(b, 'b', a, true)].map(unwrapping);
    const size = abs(y);
    const isNear = lessEqual(abs(sub(x, y)), add(mul(size, float(rtol, 'rtol')), float(atol, 'atol')));
    return logicalOr(logicalAnd(isNear, isFinite(size)), equal(x, y));
  },
);

/**
 * Whether every pair `isClose`, as a bool scalar.
 * @example
 * tf.allClose([1, 2], [1, 2.000001]).print();
 */
export const allClose = op(
  'allClose',
  (a: TensorInput, b: TensorInput, rtol: number = 1e-5, atol: number = 1e-8): Scalar => all(isClose(a, b, rtol, atol)),
);
