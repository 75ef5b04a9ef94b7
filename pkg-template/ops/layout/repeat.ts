import {count, intOrInts} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {isInteger} from '../../core/dtype.js';
import {refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import {sizeOf} from '../../core/shape.js';
import {Tensor, type TensorInput} from '../../core/tensor.js';
import {allocate} from '../../core/upload.js';
import {cast} from '../elementwise/cast.js';
import {gather} from '../indexing/gather.js';
import {resolveAxis} from './axes.js';
import {broadcastTo, reshape} from './shape.js';

function countsOf(repeats: unknown): readonly number[] {
  if (!(repeats instanceof Tensor)) return intOrInts(repeats, 'repeats');
  if (!isInteger(repeats.dtype) || repeats.rank > 1) {
    refuse(`repeats must be one integer or a vector of them, got ${repeats.dtype} [${repeats.shape}]`);
  }
  return intOrInts(cast(asTensor(repeats, 'repeats'), 'float64').dataSync(), 'repeats');
}

/** Each index as often as `counts` says. */
function repeatedIndices(counts: readonly number[]): Tensor {
  const total = counts.reduce((sum, each) => sum + count(each, 'repeats'), 0);
  const indices = allocate([count(total, 'the sum of repeats')], 'int32');
  const slots = indices.view();
  let at = 0;
  for (let index = 0; index < counts.length; index++) {
    for (let left = counts[index]; left > 0; left--) slots[at++] = index;
  }
  return indices;
}

/**
 * Repeats each element in place along `axis`, or without one as if `x` were flat. `repeats` is one count for all, or one for each.
 * @example
 * tf.repeat([1, 2], 2).print(); // → [1, 1, 2, 2]
 * tf.repeat([[1, 2], [3, 4]], [0, 2], 0).print(); // → [[3, 4], [3, 4]]
 */
export const repeat = op(
  'repeat',
  (x: TensorInput, repeats: number | readonly number[] | Tensor, axis?: number | null): Tensor => {
    const given = asTensor(x, 'x');
    const input = axis == null || given.rank === 0 ? reshape(given, [given.size]) : given;
    const along = resolveAxis(input, axis ?? 0);
    const [counts, length] = [countsOf(repeats), input.shape[along]];
    if (counts.length !== 1) {
      if (counts.length !== length) refuse(`repeats has ${counts.length} counts for an axis of length ${length}`);
      return gather(input, repeatedIndices(counts), along);
    }
    const times = count(counts[0], 'repeats');
    const shape = input.shape.map((old, at) => (at === along ? count(old * times, 'the repeated length') : old));
    const [outer, inner] = [sizeOf(input.shape.slice(0, along + 1)), sizeOf(input.shape.slice(along + 1))];
    return reshape(broadcastTo(reshape(input, [outer, 1, inner]), [outer, times, inner]), shape);
  },
);
