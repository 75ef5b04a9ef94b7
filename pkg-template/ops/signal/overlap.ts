import {sizeOf} from '../../core/shape.js';
import type {Tensor} from '../../core/tensor.js';
import {range, zeros} from '../create/values.js';
import {add} from '../elementwise/arithmetic.js';
import {unsortedSegmentSum} from '../indexing/groups.js';
import {reshape} from '../layout/shape.js';
import {withRowLength} from './rows.js';

const counting = (count: number, step = 1) => range(0, count * step, step, 'int32');

/** Adds up frames that start `step` apart. They are cut into blocks of `step`, which then line up. */
export function overlapAndAdd(frames: Tensor, step: number): Tensor {
  const [batch, [count, length]] = [frames.shape.slice(0, -2), frames.shape.slice(-2)];
  const shape = [...batch, Math.max(0, length + (count - 1) * step)];
  if (frames.size === 0) return zeros(shape, frames.dtype);
  const [signals, width] = [sizeOf(batch), count === 1 ? length : step];
  const blocksPerFrame = Math.ceil(length / width);
  const blocks = count - 1 + blocksPerFrame;
  const firsts = add(reshape(counting(signals, blocks), [-1, 1]), counting(count));
  const targets = add(reshape(firsts, [-1, 1]), counting(blocksPerFrame));
  const pieces = reshape(withRowLength(frames, blocksPerFrame * width), [...targets.shape, width]);
  const sums = reshape(unsortedSegmentSum(pieces, targets, signals * blocks), [...batch, -1]);
  return withRowLength(sums, shape[batch.length]);
}
