// The slope of sampled values, by finite differences.
import {axesOf, type Axes} from '../../core/axes.js';
import {isComplex, isIntegral} from '../../core/dtype.js';
import {expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {add, div, mul, sub} from '../elementwise/arithmetic.js';
import {cast} from '../elementwise/cast.js';
import {equal, logicalAnd} from '../elementwise/comparison.js';
import {partwise} from '../elementwise/complex-math.js';
import {isNaN} from '../elementwise/math.js';
import {where} from '../elementwise/select.js';
import {resolveAxis} from '../layout/axes.js';
import {concat} from '../layout/join.js';
import {reshape} from '../layout/shape.js';
import {sliceAlong} from '../layout/spans.js';
import {doubles, numericTensor} from '../reduce/arguments.js';
import {max, min} from '../reduce/reductions.js';

function slopesAlong(x: Tensor, axis: number, spacing: Tensor): Tensor {
  if (isComplex(x.dtype)) return partwise(x, (part) => slopesAlong(part, axis, spacing));
  const length = x.shape[axis];
  if (length < 2) refuse(`axis ${axis} of shape [${x.shape}] must have a length of 2 or more`);
  const part = (of: Tensor, start: number, count: number) => sliceAlong(of, axis, start, count);
  /** `count` differences between samples that are `reach` apart. */
  const rises = (of: Tensor, start: number, count: number, reach: number) =>
    sub(part(of, start + reach, count), part(of, start, count));

  if (spacing.rank === 0) {
    const step = cast(spacing, x.dtype);
    const [first, last] = [0, length - 2].map((start) => div(rises(x, start, 1, 1), step));
    return concat([first, div(rises(x, 0, length - 2, 2), mul(step, 2)), last], axis);
  }
  if (spacing.rank !== 1 || spacing.size !== length) {
    refuse(`spacing must be one number or ${length} coordinates for axis ${axis}, got shape [${spacing.shape}]`);
  }
  const coordinates = reshape(
    spacing,
    x.shape.map((_, at) => (at === axis ? length : 1)),
  );
  const steps = cast(rises(coordinates, 0, length - 1, 1), x.dtype);
  const slopes = div(rises(x, 0, length - 1, 1), steps);
  const [before, after] = [0, 1].map((start) => part(steps, start, length - 2));
  // The slope of the parabola through three samples. With even steps the middle one has no say, not even as a NaN.
  const weighted = add(mul(after, part(slopes, 0, length - 2)), mul(before, part(slopes, 1, length - 2)));
  const isEven = equal(min(steps), max(steps));
  const inner = where(logicalAnd(isEven, isNaN(weighted)), rises(x, 0, length - 2, 2), weighted);
  return concat([part(slopes, 0, 1), div(inner, add(before, after)), part(slopes, length - 2, 1)], axis);
}

/**
 * The slope of `x` along each of the axes: central differences, and one-sided ones at the ends. One axis gives a tensor and
 * several a list. `spacing` is the distance between samples or their coordinates, and for several axes may be a list of those.
 * Integers give float64.
 * @example
 * tf.gradient([1, 4, 9, 16], 2).print(); // → [1.5, 2, 3, 3.5]
 * tf.gradient([[1, 2], [5, 9]], 1, 1).print(); // → [[1, 1], [4, 4]]
 */
export const gradient = op(
  'gradient',
  <T extends Tensor | Tensor[] = Tensor>(
    x: TensorInput,
    spacing: TensorInput | readonly TensorInput[] = 1,
    axis?: Axes,
  ): T => {
    const given = numericTensor(x, 'x');
    const input = isIntegral(given.dtype) ? cast(given, 'float64') : given;
    const axes = Array.from(axesOf(input, axis), (each) => resolveAxis(input, each));
    if (new Set(axes).size < axes.length) expected('axis', 'free of repeats', axis);
    const isForEach = Array.isArray(spacing) && (axes.length !== 1 || spacing.length === 1);
    if (isForEach && spacing.length !== axes.length)
      refuse(`spacing has ${spacing.length} entries for ${axes.length} axes`);
    const slopes = axes.map((each, at) =>
      slopesAlong(input, each, doubles(isForEach ? spacing[at] : spacing, 'spacing')),
    );
    return (slopes.length === 1 ? slopes[0] : slopes) as T;
  },
);
