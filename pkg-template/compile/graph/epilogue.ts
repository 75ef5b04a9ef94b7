// Which elementwise steps a matrix product or a convolution can do as it stores its sums. `compile` and the tfjs backend's
// postponed convolutions both follow these rules, each with its own kind of tensor. No operand is ever combined with another
// beforehand, so nothing overflows or cancels that would not have.
import {sameShape, sizeOf} from '../../core/shape.js';
import type {Parameters} from '../../generated/exports.js';
import {CLAMP, NO_ACTIVATION, ProductKind} from '../../generated/shared.js';

export type Activation<T> = {clamp: readonly [low: number, high: number]} | {slopes: T} | {row: number};

/**
 * `activation(product(x, weights) + bias + residual)`, or `activation((product(x, weights) + bias) * scale + shift)`, in float32
 * with the channels last.
 */
export interface Product<T> {
  kind: ProductKind;
  x: T;
  weights: T;
  /** Whether each operand of a matrix product is transposed, or the words of a window (core/window.ts). */
  geometry: readonly number[];
  bias?: T;
  scale?: T;
  shift?: T;
  residual?: T;
  activation?: Activation<T>;
}

interface Shaped {
  readonly shape: readonly number[];
}

/** An elementwise step on a product's result. Every operand is float32. */
export type Follower<T> = {add: T} | {multiply: T} | Activation<T>;

/** The same product with something else for each operand. */
export function mapProduct<T, U>(product: Product<T>, replace: (operand: T) => U): Product<U> {
  const {kind, x, weights, geometry, bias, scale, shift, residual, activation} = product;
  const optional = (operand: T | undefined) => (operand === undefined ? undefined : replace(operand));
  return {
    kind,
    x: replace(x),
    weights: replace(weights),
    geometry,
    bias: optional(bias),
    scale: optional(scale),
    shift: optional(shift),
    residual: optional(residual),
    activation: activation && 'slopes' in activation ? {slopes: replace(activation.slopes)} : activation,
  };
}

/** Whether `x` has one value, or one for each channel, and so leaves the result's shape as it is. */
export function isPerChannel({shape}: Shaped, result: readonly number[]): boolean {
  const size = sizeOf(shape);
  return shape.length <= result.length && (size === 1 || (size === result.at(-1) && size === shape.at(-1)));
}

function withAddend<T extends Shaped>(
  product: Product<T>,
  shape: readonly number[],
  addend: T,
): Product<T> | undefined {
  const {bias, scale, shift, residual} = product;
  if (residual || shift) return;
  if (isPerChannel(addend, shape)) return bias || scale ? {...product, shift: addend} : {...product, bias: addend};
  return !scale && sameShape(addend.shape, shape) ? {...product, residual: addend} : undefined;
}

/** The product that also does the job of `next`, if there is one. `shape` is that of the result. */
export function fold<T extends Shaped>(
  product: Product<T>,
  shape: readonly number[],
  next: Follower<T>,
): Product<T> | undefined {
  const {scale, shift, residual, activation} = product;
  if (activation) {
    if (!('clamp' in activation && 'clamp' in next)) return;
    const [low, high] = activation.clamp.map((bound) => Math.min(Math.max(bound, next.clamp[0]), next.clamp[1]));
    return {...product, activation: {clamp: [low, high]}};
  }
  if ('add' in next) return withAddend(product, shape, next.add);
  if ('multiply' in next) {
    const isFree = !scale && !shift && !residual;
    return isFree && isPerChannel(next.multiply, shape) ? {...product, scale: next.multiply} : undefined;
  }
  return 'slopes' in next && !isPerChannel(next.slopes, shape) ? undefined : {...product, activation: next};
}

/**
 * What the elementwise row `name` does to a product's result, given its other operand, if it has one. `numberOf` gives the value
 * of an operand with one element, if that is known.
 */
export function followerOf<T extends Shaped>(
  name: string,
  other: T | undefined,
  numberOf: (operand: T) => number | undefined,
): Follower<T> | undefined {
  if (!other) return name === 'relu' || name === 'relu6' ? {clamp: [0, name === 'relu' ? Infinity : 6]} : undefined;
  if (name === 'add') return {add: other};
  if (name === 'mul') return {multiply: other};
  if (name === 'prelu') return {slopes: other};
  const bound = sizeOf(other.shape) === 1 ? (numberOf(other) ?? NaN) : NaN;
  if (Number.isNaN(bound)) return;
  return name === 'maximum' ? {clamp: [bound, Infinity]} : name === 'minimum' ? {clamp: [-Infinity, bound]} : undefined;
}

/** The arguments of the export that computes a product. */
export function productArguments<T>(product: Product<T>, shape: readonly number[]): Parameters<T>['fused_product'] {
  const {kind, x, weights, geometry, bias, scale, shift, residual, activation} = product;
  const {clamp, slopes, row} = (activation ?? {}) as {clamp?: [number, number]; slopes?: T; row?: number};
  const code = row ?? (clamp ? CLAMP : NO_ACTIVATION);
  const [low, high] = clamp ?? [0, 0];
  return [ProductKind[kind], x, weights, geometry, shape, bias, scale, shift, residual, code, low, high, slopes];
}
