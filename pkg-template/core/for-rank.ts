import {asTensor} from './convert.js';
import {refuse} from './errors.js';
import {op} from './op.js';
import type {Tensor, Tensor1D, Tensor2D, Tensor3D, Tensor4D, TensorInput} from './tensor.js';

type OfRank = {1: Tensor1D; 2: Tensor2D; 3: Tensor3D; 4: Tensor4D};

/** `general` as an op that takes only a tensor of `rank`. */
/* @__NO_SIDE_EFFECTS__ */
export function forRank<N extends keyof OfRank, A extends unknown[]>(
  name: string,
  rank: N,
  general: (x: TensorInput, ...rest: A) => Tensor,
) {
  return op(`${name}${rank}d`, (x: TensorInput, ...rest: A): OfRank[N] => {
    const input = asTensor(x, 'x');
    if (input.rank !== rank) refuse(`x must have rank ${rank}, got shape [${input.shape}]`);
    // Not `input`, as `general` may read plain values in another dtype.
    return general(x, ...rest) as OfRank[N];
  });
}
