import {axesOf, type Axes} from '../../core/axes.js';
import {asTensor, floatsAmong} from '../../core/convert.js';
import {expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {sizeOf} from '../../core/shape.js';
import type {Tensor, Tensor2D, TensorInput} from '../../core/tensor.js';
import {fill} from '../create/values.js';
import {add, mul, sub} from '../elementwise/arithmetic.js';
import {cast} from '../elementwise/cast.js';
import {equal} from '../elementwise/comparison.js';
import {ceil, floor, isNaN} from '../elementwise/math.js';
import {where} from '../elementwise/select.js';
import {gather} from '../indexing/gather.js';
import {sort} from '../indexing/sort.js';
import {resolveAxis} from '../layout/axes.js';
import {reshape, transpose} from '../layout/shape.js';
import {realTensor} from './arguments.js';

/**
 * The value below which the fraction `q` of the elements lies, interpolated linearly, as floats. With a NaN among them, or
 * with none, it is NaN. If `q` is a list, its axis comes first in the result.
 * @example
 * tf.quantile([1, 2, 3, 4, 5], [0.25, 0.9]).print();
 */
export const quantile = op(
  'quantile',
  <T extends Tensor>(x: TensorInput, q: TensorInput, axis?: Axes, keepDims: boolean = false): T => {
    const input = realTensor(x, 'x');
    const fractions = cast(asTensor(q, 'q', 'float64'), 'float64');
    for (const each of fractions.dataSync()) if (!(each >= 0 && each <= 1)) expected('q', 'from 0 to 1', each);
    const axes = Array.from(axesOf(input, axis), (each) => resolveAxis(input, each));
    if (new Set(axes).size < axes.length) refuse(`axis [${axes}] names an axis twice`);
    const others = [...input.shape.keys()].filter((at) => !axes.includes(at));
    const kept = input.shape.flatMap((length, at) => (others.includes(at) ? length : keepDims ? 1 : []));
    const [shape, dtype] = [[...fractions.shape, ...kept], floatsAmong(input)];
    if (input.size === 0) return fill(shape, NaN, dtype) as T;

    const rows: Tensor2D = sort(reshape(transpose(input, [...others, ...axes]), [sizeOf(kept), -1]));
    const last = rows.shape[1] - 1;
    const at = (places: TensorInput) => cast(gather(rows, places, 1), 'float64');
    const places = mul(reshape(fractions, [-1]), last);
    const [low, high] = [floor, ceil].map((round) => at(cast(round(places), 'int32')));
    const weight = sub(places, floor(places));
    // Unlike `low + weight * (high - low)`, this gives an infinite neighbour its due.
    const between = where(equal(low, high), low, add(mul(low, sub(1, weight)), mul(high, weight)));
    return reshape(cast(transpose(where(isNaN(at([last])), NaN, between)), dtype), shape) as T;
  },
);

/**
 * The middle element along the axes, or the mean of the middle two: the `quantile` at 0.5.
 * @example
 * tf.median([1, 9, 2, 4]).print(); // → 3
 */
export const median = op('median', <T extends Tensor>(x: TensorInput, axis?: Axes, keepDims: boolean = false): T =>
  quantile(x, 0.5, axis, keepDims),
);
