// What passes from node to node.
import {isBigInt, type DataType} from '../../core/dtype.js';
import {refuse} from '../../core/errors.js';
import {QuantizedMatrix} from '../../core/quantized-matrix.js';
import {Tensor} from '../../core/tensor.js';
import * as tf from '../tf.js';
import {Small, narrowed, type Element, type Shape} from './small.js';

/** For each axis of a stored tensor, the axis of the model's value that it is. */
export type Order = readonly number[];

/**
 * A value whose axes are stored in another order. ONNX puts channels first and our kernels put them last, so a convolution gives one
 * of these, and the ops up to the next one work on it as it is stored.
 */
export class Permuted {
  readonly dtype: DataType;
  readonly shape: Shape;
  readonly size: number;

  constructor(
    readonly tensor: Tensor,
    readonly order: Order,
  ) {
    this.dtype = tensor.dtype;
    this.shape = order.map((_, axis) => tensor.shape[order.indexOf(axis)]);
    this.size = tensor.size;
  }
}

/** What ONNX calls a tensor. */
export type Value = Tensor | Small | Permuted;

/** ONNX's sequence of tensors. It also holds the parts of weights that were cut up when they were loaded. */
export class Sequence<Item = Value> {
  constructor(readonly items: readonly Item[]) {}

  get shape(): never {
    return refuse('an input must be a tensor, got a sequence');
  }

  get dtype(): never {
    return this.shape;
  }

  get size(): never {
    return this.shape;
  }
}

export type Weights = Tensor | QuantizedMatrix;

/** Anything that an edge of the graph may hold. Undefined is an input or an output that a node leaves out. */
export type Held = Value | QuantizedMatrix | Sequence<Held> | undefined;

/** Calls `visit` for each tensor that `held` needs. */
export function forEachTensor(held: Held, visit: (tensor: Tensor) => void): void {
  if (held instanceof Tensor) visit(held);
  else if (held instanceof Sequence) for (const item of held.items) forEachTensor(item, visit);
  else if (held instanceof QuantizedMatrix) visit(held.panels);
  else if (held?.tensor) visit(held.tensor);
}

export function uploaded({dtype, shape, values, tensor}: Small): Tensor {
  return tensor ?? (shape.length === 0 ? tf.tensor(values[0], undefined, dtype) : tf.tensor(values, shape, dtype));
}

/** The elements of a tensor, as a `Small` holds them. */
export function elementsOf(tensor: Tensor): Element[] {
  const view = tensor.view() as ArrayLike<Element>;
  return isBigInt(tensor.dtype) ? Array.from(view, narrowed) : Array.from(view);
}

/** `axis` counted from the start, of `rank` axes. */
export function axisOf(axis: number, rank: number): number {
  if (!Number.isInteger(axis) || axis < -rank || axis >= rank) refuse(`axis ${axis} is out of range for rank ${rank}`);
  return axis < 0 ? axis + rank : axis;
}

export function axesOf(axes: readonly number[], rank: number): number[] {
  const resolved = axes.map((axis) => axisOf(axis, rank));
  if (resolved.some((axis, at) => resolved.indexOf(axis) < at)) refuse(`axes [${axes}] name an axis twice`);
  return resolved;
}

/** The shape of `x`, which must have from `least` to `most` axes. */
export function shapeOf(x: Value, name: string, least: number, most = least): Shape {
  const {shape} = x;
  if (shape.length >= least && shape.length <= most) return shape;
  const wanted = most === least ? least : `${least} ${most === Infinity ? 'or more' : `to ${most}`}`;
  refuse(`${name} must have rank ${wanted}, got shape [${shape}]`);
}

/** The whole numbers from `start` up to `end`. */
export function upTo(end: number, start = 0): number[] {
  const numbers = [];
  for (let number = start; number < end; number++) numbers.push(number);
  return numbers;
}
