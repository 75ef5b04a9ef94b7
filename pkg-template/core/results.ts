// Turns what an export returned into JavaScript values (src/bindings/results.rs).
import * as wasm from '../generated/wasm.js';
import {checked} from './boundary.js';
import {DTYPES, type DataType} from './dtype.js';
import {wordsTo} from './heap.js';
import {track} from './ownership.js';
import {recording} from './recording.js';
import {Tensor} from './tensor.js';

const DESCRIPTION_WORDS = 20;
let descriptionAt = 0;

function description(): Int32Array {
  descriptionAt ||= wasm.description_address() / 4;
  return wordsTo(descriptionAt + DESCRIPTION_WORDS);
}

function describedShape(words: Int32Array): number[] {
  const shape = new Array<number>(words[descriptionAt + 3]);
  for (let axis = 0; axis < shape.length; axis++) shape[axis] = words[descriptionAt + 4 + axis];
  return shape;
}

/** Takes ownership of the tensor that an export returned, or throws its error. The caller's signature vouches for the rank. */
export function adopt<T extends Tensor>(result: number): T {
  const handle = checked(result);
  const words = description();
  const at = descriptionAt;
  const tensor = new Tensor(describedShape(words), DTYPES[words[at]], words[at + 1], handle, words[at + 2] >>> 0);
  track(tensor);
  recording.listener?.made(tensor);
  return tensor as T;
}

/** Like `adopt`, but makes no `Tensor`: no scope or collector frees the handle, so the caller must release it. */
export function describeResult(result: number): {handle: number; address: number; dtype: DataType; shape: number[]} {
  const handle = checked(result);
  const words = description();
  const at = descriptionAt;
  return {handle, address: words[at + 2] >>> 0, dtype: DTYPES[words[at]], shape: describedShape(words)};
}

/** Like `adopt`, for an export that returns a list or an array of tensors. */
export function adoptAll<T extends Tensor>(result: number): T[] {
  const tensors: T[] = [];
  for (let left = checked(result) - 1; left > 0; left--) tensors.push(adopt<T>(wasm.next_result()));
  return tensors;
}

/** Like `adopt`, for an export that returns a shape. */
export function adoptShape(result: number): number[] {
  checked(result);
  return describedShape(description());
}

/** For an export that returns a count, a flag or the code of a dtype. It adds one, as 0 would mean an error. */
export const adoptNumber = (result: number): number => checked(result) - 1;
