// Turns what an export returned into JavaScript values (src/bindings/results.rs).
import * as wasm from '../generated/wasm.js';
import {checked} from './arguments.js';
import {DTYPES} from './dtype.js';
import {wordsTo} from './heap.js';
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
  return new Tensor(describedShape(words), DTYPES[words[at]], words[at + 1], handle, words[at + 2] >>> 0) as T;
}

/** Like `adopt`, for an export that returns a list or an array of tensors. */
export function adoptAll<T extends Tensor>(result: number): T[] {
  return Array.from({length: checked(result) - 1}, () => adopt<T>(wasm.next_result()));
}

/** Like `adopt`, for an export that returns a shape. */
export function adoptShape(result: number): number[] {
  checked(result);
  return describedShape(description());
}
