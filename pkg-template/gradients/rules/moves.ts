// The gradient of any op that only moves elements: run it on their positions, and add up what arrives at each.
import {sizeOf} from '../../core/shape.js';
import type {Tensor} from '../../core/tensor.js';
import {fill, range, scalar} from '../../ops/create/values.js';
import {add, maximum} from '../../ops/elementwise/arithmetic.js';
import {cast} from '../../ops/elementwise/cast.js';
import {gather} from '../../ops/indexing/gather.js';
import {unsortedSegmentSum} from '../../ops/indexing/groups.js';
import {pad} from '../../ops/layout/pad.js';
import {reshape} from '../../ops/layout/shape.js';
import type {Call, Uses} from '../rule.js';

export const positionsIn = (shape: readonly number[]): Tensor => reshape(range(0, sizeOf(shape), 1, 'int32'), shape);

/** Stands for the elements of another input, which get nothing. */
export const elsewhere = (shape: readonly number[] = []): Tensor => fill(shape, -1, 'int32');

/**
 * Passes the gradient to `x`, of which `move` makes the result. An op that moves whole slices need only be given the positions on
 * the `leading` axes.
 */
export function passMoved<U extends Uses>(
  call: Call<unknown, Tensor>,
  x: Tensor,
  uses: [...U],
  move: (positions: Tensor, ...saved: U) => Tensor,
  leading = x.rank,
): void {
  call.pass<U>(x, uses, (dy, ...saved) => {
    const positions = positionsIn(x.shape.slice(0, leading));
    return reshape(unsortedSegmentSum(dy, move(positions, ...saved), positions.size), x.shape);
  });
}

/** The rows of `x` at `ids`, and zeros for a negative one. */
export function rowsOrZeros(x: Tensor, ids: Tensor): Tensor {
  const padded = pad(
    x,
    x.shape.map((_, axis) => [axis ? 0 : 1, 0]),
  );
  return gather(padded, add(cast(maximum(ids, elsewhere()), 'int32'), scalar(1, 'int32')));
}

/** For an op whose other results are indices. */
export const ofResult = (call: Call<Tensor[]>, at: number): Call<Tensor[], Tensor> =>
  call.first([], (dys) => dys.at(at)!);
