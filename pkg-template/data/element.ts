// An element is any value. Arrays and objects are searched for tensors; whoever holds an element owns those.
import {refuse} from '../core/errors.js';
import {QuantizedMatrix} from '../core/quantized-matrix.js';
import {Tensor} from '../core/tensor.js';
import * as rust from '../generated/exports.js';

export type Container = Record<string, unknown>;

const MAX_DEPTH = 32;
/** The longest array in an element. Elements are copied, and copying a longer one could exhaust the JavaScript heap. */
const MAX_LENGTH = 2 ** 26;

/**
 * Whether `value` is a plain object. Another library's tensor is not: steps pass it on unchanged, and batching refuses it.
 */
export const isRecord = (value: unknown): value is Container =>
  typeof value === 'object' &&
  Object.prototype.toString.call(value) === '[object Object]' &&
  !(value instanceof QuantizedMatrix) &&
  typeof (value as Container).dataSync !== 'function';

/** The depth of the children of a container at `depth`. */
export function deeper(depth: number): number {
  return depth < MAX_DEPTH ? depth + 1 : refuse(`an element holds itself, or nests more than ${MAX_DEPTH} deep`);
}

export function bounded(items: unknown[]): unknown[] {
  return items.length <= MAX_LENGTH ? items : refuse(`an element has an array past the limit of ${MAX_LENGTH} items`);
}

/** A new tensor that shares the data, and can be disposed of separately. */
export function share(tensor: Tensor): Tensor {
  return tensor.isDisposed ? refuse('an element holds a tensor that is disposed') : rust.share(tensor);
}

function forEachTensor(element: unknown, visit: (tensor: Tensor) => void, depth = 0): void {
  if (typeof element !== 'object') return;
  if (element instanceof Tensor) return visit(element);
  const children = Array.isArray(element) ? bounded(element) : isRecord(element) ? Object.values(element) : [];
  for (let i = 0; i < children.length; i++) {
    if (typeof children[i] === 'object') forEachTensor(children[i], visit, deeper(depth));
  }
}

/** Lists the tensors, so that they can be found after a callback has changed the element. */
export function tensorsOf(element: unknown): Tensor[] {
  const tensors: Tensor[] = [];
  forEachTensor(element, (tensor) => tensors.push(tensor));
  return tensors;
}

/** A copy of the arrays and objects of `element`, with each tensor replaced. */
export function mapTensors<T>(element: T, replace: (tensor: Tensor) => Tensor, depth = 0): T {
  if (typeof element !== 'object') return element;
  if (element instanceof Tensor) return replace(element) as T;
  if (Array.isArray(element)) {
    const copy = bounded(element).slice();
    for (let i = 0; i < copy.length; i++) {
      if (typeof copy[i] === 'object') copy[i] = mapTensors(copy[i], replace, deeper(depth));
    }
    return copy as T;
  }
  if (!isRecord(element)) return element;
  // Spreading defines each key, so that one named `__proto__` is then assigned like any other.
  const copy: Container = {...element};
  for (const key of Object.keys(copy)) {
    if (typeof copy[key] === 'object') copy[key] = mapTensors(copy[key], replace, deeper(depth));
  }
  const prototype = Object.getPrototypeOf(element);
  return prototype === Object.prototype ? (copy as T) : Object.setPrototypeOf(copy, prototype);
}

const disposeOf = (tensor: Tensor): void => tensor.dispose();

/** Like `tf.dispose`, without its cost for each plain number. */
export function discard(element: unknown): void {
  forEachTensor(element, disposeOf);
}

/** Exempts the tensors of `element` from `tidy`, as they must outlive any `tidy` that the user's call is within. */
export function held<T>(element: T): T {
  forEachTensor(element, (tensor) => (tensor.kept = true));
  return element;
}

/** Takes ownership of a callback's result. Tensors that are `borrowed` stay their owner's, and are replaced by clones. */
export function claim<T>(element: T, borrowed: (tensor: Tensor) => boolean): T {
  let borrows = false;
  forEachTensor(element, (tensor) => {
    if (tensor.isDisposed) refuse('an element holds a tensor that is disposed; give a clone of one that is used again');
    borrows ||= borrowed(tensor);
  });
  return borrows ? mapTensors(element, (tensor) => (borrowed(tensor) ? share(tensor) : tensor)) : element;
}
