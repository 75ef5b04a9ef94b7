// The everyday part of tfjs's `tf.util`: helpers for plain arrays, shapes and text.
import {count, float, intArray} from '../core/arguments.js';
import {storedDtype} from '../core/dtype.js';
import {describe, expected, refuse} from '../core/errors.js';
import {op} from '../core/op.js';
import {MAX_RANK, sameShape, sizeOf, stridesOf} from '../core/shape.js';
import type {RecursiveArray} from '../core/tensor.js';

type List<T = unknown> = {length: number; [index: number]: T};

/** Whether `value` is a typed array of a kind that a tensor can be made from. */
export const isTypedArray = (value: unknown): boolean => storedDtype(value) !== undefined;

const isList = (value: unknown): value is List => Array.isArray(value) || isTypedArray(value);

/** Arrays longer than this would exhaust the JavaScript heap rather than throw. */
const MAX_ITEMS = 2 ** 26;

function listOf(value: unknown, name: string): List {
  if (!isList(value)) expected(name, 'an array', value);
  if (Array.isArray(value) && value.length > MAX_ITEMS) refuse(`${name} is past the limit of ${MAX_ITEMS} items`);
  return value;
}

/** Fisher and Yates's shuffle, which gives every list the same order. */
function shuffleAll(lists: List[]): void {
  for (let last = lists[0].length - 1; last > 0; last--) {
    const other = Math.floor(Math.random() * (last + 1));
    for (const items of lists) [items[last], items[other]] = [items[other], items[last]];
  }
}

/** Shuffles an array in place. */
export const shuffle = op('util.shuffle', (array: List): void => shuffleAll([listOf(array, 'array')]));

/** Shuffles two arrays of one length in place, keeping their items paired. */
export const shuffleCombo = op('util.shuffleCombo', (array: List, array2: List): void => {
  const [first, second] = [listOf(array, 'array'), listOf(array2, 'array2')];
  if (first.length !== second.length) refuse(`array has ${first.length} items, but array2 has ${second.length}`);
  shuffleAll(first === second ? [first] : [first, second]);
});

/** The numbers below `n`, in random order. */
export const createShuffledIndices = op('util.createShuffledIndices', (n: number): Uint32Array => {
  if (count(n, 'n') > MAX_ITEMS) refuse(`n is past the limit of ${MAX_ITEMS}, got ${n}`);
  const indices = new Uint32Array(n).map((_, index) => index);
  shuffleAll([indices]);
  return indices;
});

/** The values within nested arrays, in order, appended to `result`. With `skipTypedArray`, a typed array is one value. */
export const flatten = op(
  'util.flatten',
  <T>(arr: T | ArrayLike<T> | RecursiveArray<T | ArrayLike<T>>, result?: T[], skipTypedArray: boolean = false): T[] => {
    if (result != null && !Array.isArray(result)) expected('result', 'an array', result);
    const values: unknown[] = [];
    const visit = (item: unknown, depth: number): void => {
      if (depth > 64) refuse('arr is nested past the limit of 64 levels');
      if (values.length + (result?.length ?? 0) > MAX_ITEMS)
        refuse(`the result is past the limit of ${MAX_ITEMS} items`);
      if (!isList(item) || (skipTypedArray && isTypedArray(item))) values.push(item);
      else for (let i = 0, {length} = listOf(item, 'arr'); i < length; i++) visit(item[i], depth + 1);
    };
    visit(arr, 0);
    if (result) for (const value of values) result.push(value as T);
    return result ?? (values as T[]);
  },
);

/** The number of elements in a tensor of `shape`. */
export const sizeFromShape = op('util.sizeFromShape', (shape: readonly number[]): number =>
  sizeOf(intArray(shape, 'shape')),
);

/** The `strides` of a tensor of `shape`. */
export const computeStrides = op('util.computeStrides', (shape: readonly number[]): number[] => {
  const lengths = intArray(shape, 'shape');
  return lengths.length <= MAX_RANK ? stridesOf([...lengths]) : expected('shape', `of rank ${MAX_RANK} or less`, shape);
});

/** Whether two flat arrays hold the same items. */
export const arraysEqual = (n1: ArrayLike<unknown>, n2: ArrayLike<unknown>): boolean =>
  n1 === n2 || (isList(n1) && isList(n2) && sameShape(n1, n2));

/** Throws an error with the message `msg`, or with what it returns, unless `expr` holds. */
export function assert(expr: unknown, msg: string | (() => string)): asserts expr {
  if (expr) return;
  const message: unknown = typeof msg === 'function' ? msg() : msg;
  throw new Error(typeof message === 'string' ? message : 'util.assert: expr does not hold');
}

/** Throws unless the shapes are the same. */
export function assertShapesMatch(shapeA: readonly number[], shapeB: readonly number[], errorMessagePrefix = ''): void {
  const prefix = `${typeof errorMessagePrefix === 'string' ? errorMessagePrefix : ''}util.assertShapesMatch:`;
  assert(arraysEqual(shapeA, shapeB), () => `${prefix} shapes ${describe(shapeA)} and ${describe(shapeB)} differ`);
}

/** `x`, or the nearer of `min` and `max` if it lies outside them. */
export const clamp = op('util.clamp', (min: number, x: number, max: number): number =>
  Math.max(float(min, 'min'), Math.min(float(x, 'x'), float(max, 'max'))),
);

/** Milliseconds on a clock that is only good for measuring intervals. */
export const now = (): number => performance.now();

/** The bytes of `s` in UTF-8, the only encoding that JavaScript can write. */
export const encodeString = op('util.encodeString', (s: string, encoding?: string): Uint8Array => {
  if (typeof s !== 'string') expected('s', 'a string', s);
  if (encoding && encoding !== 'utf-8' && encoding !== 'utf8') expected('encoding', "'utf-8'", encoding);
  return new TextEncoder().encode(s);
});

/** The text of `bytes`, in UTF-8 or any other encoding that `TextDecoder` knows. */
export const decodeString = op('util.decodeString', (bytes: Uint8Array, encoding?: string): string => {
  if (storedDtype(bytes) !== 'uint8') expected('bytes', 'a Uint8Array', bytes);
  try {
    return new TextDecoder(encoding || 'utf-8').decode(bytes);
  } catch {
    expected('encoding', 'one that TextDecoder knows', encoding);
  }
});
