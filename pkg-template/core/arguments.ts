// Checks the JavaScript types of the arguments that are not tensors. Their ranges are Rust's business.
import {expected} from './errors.js';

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

/** A whole number of 1 or more. */
export function positive(value: unknown, name: string): number {
  return int(value, name) > 0 ? (value as number) : expected(name, '1 or more', value);
}

/** Any number, for an `f64`. */
export function float(value: unknown, name: string): number {
  return typeof value === 'number' ? value : expected(name, 'a number', value);
}

/** An array or typed array of whole numbers, for `Ints` or `Shape`. */
export function intArray(values: unknown, name: string): readonly number[] {
  const items = values as readonly number[];
  // A detached typed array looks empty, but throws when it is iterated.
  if (ArrayBuffer.isView(values) && items.length === 0) return [];
  let valid = Array.isArray(values) || (ArrayBuffer.isView(values) && items.length > 0);
  for (let i = 0; valid && i < items.length; i++) valid = isInt(items[i]);
  return valid ? items : expected(name, 'a list of whole numbers within the limit of ±2147483647', values);
}

/** One whole number or a list of them, for `Ints`. */
export function intOrInts(value: unknown, name: string): readonly number[] {
  return intArray(typeof value === 'number' ? [value] : value, name);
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

/** The name of a mode or the like, for a `Word`. */
export function word(value: unknown, name: string): string {
  return typeof value === 'string' ? value : expected(name, 'a string', value);
}

/** Checks an object of options, so that a misspelt one is not ignored. */
export function optionsOf<T extends object>(options: T, ...known: (keyof T & string)[]): T {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    expected('options', `an object with any of ${known.join(', ')}`, options);
  }
  const stray = Object.keys(options).find((key) => !(known as string[]).includes(key));
  return stray === undefined ? options : expected('each option', `one of ${known.join(', ')}`, stray);
}
