// Gives ops their operands in the order of axes that they need, and moves data only when that differs from the stored one.
import type {DataType} from '../../core/dtype.js';
import {refuse} from '../../core/errors.js';
import {sizeOf} from '../../core/shape.js';
import {Tensor} from '../../core/tensor.js';
import * as tf from '../tf.js';
import {Small, stepsOf, walked, type Shape} from './small.js';
import {Permuted, upTo, uploaded, type Order, type Value} from './value.js';

const isPlain = (order: Order): boolean => order.every((axis, at) => axis === at);

export const orderOf = (x: Value): Order => (x instanceof Permuted ? x.order : upTo(x.shape.length));

/** The order of convolutions: the batch, the spatial axes, the channels. */
export const channelsLast = (rank: number): Order => [0, ...upTo(rank, 2), 1];

/** The value that `tensor` stores in `order`. */
export const storedAs = (tensor: Tensor, order: Order): Value =>
  isPlain(order) ? tensor : new Permuted(tensor, order);

/** The tensor that stores `x`, in `orderOf(x)`. */
export function stored(x: Value): Tensor {
  if (x instanceof Tensor) return x;
  if (x instanceof Small) return uploaded(x);
  return x instanceof Permuted ? x.tensor : refuse('an input must be a tensor, got a sequence');
}

/** Whether the elements lie in the same order whichever of these two ways the axes are listed. */
function movesNothing(shape: Shape, perm: Order): boolean {
  const long = perm.filter((axis) => shape[axis] !== 1);
  return long.every((axis, at) => at === 0 || long[at - 1] < axis);
}

/** `x` as a tensor whose axes are in `order`. */
export function arranged(x: Value, order: Order): Tensor {
  const [tensor, present] = [stored(x), orderOf(x)];
  if (order.length !== present.length) refuse(`an input must have rank ${order.length}, got shape [${x.shape}]`);
  const perm = order.map((axis) => present.indexOf(axis));
  if (isPlain(perm)) return tensor;
  const shape = order.map((axis) => x.shape[axis]);
  return movesNothing(tensor.shape, perm) ? tf.reshape(tensor, shape) : tf.transpose(tensor, perm);
}

/** `x` as a tensor whose axes are in the model's order. */
export const plain = (x: Value): Tensor => (x instanceof Permuted ? arranged(x, upTo(x.order.length)) : stored(x));

export const plainIfAny = (x: Value | undefined): Tensor | undefined => x && plain(x);

export const plainAs = (x: Value, dtype: DataType): Tensor => converted(plain(x), dtype);

export const converted = (x: Tensor, dtype: DataType): Tensor => (x.dtype === dtype ? x : tf.cast(x, dtype));

export function transposed(x: Value, perm: Order): Value {
  const rank = x.shape.length;
  if (perm.length !== rank || !perm.every((_, axis) => perm.includes(axis)))
    refuse(`perm [${perm}] must name each axis of shape [${x.shape}] once`);
  if (x instanceof Small) {
    const [shape, steps] = [x.shape, stepsOf(x.shape)].map((each) => perm.map((axis) => each[axis]));
    return walked(x, shape, 0, steps);
  }
  const order = orderOf(x).map((axis) => perm.indexOf(axis));
  return storedAs(stored(x), order);
}

/** The order in which the elements of `x` already store it as `shape`. There is one unless that joins axes that lie apart. */
function orderAfterReshape(x: Permuted, shape: Shape): Order | undefined {
  const storedSteps = stepsOf(x.tensor.shape);
  const runs: {length: number; step: number}[] = [];
  x.shape.forEach((length, axis) => {
    if (length === 1) return;
    const [last, step] = [runs.at(-1), storedSteps[x.order.indexOf(axis)]];
    if (last?.step === length * step) runs[runs.length - 1] = {length: last.length * length, step};
    else runs.push({length, step});
  });
  if (runs.length <= 1) return upTo(shape.length);
  // Each new axis takes its length out of the first run that has any left. Those of length 1 go in front.
  const steps: number[] = [];
  for (const length of shape) {
    if (length > 1 && runs[0].length === 1) runs.shift();
    if (runs[0].length % length !== 0) return undefined;
    runs[0].length /= length;
    steps.push(length === 1 ? x.size : runs[0].length * runs[0].step);
  }
  return upTo(shape.length).sort((a, b) => steps[b] - steps[a]);
}

export function reshaped(x: Value, shape: Shape): Value {
  if (sizeOf(shape) !== sizeOf(x.shape) || shape.some((length) => length < 0))
    refuse(`shape [${x.shape}] cannot become [${shape}]`);
  if (x instanceof Small) return new Small(x.dtype, shape, x.values);
  if (shape.length === x.shape.length && shape.every((length, axis) => length === x.shape[axis])) return x;
  const order = x instanceof Permuted && x.size > 0 ? orderAfterReshape(x, shape) : undefined;
  if (!order) return tf.reshape(plain(x), shape);
  const lengths = order.map((axis) => shape[axis]);
  return storedAs(tf.reshape(stored(x), lengths), order);
}

/** `x` with axes of length 1 in front, up to `rank`. */
export const withRank = (x: Value, rank: number): Value =>
  x.shape.length < rank ? reshaped(x, [...upTo(rank - x.shape.length).map(() => 1), ...x.shape]) : x;

/** A vector or a scalar, shaped to broadcast along `axis` of a tensor of `rank`. */
export const alongAxis = (x: Value, axis: number, rank: number): Value =>
  reshaped(x, x.size === 1 ? [] : [x.size, ...upTo(rank, axis + 1).map(() => 1)]);

/** The operand whose order the others should take, as it would cost most to move. */
export function leaderOf(operands: readonly Value[]): Value {
  const leads = (a: Value, b: Value) => a.size > b.size || (a.size === b.size && a instanceof Permuted);
  return operands.reduce((leader, x) => (leads(x, leader) ? x : leader));
}

/** An op that broadcasts its operands and treats each element alike, and so works in any order of axes. */
export function elementwise(run: (...operands: Tensor[]) => Tensor, ...operands: Value[]): Value {
  const leader = leaderOf(operands);
  const rank = leader.shape.length;
  if (!(leader instanceof Permuted) || operands.some((x) => x.shape.length > rank)) return run(...operands.map(plain));
  const follow = (x: Value) => (x.size === 1 ? stored(x) : arranged(withRank(x, rank), leader.order));
  return new Permuted(run(...operands.map(follow)), leader.order);
}

/** An op along one axis that keeps the rank. `run` gets the stored tensor, and that axis of it. */
export function onAxis(x: Value, axis: number, run: (tensor: Tensor, axis: number) => Tensor): Value {
  const order = orderOf(x);
  return storedAs(run(stored(x), order.indexOf(axis)), order);
}

/** A reduction along `axes`. `run` gets the stored tensor and those axes of it, and must keep or drop them as `keepsAxes` says. */
export function reduced(
  x: Value,
  axes: readonly number[],
  keepsAxes: boolean,
  run: (tensor: Tensor, axes: number[]) => Tensor,
): Value {
  const order = orderOf(x);
  const storedAxes = axes.map((axis) => order.indexOf(axis));
  const result = run(stored(x), storedAxes);
  if (keepsAxes) return storedAs(result, order);
  const renumbered = (axis: number) => axis - axes.filter((dropped) => dropped < axis).length;
  return storedAs(result, order.filter((axis) => !axes.includes(axis)).map(renumbered));
}
