import {refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {range} from '../../ops/create/values.js';
import {add, div, mod, mul, sub} from '../../ops/elementwise/arithmetic.js';
import {cast} from '../../ops/elementwise/cast.js';
import {greaterEqual, less, lessEqual, logicalAnd} from '../../ops/elementwise/comparison.js';
import {abs, clipByValue, floor, isFinite, sign} from '../../ops/elementwise/math.js';
import {where} from '../../ops/elementwise/select.js';
import {expandDims, reshape, unstack} from '../../ops/layout/shape.js';
import {stepwise, type Rules} from '../rule.js';
import {ofResult, passMoved, rowsOrZeros} from './moves.js';
import {masked} from './rows.js';

const counting = (count: number): Tensor => range(0, count, 1, 'float64');

const isWithin = (place: Tensor, length: number): Tensor =>
  logicalAnd(greaterEqual(place, 0), lessEqual(place, length - 1));

/** The colours of `images` at places that broadcast to `[count, height, width]`, less `fill`, which is all that lies outside. */
function sample(
  images: Tensor,
  sources: Tensor,
  rows: Tensor,
  columns: Tensor,
  nearest: boolean,
  fill: Tensor | number,
): Tensor {
  const [count, height, width, channels] = images.shape;
  const pixels = reshape(sub(cast(images, 'float64'), fill), [count * height * width, channels]);
  const pixelAt = (row: Tensor, column: Tensor) => {
    const index = add(mul(add(mul(reshape(sources, [sources.size, 1, 1]), height), row), width), column);
    return rowsOrZeros(pixels, where(logicalAnd(isWithin(row, height), isWithin(column, width)), index, -1));
  };
  if (nearest) return pixelAt(floor(add(rows, 0.5)), floor(add(columns, 0.5)));
  const between = (place: Tensor, valueAt: (whole: Tensor) => Tensor) => {
    const low = floor(place);
    const weight = expandDims(masked(sub(place, low), isFinite(place)), -1);
    return add(mul(valueAt(low), sub(1, weight)), mul(valueAt(add(low, 1)), weight));
  };
  return between(rows, (row) => between(columns, (column) => pixelAt(row, column)));
}

/** Where each box samples an axis of `length` pixels, as in `crop_and_resize` of src/ops/image/resize.rs. */
function boxPlaces(from: Tensor, to: Tensor, length: number, count: number): Tensor {
  const [last, steps, index] = [length - 1, count - 1, counting(count)];
  if (steps === 0) return mul(mul(add(from, to), 0.5), last);
  return where(
    less(index, steps),
    add(mul(from, last), div(mul(mul(index, sub(to, from)), last), steps)),
    mul(to, last),
  );
}

/** Moves places onto an axis of `length` pixels, as `Border` of src/kernels/image/warp.rs does. */
function bordered(place: Tensor, length: number, border: string): Tensor {
  if (border === 'constant') return place;
  let moved = place;
  if (border === 'reflect') {
    const phase = mod(place, 2 * length);
    moved = where(less(phase, length), phase, sub(2 * length - 1, phase));
  } else if (border === 'wrap' && length > 1) {
    const turns = sub(mul(sign(place), floor(div(abs(place), length - 1))), less(place, 0));
    moved = sub(place, mul(turns, length));
  }
  const staysPut = where(isFinite(place), isWithin(place, length), true);
  return where(staysPut, place, clipByValue(moved, 0, Math.max(0, length - 1)));
}

export const IMAGE: Rules = {
  resize_images(call, images, height, width, nearest, ...grid) {
    // The kernel for the gradient has only float32, which is also all that bilinear resizing gives.
    if (call.result.dtype === 'float32')
      call.pass(images, [], (dy) => rust.resize_gradient(dy, images.shape, nearest, ...grid));
    else passMoved(call, images, [], (positions) => rust.resize_images(positions, height, width, nearest, ...grid));
  },
  resize_gradient: (call, y, _shape, ...grid) =>
    call.pass(y, [], (dx) => rust.resize_images(dx, y.shape.at(-3)!, y.shape.at(-2)!, ...grid)),

  crop_and_resize: (call, images, boxes, sources, height, width, nearest) =>
    call.sameAs([images, boxes, sources], (images, boxes, sources) => {
      const corners = cast(cast(boxes, 'float32'), 'float64');
      const [top, left, bottom, right] = unstack(expandDims(corners, 1), 2);
      const [, rowCount, columnCount] = images.shape;
      const rows = expandDims(boxPlaces(top, bottom, rowCount, height), 2);
      const columns = expandDims(boxPlaces(left, right, columnCount, width), 1);
      const isInside = logicalAnd(isWithin(rows, rowCount), isWithin(columns, columnCount));
      const colours = sample(images, cast(sources, 'float64'), rows, columns, nearest, 0);
      return cast(masked(colours, expandDims(isInside, -1)), 'float32');
    }),
  warp_images: (call, images, transforms, height, width, nearest, border, fill, originX, originY) =>
    call.sameAs([images, transforms, fill], (images, transforms, fill) => {
      const m = unstack(reshape(cast(transforms, 'float64'), [transforms.shape[0], 1, 1, 8]), 3);
      const [across, down] = [sub(counting(width), originX), expandDims(sub(counting(height), originY), 1)];
      const affine = (at: number, shift: Tensor | number) => add(add(mul(m[at], across), mul(m[at + 1], down)), shift);
      const depth = affine(6, 1);
      const columns = bordered(div(affine(0, m[2]), depth), images.shape[2]!, border);
      const rows = bordered(div(affine(3, m[5]), depth), images.shape[1]!, border);
      return cast(sample(images, counting(images.shape[0]), rows, columns, nearest, fill), call.result.dtype);
    }),

  suppress(call, boxes, scores, _most, _overlap, _score, sigma) {
    // Soft suppression lowers the scores by amounts that the op does not keep.
    if (sigma > 0)
      return ofResult(call, 1).pass(scores, [], () =>
        refuse('image.nonMaxSuppressionWithScore has no gradient for scores that softNmsSigma has lowered'),
      );
    call.ignore(boxes);
    passMoved(ofResult(call, 1), scores, [call.result[0]], (_, indices) => indices);
  },
  otsu_threshold: stepwise,
};
