import {asTensor} from '../../core/convert.js';
import {describe, expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Rank} from '../../core/rank.js';
import {Tensor, type TensorInput} from '../../core/tensor.js';

/** Gives the tensor that it made of `x`, if it had to make one. */
const check = op('ensureShape', (x: TensorInput, shape: readonly (number | null)[]): Tensor | undefined => {
  const input = asTensor(x, 'x');
  if (!Array.isArray(shape)) expected('shape', 'a list of sizes and nulls', shape);
  const fits = (length: number, axis: number) => shape[axis] === null || shape[axis] === length;
  if (shape.length !== input.rank || !input.shape.every(fits)) {
    refuse(`x has shape [${input.shape}], which does not match shape ${describe(shape)}`);
  }
  return x instanceof Tensor ? undefined : input;
});

/** Returns `x` itself if it has `shape`, in which `null` matches any size, and throws otherwise. */
export function ensureShape<R extends Rank>(x: TensorInput, shape: readonly (number | null)[]): Tensor<R> {
  return (check(x, shape) ?? x) as Tensor<R>;
}
