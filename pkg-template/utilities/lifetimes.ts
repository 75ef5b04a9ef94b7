import {asTensor} from '../core/convert.js';
import {Refusal, describe, expected} from '../core/errors.js';
import {op} from '../core/op.js';
import {QuantizedMatrix} from '../core/quantized-matrix.js';
import {liveTensors} from '../core/ownership.js';
import {closeScope, isShortListOfTensors, openScope, tensorsIn} from '../core/scope.js';
import {Tensor} from '../core/tensor.js';
import * as wasm from '../generated/wasm.js';
import {runtime} from '../runtime/loader.js';

/** A tensor, or arrays and objects that hold tensors at any depth. Anything else in it is ignored. */
export type TensorContainer = unknown;
export type TensorContainerArray = TensorContainer[];
export type TensorContainerObject = Record<string, TensorContainer>;
export type NamedTensorMap = Record<string, Tensor>;

/**
 * What a function that gives `T` must also be: anything, unless `T` is a promise. The verdict is a property so that a `T` which is
 * itself a type parameter passes, as it would not pass a bare conditional type.
 */
export type NotAsync<T> = ([T] extends [never]
  ? {verdict: unknown}
  : T extends PromiseLike<unknown>
    ? {verdict: 'fn must not be async'}
    : {verdict: unknown})['verdict'];

export interface MemoryInfo {
  numTensors: number;
  /** Fewer than the tensors where some share their data, as after `reshape`. */
  numDataBuffers: number;
  /** The bytes of those buffers. A string counts as 4. */
  numBytes: number;
  /** The size of the wasm memory, which grows when needed and never shrinks. */
  heapBytes: number;
  /** What caches hold of it: packed and folded weights and the tables of FFTs, which give way when tensors need the room, and plans. */
  cacheBytes: number;
  /** The size past which it cannot grow: just under 4 GiB, unless the engine has refused that much. */
  limitBytes: number;
  unreliable: boolean;
}

/**
 * Runs `fn`, which must not be async, then disposes of every tensor that it made, but for those it returns or keeps.
 * @example
 * const y = tf.tidy(() => tf.tensor([1, 2]).square().add(1));
 */
export function tidy<T>(fn: (() => T) & NotAsync<T>): T;
export function tidy<T>(name: string, fn: (() => T) & NotAsync<T>): T;
export function tidy<T>(nameOrFn: string | (() => T), fn?: () => T): T {
  const body = typeof nameOrFn === 'string' ? fn : nameOrFn;
  if (typeof body !== 'function') throw new Refusal(`fn must be a function, got ${describe(body)}`, 'tidy');
  const outer = openScope();
  let result: T | undefined;
  try {
    return (result = body());
  } finally {
    closeScope(outer, result);
  }
}

const exempt = op('keep', (x: unknown): void => {
  asTensor(x instanceof Tensor ? x : expected('x', 'a tensor', x), 'x').kept = true;
});

/**
 * Exempts a tensor from every enclosing `tidy`, and returns it.
 * @example
 * const cache = new Map();
 * tf.tidy(() => void cache.set('mask', tf.keep(tf.ones([2]))));
 * cache.get('mask').print(); // → [1, 1]
 */
export function keep<T extends Tensor | QuantizedMatrix>(x: T): T {
  exempt(x instanceof QuantizedMatrix ? x.panels : x);
  return x;
}

/**
 * Disposes of a tensor, or of all those within arrays and objects.
 * @example
 * const batch = {xs: tf.ones([2]), ys: tf.zeros([2])};
 * tf.dispose(batch);
 * console.log(batch.xs.isDisposed); // → true
 */
export function dispose(container?: TensorContainer): void {
  if (container instanceof Tensor) container.dispose();
  else if (isShortListOfTensors(container)) container.forEach((tensor) => tensor.dispose());
  else for (const tensor of tensorsIn(container)) tensor.dispose();
}

/**
 * Counts what is allocated now.
 * @example
 * console.log(tf.memory().numTensors);
 */
export function memory(): MemoryInfo {
  const heapBytes = runtime().memory.buffer.byteLength;
  const [numDataBuffers, numBytes] = [wasm.buffer_count(), wasm.buffer_bytes()];
  const [cacheBytes, limitBytes] = [wasm.cache_bytes(), wasm.memory_limit()];
  return {numTensors: liveTensors(), numDataBuffers, numBytes, heapBytes, cacheBytes, limitBytes, unreliable: false};
}
