// What the ops that work with indices share.
import {asTensor, constant, handle} from '../../core/convert.js';
import type {Tensor} from '../../core/tensor.js';
import {cast} from '../elementwise/cast.js';

/** Taken now, because `compile` watches `Math.random` for draws that do change a result. */
const {random} = Math;

/** Seeds the hash tables, afresh for each call so that no input is always slow. Results do not depend on it. */
export const hashSeed = (): number => (random() * 2 ** 32) | 0;

/** Class numbers, which tfjs also takes as floats or bools. */
export function classIds(value: unknown, name: string): Tensor {
  const ids = asTensor(value, name, 'int32');
  return ids.dtype.startsWith('float') || ids.dtype === 'bool' ? cast(ids, 'int32') : ids;
}

/** The handle of `value`, which is read in the dtype of `model` unless it has one of its own. */
export function handleLike(model: Tensor, value: unknown, name: string): number {
  return typeof value === 'object' ? handle(value, name, model.dtype) : constant(value, name, model.dtype).handle;
}

/** Makes an op return a promise, as its namesake in tfjs does, which a refusal rejects. */
/* @__NO_SIDE_EFFECTS__ */
export function promised<Args extends unknown[], Result>(run: (...args: Args) => Result) {
  return async (...args: Args): Promise<Result> => run(...args);
}
