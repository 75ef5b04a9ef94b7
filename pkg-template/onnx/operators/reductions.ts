import {STORAGE, isInteger, type DataType} from '../../core/dtype.js';
import type {Tensor} from '../../core/tensor.js';
import * as tf from '../tf.js';
import {converted, onAxis, reduced, reshaped} from '../values/layout.js';
import {numberIn} from '../values/reading.js';
import {Small, smallScalar, type Element} from '../values/small.js';
import {axesOf, axisOf, shapeOf, upTo, type Value} from '../values/value.js';
import {add, maximum, minimum, multiply} from './arithmetic.js';
import {INTS, operator, optional, simple, type Operator} from './operator.js';
import {listFrom} from './shapes.js';

type Reduce = (x: Tensor, axes: number[], keepsAxes: boolean) => Tensor;

/** The result keeps the input's dtype. `combine` serves to reduce a small list of integers, such as a shape. */
function reduction(run: Reduce, combine?: (a: Value, b: Value) => Value): Operator {
  return operator('data axes?', {axes: optional(INTS), keepdims: 1, noop_with_empty_axes: 0}, (p) => (x, given) => {
    const [rank, keepsAxes, listed] = [x.shape.length, !!p.keepdims, listFrom(given, p.axes, 'axes')];
    const axes = listed?.length ? axesOf(listed, rank) : p.noop_with_empty_axes ? [] : upTo(rank);
    const shape = x.shape.flatMap((length, axis) => (!axes.includes(axis) ? length : keepsAxes ? 1 : []));
    if (combine && x instanceof Small && x.size > 0 && isInteger(x.dtype) && shape.every((length) => length === 1)) {
      const items: Value[] = x.values.map((value) => smallScalar(value, x.dtype));
      return reshaped(
        items.reduce((a, b) => combine(a, b)),
        shape,
      );
    }
    return reduced(x, axes, keepsAxes, (tensor, along) => converted(run(tensor, along, keepsAxes), x.dtype));
  });
}

/** The greatest value of a dtype, or with a `sign` of -1 the least. */
function boundOf(dtype: DataType, sign: number): Element {
  if (!isInteger(dtype)) return dtype === 'bool' ? +(sign > 0) : sign * Infinity;
  const count = 2n ** BigInt(8 * STORAGE[dtype].BYTES_PER_ELEMENT);
  const least = dtype.startsWith('u') ? 0n : -count / 2n;
  return sign > 0 ? least + count - 1n : least;
}

/** Of no elements it is the bound at the other end. */
const extreme =
  (run: Reduce, sign: number): Reduce =>
  (x, axes, keepsAxes) =>
    x.size > 0 ? run(x, axes, keepsAxes) : tf.fill(tf.sum(x, axes, keepsAxes).shape, boundOf(x.dtype, -sign), x.dtype);

const asFloat = (x: Tensor): Tensor => (isInteger(x.dtype) ? tf.cast(x, 'float64') : x);
const sumOfSquares: Reduce = (x, ...where) => tf.sum(tf.square(x), ...where);

function cumulative(run: (x: Tensor, axis: number, exclusive: boolean, reverse: boolean) => Tensor): Operator {
  return operator('x axis', {exclusive: 0, reverse: 0}, (p) => (x, axis) => {
    const scan = (tensor: Tensor, along: number) => converted(run(tensor, along, !!p.exclusive, !!p.reverse), x.dtype);
    return onAxis(x, axisOf(numberIn(axis, 'axis'), x.shape.length), scan);
  });
}

/** Reduces each channel of each image. */
export const globally = (x: Value, run: Reduce): Value =>
  reduced(x, upTo(shapeOf(x, 'X', 3, Infinity).length, 2), true, (tensor, axes) => run(tensor, axes, true));

export const REDUCTIONS = {
  ReduceSum: reduction(tf.sum, add),
  ReduceProd: reduction(tf.prod, multiply),
  ReduceMean: reduction(tf.mean),
  ReduceMax: reduction(extreme(tf.max, 1), maximum),
  ReduceMin: reduction(extreme(tf.min, -1), minimum),
  ReduceSumSquare: reduction(sumOfSquares),
  ReduceL1: reduction((x, ...where) => tf.sum(tf.abs(x), ...where)),
  ReduceL2: reduction((x, ...where) => tf.sqrt(sumOfSquares(asFloat(x), ...where))),
  ReduceLogSum: reduction((x, ...where) => tf.log(tf.sum(asFloat(x), ...where))),
  ReduceLogSumExp: reduction(tf.logSumExp),
  CumSum: cumulative(tf.cumsum),
  CumProd: cumulative(tf.cumprod),
  GlobalAveragePool: simple('X', (x) => globally(x, tf.mean)),
  GlobalMaxPool: simple('X', (x) => globally(x, tf.max)),
  GlobalLpPool: operator('X', {p: 2}, ({p}) => (x) => {
    return globally(x, (tensor, ...where) => tf.pow(tf.sum(tf.pow(tf.abs(tensor), p), ...where), 1 / p));
  }),
};
