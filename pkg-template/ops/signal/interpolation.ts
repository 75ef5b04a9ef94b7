import {float} from '../../core/arguments.js';
import {refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {tidy} from '../../utilities/lifetimes.js';
import {scalar} from '../create/values.js';
import {add, div, maximum, minimum, mul, sub} from '../elementwise/arithmetic.js';
import {equal, greater, less, lessEqual, logicalAnd, logicalOr} from '../elementwise/comparison.js';
import {isNaN} from '../elementwise/math.js';
import {where} from '../elementwise/select.js';
import {gather} from '../indexing/gather.js';
import {searchSorted} from '../indexing/search.js';
import {doubles} from '../reduce/arguments.js';

type Point = readonly [x: Tensor, y: Tensor];

/** The line between two points at `x`, which lies between them. Where the points coincide, it is the first's value. */
function lineAt(x: Tensor, [x0, y0]: Point, [x1, y1]: Point): Tensor {
  // Each step frees its own intermediates, which are as large as `x`.
  const slope = tidy(() => div(sub(y1, y0), where(equal(x0, x1), 1, sub(x1, x0))));
  const through = (knot: Tensor, value: Tensor) => tidy(() => add(mul(slope, sub(x, knot)), value));
  const fromStart = through(x0, y0);
  // Beside an infinity or a NaN that sum can be NaN, although the value is known.
  const isFirst = logicalOr(equal(x, x0), logicalAnd(equal(y0, y1), lessEqual(x, x1)));
  const known = tidy(() => where(isFirst, y0, through(x1, y1)));
  return where(isNaN(fromStart), known, fromStart);
}

/**
 * The float64 values at `x` of the straight lines that join the points `(xp, fp)`. `xp` must not fall, which is not checked.
 * Outside it the result is `left` or `right`, by default the nearer end of `fp`.
 * @example
 * tf.interp([-1, 0.5, 2], [0, 1, 3], [0, 10, 0]).print(); // → [0, 5, 5]
 */
export const interp = op(
  'interp',
  <T extends Tensor>(x: TensorInput<T>, xp: TensorInput, fp: TensorInput, left?: number, right?: number): T => {
    const [places, knots, values] = [doubles(x, 'x'), doubles(xp, 'xp'), doubles(fp, 'fp')];
    if (knots.rank !== 1 || values.rank !== 1 || knots.size !== values.size || knots.size === 0) {
      refuse(`xp and fp must be vectors of one length above 0, got shapes [${knots.shape}] and [${values.shape}]`);
    }
    const [first, one, last] = [0, 1, knots.size - 1].map((index) => scalar(index, 'int32'));
    const pointAt = (index: Tensor): Point => [gather(knots, index), gather(values, index)];
    const [lowest, highest] = [gather(knots, first), gather(knots, last)];
    const [isBefore, isAfter] = [less(places, lowest), greater(places, highest)];
    const next = searchSorted(knots, places, 'right');
    const inside = where(isBefore, lowest, where(isAfter, highest, places));
    let result = lineAt(inside, pointAt(maximum(sub(next, one), first)), pointAt(minimum(next, last)));
    if (left != null) result = where(isBefore, float(left, 'left'), result);
    if (right != null) result = where(isAfter, float(right, 'right'), result);
    return result as T;
  },
);
