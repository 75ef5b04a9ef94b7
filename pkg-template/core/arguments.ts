// Turns arguments that are not tensors into the plain numbers that the exports take (src/bindings/arguments.rs).
// Only types are checked here; ranges are Rust's business.
import * as wasm from '../generated/wasm.js';
import {expected, refuse} from './errors.js';
import {wordsTo} from './heap.js';
import {liveTensors} from './ownership.js';

/** Lists are written into one area of wasm memory. It is used as a stack: when an op ends, it pops what it pushed. */
export const area = {start: 0, capacity: 0, used: 0};

/** The number that an export returned, unless it says that the export refused. */
export function checked(result: number): number {
  return result || refuse(takeError());
}

/** Why the last export refused. */
export function takeError(): string {
  const reason = wasm.take_error();
  if (!reason.includes('out of memory: ')) return reason;
  return (
    `${reason}; ${liveTensors()} live tensors hold ${wasm.buffer_bytes()} bytes, and the limit is ${wasm.memory_limit()}. ` +
    'Free those that are no longer needed, with tidy or dispose'
  );
}

/** Moves the area, with its contents, to a new block of `capacity` words. */
export function moveArea(capacity = area.capacity): void {
  area.start = checked(wasm.resize_arguments(capacity)) / 4;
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

const isInt = (value: unknown): value is number => typeof value === 'number' && (value | 0) === value;

/** A whole number that fits 32 bits, for an `i32`. */
export function int(value: unknown, name: string): number {
  return isInt(value) ? value : expected(name, 'a whole number within the limit of ±2147483647', value);
}

/** One axis, which as in tfjs may be written as a list of one. */
export function oneAxis(value: unknown, name = 'axis'): number {
  return int(Array.isArray(value) && value.length === 1 && isInt(value[0]) ? value[0] : value, name);
}

/** A whole number of 0 or more, for a `usize`. */
export function count(value: unknown, name: string): number {
  return int(value, name) >= 0 ? (value as number) : expected(name, '0 or more', value);
}

/** Any number, for an `f64`. */
export function float(value: unknown, name: string): number {
  return typeof value === 'number' ? value : expected(name, 'a number', value);
}

/** Checks an array or typed array of whole numbers. */
export function intArray(values: unknown, name: string): readonly number[] {
  const items = values as readonly number[];
  // A detached typed array looks empty, but throws when it is iterated.
  if (ArrayBuffer.isView(values) && items.length === 0) return [];
  let valid = Array.isArray(values) || (ArrayBuffer.isView(values) && items.length > 0);
  for (let i = 0; valid && i < items.length; i++) valid = isInt(items[i]);
  return valid ? items : expected(name, 'a list of whole numbers within the limit of ±2147483647', values);
}

/** A list of whole numbers, for `Ints` or `Shape`. */
export function ints(values: unknown, name: string): number {
  return list(intArray(values, name));
}

/** One whole number or a list of them, for `Ints`. */
export function intOrInts(value: unknown, name: string): number {
  return ints(typeof value === 'number' ? [value] : value, name);
}

/** Checks a list of pairs of whole numbers, and flattens it. */
export function pairArray(values: unknown, name: string): number[] {
  const flat: number[] = [];
  for (const pair of Array.isArray(values) ? (values as unknown[]) : [undefined]) {
    if (!Array.isArray(pair) || pair.length !== 2 || !isInt(pair[0]) || !isInt(pair[1])) {
      expected(name, 'a list of [before, after] pairs of whole numbers', values);
    }
    flat.push(pair[0], pair[1]);
  }
  return flat;
}

/** A list of `[before, after]` pairs, flattened, for `Ints`. */
export function pairs(values: unknown, name: string): number {
  return list(pairArray(values, name));
}

/** The name of a mode or the like, for a `Word`. */
export function word(value: unknown, name: string): number {
  if (typeof value !== 'string') expected(name, 'a string', value);
  const codes: number[] = [];
  for (let i = 0; i < Math.min(value.length, 40); i++) codes.push(value.charCodeAt(i));
  return list(codes);
}
