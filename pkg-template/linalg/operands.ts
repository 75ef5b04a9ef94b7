// Checks and arranges the operands of the routines. These run within an op, which frees the intermediate tensors.
import {floatsAmong} from '../core/convert.js';
import {refuse} from '../core/errors.js';
import {sizeOf} from '../core/shape.js';
import type {Tensor, TensorInput} from '../core/tensor.js';
import {zeros} from '../ops/create/values.js';
import {broadcastShapes} from '../ops/layout/join.js';
import {broadcastTo, expandDims, reshape, transpose} from '../ops/layout/shape.js';
import {realTensor} from '../ops/reduce/arguments.js';
import {run} from './gradients.js';
import {checkRoom, type Routine} from './routines.js';

/** The argument `a`. If it is plain values, they follow `b`. */
export function matrices(value: TensorInput, b?: TensorInput): Tensor {
  const a = realTensor(value, 'a', floatsAmong(b));
  return a.rank >= 2 ? a : refuse(`a must have rank 2 or more, got shape [${a.shape}]`);
}

export function squares(value: TensorInput, b?: TensorInput): Tensor {
  const a = matrices(value, b);
  const [rows, columns] = a.shape.slice(-2);
  return rows === columns ? a : refuse(`a must be square in its last two axes, got shape [${a.shape}]`);
}

/** The results of a routine of one operand, whose shapes after the batch axes `shapesOf` gives. */
export function factorise(routine: Routine, a: Tensor, shapesOf: (m: number, n: number) => number[][]): Tensor[] {
  const shapes = shapesOf(a.shape[a.rank - 2], a.shape[a.rank - 1]);
  if (!a.size) return shapes.map((shape) => zeros([...a.shape.slice(0, -2), ...shape], floatsAmong(a)));
  checkRoom(routine, a);
  return run(routine, [a], shapes);
}

/** U, the singular values and the transpose of V. */
export const singularParts = (a: Tensor): Tensor[] =>
  factorise('svd', a, (m, n) => {
    const count = Math.min(m, n);
    return [[m, count], [count], [count, n]];
  });

/** The solution by `routine` for right-hand sides that are one vector, or matrices whose batch axes broadcast with `a`'s. */
export function solveFor(routine: Routine, a: Tensor, value: TensorInput): Tensor {
  const given = realTensor(value, 'b', floatsAmong(a));
  const [m, n] = a.shape.slice(-2);
  if (given.shape.at(given.rank === 1 ? 0 : -2) !== m) {
    const forms = `a vector of ${m} or matrices of ${m} rows`;
    refuse(`b must be ${forms} to suit a of shape [${a.shape}], got shape [${given.shape}]`);
  }
  const b = given.rank === 1 ? expandDims(given, 1) : given;
  const [batch, k] = [broadcastShapes(a.shape.slice(0, -2), b.shape.slice(0, -2)), b.shape[b.rank - 1]];
  const shape = given.rank === 1 ? [...batch, n] : [...batch, n, k];
  if (a.size === 0 || b.size === 0) return zeros(shape, floatsAmong(a, b));

  // An axis along which `a` stays the same joins the columns of `b`, so that no matrix is factorised twice.
  const axes = batch.map((_, axis) => axis);
  const isShared = (axis: number) => (a.shape[axis - batch.length + a.rank - 2] ?? 1) === 1;
  const [own, shared] = [axes.filter((axis) => !isShared(axis)), axes.filter(isShared)];
  const order = [...own, batch.length, ...shared, batch.length + 1];
  const columns = k * sizeOf(shared.map((axis) => batch[axis]));
  checkRoom(routine, a, columns);
  const right = reshape(transpose(broadcastTo(b, [...batch, m, k]), order), [-1, m, columns]);
  const [x] = run(routine, [a, right], [[n, columns]]);
  const arranged = order.map((axis) => [...batch, n, k][axis]);
  const back = order.map((_, axis) => order.indexOf(axis));
  return reshape(transpose(reshape(x, arranged), back), shape);
}
