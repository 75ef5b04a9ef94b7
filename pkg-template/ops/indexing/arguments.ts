// What the ops that work with indices share.
import {asTensor, constant} from '../../core/convert.js';
import type {Tensor} from '../../core/tensor.js';
import {cast} from '../elementwise/cast.js';

/** Seeds the hash tables, so that no input is slow in every program. Results do not depend on it. */
export const HASH_SEED = (Math.random() * 2 ** 32) | 0;

/** Class numbers, which tfjs also takes as floats or bools. */
export function classIds(value: unknown, name: string): Tensor {
  const ids = asTensor(value, name, 'int32');
  return ids.dtype.startsWith('float') || ids.dtype === 'bool' ? cast(ids, 'int32') : ids;
}

/** The handle of `value`, which is read in the dtype of `model` unless it has one of its own. */
export function tensorLike(model: Tensor, value: unknown, name: string): Tensor {
  return typeof value === 'object' ? asTensor(value, name, model.dtype) : constant(value, name, model.dtype);
}

/** Makes an op return a promise, as its namesake in tfjs does, which a refusal rejects. */
/* @__NO_SIDE_EFFECTS__ */
export function promised<Args extends unknown[], Result>(run: (...args: Args) => Result) {
  return async (...args: Args): Promise<Result> => run(...args);
}
