import {count, intArray} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {sub} from '../elementwise/arithmetic.js';
import {notEqual} from '../elementwise/comparison.js';
import {resolveAxis} from './axes.js';
import {concat} from './join.js';
import {reshape, slice, split} from './shape.js';

type OneOrMore = number | readonly number[];

const listOf = (value: OneOrMore, name: string) => intArray(typeof value === 'number' ? [value] : value, name);

/**
 * Moves the elements `shift` places along `axis`; those that leave one end come back at the other. Both may be lists. Without
 * an axis, the elements move as if `x` were flat.
 * @example
 * tf.roll([1, 2, 3, 4], 1).print();
 */
export const roll = op('roll', <T extends Tensor>(x: TensorInput<T>, shift: OneOrMore, axis?: OneOrMore | null): T => {
  const input = asTensor(x, 'x');
  const [shifts, axes] = [listOf(shift, 'shift'), listOf(axis ?? 0, 'axis')];
  if (shifts.length !== axes.length && shifts.length !== 1 && axes.length !== 1) {
    refuse(`shift has ${shifts.length} entries, but axis has ${axes.length}`);
  }
  let result = axis == null ? reshape(input, [input.size]) : input;
  const totals = result.shape.map(() => 0);
  for (let i = 0; i < (shifts.length === 1 ? axes : shifts).length; i++) {
    totals[resolveAxis(result, axes[i] ?? axes[0])] += shifts[i] ?? shifts[0];
  }
  totals.forEach((total, along) => {
    const length = result.shape[along];
    const moved = ((total % length) + length) % length;
    if (moved) result = concat(split(result, [length - moved, moved], along).reverse(), along);
  });
  return reshape(result, input.shape) as T;
});

/**
 * Each element minus the one before it along `axis`, `n` times over. For bools it is whether they differ.
 * @example
 * tf.diff([1, 4, 9, 16]).print();
 */
export const diff = op('diff', <T extends Tensor>(x: TensorInput<T>, n: number = 1, axis: number = -1): T => {
  const input = asTensor(x, 'x');
  const along = resolveAxis(input, axis);
  const length = input.shape[along];
  const part = (from: Tensor, start: number, size: number) =>
    slice(
      from,
      from.shape.map((_, at) => (at === along ? start : 0)),
      from.shape.map((whole, at) => (at === along ? size : whole)),
    );
  if (count(n, 'n') >= length || input.size === 0) return part(input, 0, Math.max(0, length - n)) as T;
  let result = input;
  for (let size = length - 1; size >= length - n; size--) {
    const spent = [part(result, 1, size), part(result, 0, size), result];
    result = (input.dtype === 'bool' ? notEqual : sub)(spent[0], spent[1]);
    // Freeing each round at once keeps the memory from growing with `n`.
    for (const tensor of spent) if (tensor !== input) tensor.dispose();
  }
  return result as T;
});
