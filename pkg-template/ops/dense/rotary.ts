// Composed, so that `compile` works out the angles once for all of a model's layers, and fuses the rest.
import {float, optionsOf} from '../../core/arguments.js';
import {asTensor, floatDtype} from '../../core/convert.js';
import {expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {range} from '../create/values.js';
import {add, mul, sub} from '../elementwise/arithmetic.js';
import {cast} from '../elementwise/cast.js';
import {cos, pow, sin} from '../elementwise/math.js';
import {intTensor} from '../layout/arguments.js';
import {concat, stack} from '../layout/join.js';
import {expandDims, reshape, split, unstack} from '../layout/shape.js';

export interface RotaryOptions {
  /** Pair `i` of `n` turns by `position / base ** (i / n)`; 10000 unless given. */
  base?: number;
  /** Pairs neighbours. By default, the first half of the last axis pairs with the second. */
  interleaved?: boolean;
}

function checkOperands({dtype, shape}: Tensor, positions: Tensor): void {
  if (dtype === 'string' || dtype.startsWith('complex')) refuse(`x has dtype ${dtype}, which this op does not support`);
  const [tokens, width] = shape.slice(-2);
  if (shape.length < 2 || width % 2 !== 0) {
    refuse(`x must have rank 2 or more, and a last axis of even size, got shape [${shape}]`);
  }
  if (positions.dtype !== 'int32' || positions.rank !== 1 || positions.size !== tokens) {
    const got = `${positions.dtype} [${positions.shape}]`;
    refuse(`positions must be int32 [${tokens}] for x of shape [${shape}], got ${got}`);
  }
}

/**
 * The rotary position embedding of `x`, whose shape is `[..., tokens, width]`. `positions` holds an int32 for each token.
 * @example
 * tf.rotary([[1, 0], [1, 0]], [0, 1]).print();
 */
export const rotary = op(
  'rotary',
  <T extends Tensor>(x: TensorInput<T>, positions: TensorInput, options: RotaryOptions = {}): T => {
    const {base: given, interleaved} = optionsOf(options, 'base', 'interleaved');
    const base = float(given ?? 10000, 'base');
    if (!(base > 0 && base < Infinity)) expected('base', 'finite and above 0', base);
    const [input, places] = [asTensor(x, 'x'), intTensor(positions, 'positions')];
    checkOperands(input, places);
    const {shape} = input;
    const [tokens, width] = shape.slice(-2);
    const [dtype, pairs] = [floatDtype(input.dtype), width / 2];
    const values = cast(input, dtype);
    if (!input.size) return values as T;

    // In float32, the angles of a position near 100,000 would be off by up to 0.004.
    const angles = mul(expandDims(places, 1), pow(base, mul(range(0, pairs, 1, 'float64'), -1 / pairs)));
    const [cosines, sines] = [cast(cos(angles), dtype), cast(sin(angles), dtype)];
    const [a, b] = interleaved ? unstack(reshape(values, [-1, tokens, pairs, 2]), 3) : split(values, 2, -1);
    const turned = [sub(mul(a, cosines), mul(b, sines)), add(mul(b, cosines), mul(a, sines))];
    return (interleaved ? reshape(stack(turned, 3), shape) : concat(turned, -1)) as T;
  },
);
