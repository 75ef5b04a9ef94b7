import {asTensor} from './convert.js';
import {refuse} from './errors.js';
import {op} from './op.js';
import type {Tensor, TensorInput} from './tensor.js';

/** `general` as an op that takes only a tensor of `rank`. */
/* @__NO_SIDE_EFFECTS__ */
export function forRank<A extends unknown[]>(
  name: string,
  rank: number,
  general: (x: TensorInput, ...rest: A) => Tensor,
) {
  return op(`${name}${rank}d`, (x: TensorInput, ...rest: A): Tensor => {
    const input = asTensor(x, 'x');
    if (input.rank !== rank) refuse(`x must have rank ${rank}, got shape [${input.shape}]`);
    // Not `input`, as `general` may read plain values in another dtype.
    return general(x, ...rest);
  });
}
