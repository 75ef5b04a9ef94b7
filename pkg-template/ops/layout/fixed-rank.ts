// tfjs's variants of ops for one rank.
import {forRank} from '../../core/for-rank.js';
import {op} from '../../core/op.js';
import type {Tensor1D, Tensor2D, Tensor3D, Tensor4D, TensorInput} from '../../core/tensor.js';
import {batchNorm} from '../elementwise/batch-norm.js';
import {concat} from './join.js';
import {pad} from './pad.js';
import {reverse, slice} from './shape.js';

/** `slice` for rank 1. */
export const slice1d = forRank('slice', 1, slice);
/** `slice` for rank 2. */
export const slice2d = forRank('slice', 2, slice);
/** `slice` for rank 3. */
export const slice3d = forRank('slice', 3, slice);
/** `slice` for rank 4. */
export const slice4d = forRank('slice', 4, slice);
/** `reverse` for rank 1. */
export const reverse1d = forRank('reverse', 1, reverse);
/** `reverse` for rank 2. */
export const reverse2d = forRank('reverse', 2, reverse);
/** `reverse` for rank 3. */
export const reverse3d = forRank('reverse', 3, reverse);
/** `reverse` for rank 4. */
export const reverse4d = forRank('reverse', 4, reverse);
/** `pad` for rank 1, with a single pair of paddings. */
export const pad1d = forRank('pad', 1, (x, paddings: readonly [number, number], constantValue?: number) =>
  pad(x, [paddings], constantValue),
);
/** `pad` for rank 2. */
export const pad2d = forRank('pad', 2, pad);
/** `pad` for rank 3. */
export const pad3d = forRank('pad', 3, pad);
/** `pad` for rank 4. */
export const pad4d = forRank('pad', 4, pad);
/** `concat` along axis 0. */
export const concat1d = op('concat1d', (tensors: readonly TensorInput<Tensor1D>[]): Tensor1D => concat(tensors));
/** Another name for `concat`. */
export const concat2d = op('concat2d', concat<Tensor2D>);
/** Another name for `concat`. */
export const concat3d = op('concat3d', concat<Tensor3D>);
/** Another name for `concat`. */
export const concat4d = op('concat4d', concat<Tensor4D>);

/** `batchNorm` for rank 2. */
export const batchNorm2d = forRank('batchNorm', 2, batchNorm);
/** `batchNorm` for rank 3. */
export const batchNorm3d = forRank('batchNorm', 3, batchNorm);
/** `batchNorm` for rank 4. */
export const batchNorm4d = forRank('batchNorm', 4, batchNorm);
