// Runs a composed op on large integers a part at a time, as each of its steps would make a whole float copy of them.
// src/ops/parts.rs decides what is large, and where to cut.
import {axesOf, type Axes} from '../../core/axes.js';
import {isIntegral} from '../../core/dtype.js';
import type {Tensor} from '../../core/tensor.js';
import {checkSize} from '../../core/upload.js';
import * as rust from '../../generated/exports.js';
import {tidy} from '../../utilities/lifetimes.js';
import {broadcastShapes, concat} from './join.js';
import {slice} from './shape.js';

export type Compute = (...operands: Tensor[]) => Tensor;

const isLarge = (x: Tensor): boolean => rust.is_large(x.size);

/** Beside large floats the copies are no wider than an operand, and the op stays whole for `compile` and for gradients. */
export function needsParts(operands: Tensor[]): boolean {
  return (
    operands.some((x) => isIntegral(x.dtype) && isLarge(x)) &&
    operands.every((x) => x.size > 0 && (isIntegral(x.dtype) || !isLarge(x)))
  );
}

/**
 * Joins what `compute` makes of the parts of `operands`, which broadcast together. It leaves each of the `reduced` axes with
 * length 1, so the result has an entry there for each part. With `wholeRows`, the last axis is not cut.
 */
export function inParts(operands: Tensor[], compute: Compute, reduced: Axes = [], wholeRows = false): Tensor {
  if (!needsParts(operands)) return compute(...operands);
  const shape = broadcastShapes(...operands.map((x) => x.shape));
  const steps = rust.part_shape(shape, axesOf({shape}, reduced), wholeRows);

  const partOf = (x: Tensor, corner: number[]): Tensor => {
    const skipped = shape.length - x.rank;
    const begin = x.shape.map((length, axis) => (length > 1 ? corner[skipped + axis] : 0));
    const size = x.shape.map((length, axis) => Math.min(steps[skipped + axis], length - begin[axis]));
    return x.rank ? slice(x, begin, size) : x;
  };
  /** The result for all the parts whose corners start with `corner`. */
  const join = (corner: number[]): Tensor => {
    const axis = corner.length;
    if (axis === shape.length) return compute(...operands.map((x) => partOf(x, corner)));
    const results = [];
    for (let start = 0; start < shape[axis]; start += steps[axis]) results.push(tidy(() => join([...corner, start])));
    return results.length > 1 ? concat(results, axis) : results[0];
  };
  return tidy(() => {
    // The first part shows how large the result is.
    const sample = join(shape.map(() => 0));
    const counts = shape.map((length, axis) => length / steps[axis]);
    checkSize(
      sample.shape.map((length, axis) => Math.round(length * counts[axis])),
      sample.dtype,
    );
    return join([]);
  });
}
