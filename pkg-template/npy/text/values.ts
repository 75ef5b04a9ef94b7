// Stores the numbers in cells as the elements of a tensor.
import {holds, isBigInt, isInteger, type DataType} from '../../core/dtype.js';
import {WHOLE} from './numbers.js';

/** A view of a tensor of any real dtype. */
export type Elements = {[at: number]: number | bigint};

/** What `dtype` stores for the `value` read from `cell`, if it has that value. Integers do not pass through floats. */
export function exactly(value: number, cell: string, dtype: DataType): number | bigint | undefined {
  if (dtype === 'bool') return value === 0 || value === 1 ? value : undefined;
  if (!isInteger(dtype)) return value;
  const whole = Number.isSafeInteger(value) ? value : WHOLE.test(cell) ? BigInt(cell) : NaN;
  if (!holds(dtype, whole)) return undefined;
  return isBigInt(dtype) ? BigInt(whole) : whole;
}

/** Stores a value if that is quick to do and to check, and says whether it did. NaN is never accepted. */
export type QuickStore = (elements: Elements, at: number, value: number) => boolean;

const storeFloat: QuickStore = (elements, at, value) => !Number.isNaN((elements[at] = value));

function storeInteger(elements: Elements, at: number, value: number): boolean {
  elements[at] = value;
  return elements[at] === value;
}

function storeBigInt(elements: Elements, at: number, value: number): boolean {
  if (!Number.isSafeInteger(value)) return false;
  elements[at] = BigInt(value);
  return value >= 0 || elements[at] < 0;
}

const storeBool: QuickStore = (elements, at, value) => value <= 1 && storeInteger(elements, at, value);

export function quickStore(dtype: DataType): QuickStore {
  return dtype === 'bool' ? storeBool : isBigInt(dtype) ? storeBigInt : isInteger(dtype) ? storeInteger : storeFloat;
}
