// Turns what an export returned into JavaScript values (src/bindings/results.rs).
import * as wasm from '../generated/wasm.js';
import {checked} from './boundary.js';
import {DTYPES, type DataType} from './dtype.js';
import {wordsTo} from './heap.js';
import {track} from './ownership.js';
import {MAX_RANK} from './shape.js';
import {Tensor} from './tensor.js';

const DESCRIPTION_WORDS = 3 + MAX_RANK;
let descriptionAt = 0;

function description(): Int32Array {
  descriptionAt ||= wasm.description_address() / 4;
  return wordsTo(descriptionAt + DESCRIPTION_WORDS);
}

function describedShape(words: Int32Array): number[] {
  const shape = new Array<number>(words[descriptionAt + 2]);
  for (let axis = 0; axis < shape.length; axis++) shape[axis] = words[descriptionAt + 3 + axis];
  return shape;
}

/** Takes ownership of the tensor that an export returned, or throws its error. The caller's signature vouches for the rank. */
export function adopt<T extends Tensor>(result: number): T {
  const handle = checked(result);
  const words = description();
  const at = descriptionAt;
  const tensor = new Tensor(describedShape(words), DTYPES[words[at]], words[at + 1], handle);
  track(tensor);
  return tensor as T;
}

/** The dtype, shape and size of the latest tensor that an export returned. */
export function latestType(): {dtype: DataType; shape: number[]; size: number} {
  const words = description();
  return {dtype: DTYPES[words[descriptionAt]], shape: describedShape(words), size: words[descriptionAt + 1]};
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
