// Views of wasm memory. Growing the memory empties the old views, or leaves them too short if it is shared.
import {runtime} from '../runtime/loader.js';
import {STORAGE, isComplex, type DataType, type TypedArray} from './dtype.js';

let words = new Int32Array(0) as Int32Array;

/** A view of the whole memory that reaches at least to word `end`. Valid until the next call into wasm. */
export function wordsTo(end: number): Int32Array {
  if (words.length < end) words = new Int32Array(runtime().memory.buffer);
  return words;
}

/** A view of `size` elements. Valid until the next call into wasm. */
export function viewOf(dtype: DataType, address: number, size: number): TypedArray {
  const length = isComplex(dtype) ? 2 * size : size;
  const storage = STORAGE[dtype];
  return new storage(wordsTo((address + length * storage.BYTES_PER_ELEMENT) / 4).buffer, address, length);
}
