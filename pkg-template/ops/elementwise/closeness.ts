import {float} from '../../core/arguments.js';
import {operand} from '../../core/convert.js';
import {isIntegral} from '../../core/dtype.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {inParts, type Compute} from '../layout/parts.js';
import {all} from '../reduce/reductions.js';
import {reduceTerms} from '../reduce/terms.js';
import {add, mul, sub} from './arithmetic.js';
import {cast} from './cast.js';
import {equal, lessEqual, logicalAnd, logicalOr} from './comparison.js';
import {abs, isFinite} from './math.js';

/** Integers would wrap in a difference, and float32 would round them. */
const unwrapping = (x: Tensor): Tensor => (isIntegral(x.dtype) ? cast(x, 'float64') : x);

const operands = (a: TensorInput, b: TensorInput): Tensor[] => [operand(a, 'a', b, true), operand(b, 'b', a, true)];

function closeWithin(rtol: number, atol: number): Compute {
  return (a, b) => {
    const [x, y] = [unwrapping(a), unwrapping(b)];
    const size = abs(y);
    const isNear = lessEqual(abs(sub(x, y)), add(mul(size, float(rtol, 'rtol')), float(atol, 'atol')));
    return logicalOr(logicalAnd(isNear, isFinite(size)), equal(x, y));
  };
}

/** Whether `|a - b| <= atol + rtol * |b|`, for each pair. An infinity is close only to itself, and NaN to nothing. */
export const isClose = op(
  'isClose',
  <T extends Tensor>(a: TensorInput, b: TensorInput, rtol: number = 1e-5, atol: number = 1e-8): T =>
    inParts(operands(a, b), closeWithin(rtol, atol)) as T,
);

/**
 * Whether every pair `isClose`, as a plain boolean.
 * @example
 * console.log(tf.allClose([1, 2], [1, 2.000001])); // → true
 */
export const allClose = op(
  'allClose',
  (a: TensorInput, b: TensorInput, rtol: number = 1e-5, atol: number = 1e-8): boolean =>
    !!reduceTerms(all, operands(a, b), closeWithin(rtol, atol)).dataSync()[0],
);
