// For ops that are composed of others, and so must work out their axes before Rust sees them.
import {oneAxis} from '../../core/arguments.js';
import {refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import {transpose} from './shape.js';

/** The axis of `x` that a user means; a negative one counts from the end. */
export function resolveAxis(x: Tensor, axis: unknown): number {
  const given = oneAxis(axis);
  if (given < -x.rank || given >= x.rank) refuse(`axis ${given} is out of range for shape [${x.shape}]`);
  return given < 0 ? given + x.rank : given;
}

/** `x` with `axis` and the last axis swapped. Doing so again undoes it. */
export function swapWithLast(x: Tensor, axis: number): Tensor {
  const last = x.rank - 1;
  return transpose(
    x,
    x.shape.map((_, at) => (at === axis ? last : at === last ? axis : at)),
  );
}
