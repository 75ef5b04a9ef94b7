// Turns the arguments of an export into plain numbers (src/bindings/arguments.rs), and its failure into an error.
import * as wasm from '../generated/wasm.js';
import {refuse} from './errors.js';
import {wordsTo} from './heap.js';
import {liveTensors} from './ownership.js';

/** The lists of one call are written into an area of wasm memory. */
const area = {start: 0, capacity: 0, used: 0};

/** Ends a call. Gives the number that the export returned, unless that says that it refused. */
export function checked(result: number): number {
  area.used = 0;
  return result || refuse(takeError());
}

function takeError(): string {
  const reason = wasm.take_error();
  if (!reason.includes('out of memory: ')) return reason;
  return (
    `${reason}; ${liveTensors()} live tensors hold ${wasm.buffer_bytes()} bytes, and the limit is ${wasm.memory_limit()}. ` +
    'Free those that are no longer needed, with tidy or dispose'
  );
}

/** Moves the area, with its contents, to a new block of `capacity` words. */
export function moveArea(capacity = area.capacity): void {
  const address = wasm.resize_arguments(capacity);
  area.start = (address || checked(address)) / 4;
  area.capacity = capacity;
}

/** Passes numbers that are known to be 32-bit integers. */
export function list(values: ArrayLike<number>): number {
  const {length} = values;
  const offset = area.used;
  const end = offset + 1 + length;
  if (end > area.capacity) moveArea(Math.max(1024, 2 * end));
  area.used = end;
  const words = wordsTo(area.start + end);
  const first = area.start + offset;
  words[first] = length;
  for (let i = 0; i < length; i++) words[first + 1 + i] = values[i];
  return offset;
}

export const handleList = (tensors: readonly {handle: number}[]): number => list(tensors.map(({handle}) => handle));

/** The capacity of Rust's `Word`. */
const LONGEST_WORD = 40;

export function codesOf(word: string): number[] {
  const codes: number[] = [];
  for (let i = 0; i < Math.min(word.length, LONGEST_WORD); i++) codes.push(word.charCodeAt(i));
  return codes;
}
