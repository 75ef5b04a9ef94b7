// Which elementwise steps a matrix product or a convolution can do as it stores its sums. `compile` and the tfjs backend's
// postponed convolutions both follow these rules, each with its own kind of tensor.
import {sameShape, sizeOf} from '../core/shape.js';
import * as wasm from '../generated/wasm.js';

/** In the order of `fused_product` in src/bindings/compile.rs. */
export const PRODUCTS = ['matMul', 'conv2d', 'depthwiseConv2d', 'conv2dTranspose'] as const;

export type Activation<T> = {clamp: readonly [low: number, high: number]} | {slopes: T} | {row: number};

/** `activation(product(x, weights) + bias + residual)`, in float32 with the channels last. */
export interface Product<T> {
  kind: (typeof PRODUCTS)[number];
  x: T;
  weights: T;
  /** Whether each operand of a matrix product is transposed, or the words of a window (core/window.ts). */
  geometry: readonly number[];
  bias?: T;
  residual?: T;
  activation?: Activation<T>;
}

interface Shaped {
  shape: readonly number[];
}

/** An elementwise step on a product's result. Every operand is float32. */
export type Follower<T> = {add: T} | {multiply: T} | Activation<T>;

/** The arithmetic that folding does on small operands. */
export interface Arithmetic<T> {
  add(a: T, b: T): T | undefined;
  /** `x` times `scale` reshaped to `shape`, if that is worth computing apart from the product. */
  scaled(x: T, scale: T, shape: readonly number[]): T | undefined;
  /** The elements, if they are known. */
  values(x: T): Float32Array | undefined;
}

/** Whether `x` has one value, or one for each channel, and so leaves the result's shape as it is. */
export function isPerChannel({shape}: Shaped, result: readonly number[]): boolean {
  const size = sizeOf(shape);
  return shape.length <= result.length && (size === 1 || (size === result.at(-1) && size === shape.at(-1)));
}

/** The shape in which a value for each output channel broadcasts against the weights. */
function channelShape({kind, weights: {shape}, geometry}: Product<Shaped>): readonly number[] {
  if (kind === 'depthwiseConv2d') return shape.slice(2);
  return kind === 'conv2dTranspose' || (kind === 'matMul' && geometry[1]) ? [shape.at(-2)!, 1] : shape.slice(-1);
}

/** The product that also does the job of `next`, if there is one. `shape` is that of the result. */
export function fold<T extends Shaped>(
  product: Product<T>,
  shape: readonly number[],
  next: Follower<T>,
  arithmetic: Arithmetic<T>,
): Product<T> | undefined {
  const {weights, bias, residual, activation} = product;
  if (activation) {
    if (!('clamp' in activation && 'clamp' in next)) return;
    const [low, high] = activation.clamp.map((bound) => Math.min(Math.max(bound, next.clamp[0]), next.clamp[1]));
    return {...product, activation: {clamp: [low, high]}};
  }
  if ('add' in next) {
    const sum = isPerChannel(next.add, shape) && (bias ? arithmetic.add(bias, next.add) : next.add);
    if (sum) return {...product, bias: sum};
    return !residual && sameShape(next.add.shape, shape) ? {...product, residual: next.add} : undefined;
  }
  if ('multiply' in next) {
    const scale = next.multiply;
    // A huge scale could make a weight infinite, and its product with a zero NaN.
    const isModest = (value: number) => Math.abs(value) < 1e8;
    if (residual || !isPerChannel(scale, shape) || arithmetic.values(scale)?.every(isModest) === false) return;
    const isSingle = sizeOf(scale.shape) === 1;
    const scaledBias = bias && arithmetic.scaled(bias, scale, isSingle ? [] : shape.slice(-1));
    const scaled = (!bias || scaledBias) && arithmetic.scaled(weights, scale, isSingle ? [] : channelShape(product));
    return scaled ? {...product, weights: scaled, bias: scaledBias} : undefined;
  }
  return 'slopes' in next && !isPerChannel(next.slopes, shape) ? undefined : {...product, activation: next};
}

/** What the elementwise row `name` does to a product's result, given its other operand, if it has one. */
export function followerOf<T extends Shaped>(
  name: string,
  other: T | undefined,
  arithmetic: Arithmetic<T>,
): Follower<T> | undefined {
  if (!other) return name === 'relu' || name === 'relu6' ? {clamp: [0, name === 'relu' ? Infinity : 6]} : undefined;
  if (name === 'add') return {add: other};
  if (name === 'mul') return {multiply: other};
  if (name === 'prelu') return {slopes: other};
  const bound = sizeOf(other.shape) === 1 ? (arithmetic.values(other)?.[0] ?? NaN) : NaN;
  if (Number.isNaN(bound)) return;
  return name === 'maximum' ? {clamp: [bound, Infinity]} : name === 'minimum' ? {clamp: [-Infinity, bound]} : undefined;
}

/** The export that computes a product, and its arguments. */
export function productCall<T>(
  {kind, x, weights, geometry, bias, residual, activation}: Product<T>,
  shape: readonly number[],
) {
  const {clamp, slopes, row} = (activation ?? {}) as {clamp?: [number, number]; slopes?: T; row?: number};
  const [code, [low, high]] = [row ?? (clamp ? -2 : -1), clamp ?? [0, 0]];
  return [
    wasm.fused_product,
    PRODUCTS.indexOf(kind),
    x,
    weights,
    geometry,
    shape,
    bias,
    residual,
    code,
    low,
    high,
    slopes,
  ] as const;
}
