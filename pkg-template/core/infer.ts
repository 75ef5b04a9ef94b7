// The dtype of plain values. A *leaf* is what nested arrays hold: one value, or a typed array.
import * as rust from '../generated/exports.js';
import {DTYPES, dtypeCode, holds, isBigInt, isInteger, storedDtype, type DataType} from './dtype.js';
import {describe, refuse} from './errors.js';
import {MAX_RANK} from './shape.js';

export const isInt64 = (value: bigint): boolean => BigInt.asIntN(64, value) === value;

function bigIntDtype(value: bigint): DataType {
  if (isInt64(value)) return 'int64';
  return holds('uint64', value) ? 'uint64' : refuse(`no integer dtype holds ${describe(value)}`);
}

/** The dtype that the first leaf suggests. As in tfjs, bytes give int32. */
export function firstDtype(values: unknown): DataType {
  let first = values;
  for (let depth = 0; Array.isArray(first) && depth <= MAX_RANK; depth++) first = first[0];
  if (typeof first === 'number') return 'float32';
  if (typeof first === 'boolean') return 'bool';
  if (typeof first === 'bigint') return bigIntDtype(first);
  if (typeof first === 'string') return 'string';
  const stored = storedDtype(first) ?? 'float32';
  return stored === 'uint8' ? 'int32' : stored;
}

/** Whether `test` holds for each leaf. */
export function everyLeaf(values: unknown, test: (leaf: unknown) => boolean, depth = 0): boolean {
  if (!Array.isArray(values)) return values !== undefined && test(values);
  // Unlike `every`, this stops at a hole, of which an array may have billions.
  for (const item of values) if (depth > MAX_RANK || !everyLeaf(item, test, depth + 1)) return false;
  return true;
}

/** Whether `dtype` leaves the values of `leaf` as they are. A plain number may be rounded to a float, as it always is. */
function keeps(dtype: DataType, leaf: unknown): boolean {
  const own = firstDtype(leaf);
  if (own === dtype || own === 'bool' || !(isInteger(own) || isInteger(dtype))) return true;
  const round = dtype === 'float32' ? Math.fround : Number;
  const isKept = (value: number) =>
    isInteger(dtype) ? holds(dtype, value) : BigInt(round(Number(value))) === BigInt(value);
  return ((storedDtype(leaf) ? leaf : [leaf]) as number[]).every(isKept);
}

/** The dtype that all the leaves promote to, or a wider one if that would change a value. Plain numbers follow the others. */
export function commonDtype(values: unknown, name: string): DataType {
  const first = firstDtype(values);
  if (first === 'string' || everyLeaf(values, (leaf) => firstDtype(leaf) === first)) return first;
  let [common, hasNumbers] = ['bool' as DataType, false];
  everyLeaf(values, (leaf) => {
    const own = firstDtype(leaf);
    if (own === 'float32' && !storedDtype(leaf)) hasNumbers = true;
    else common = DTYPES[rust.promote(dtypeCode(common), dtypeCode(isBigInt(own) ? 'int64' : own))];
    return true;
  });
  if (common === 'bool') return 'float32';
  const candidates: DataType[] = common === 'int64' ? [common, 'uint64'] : [common];
  if (hasNumbers || common !== 'int64') candidates.push('float64');
  const found = candidates.find((dtype) => everyLeaf(values, (leaf) => keeps(dtype, leaf)));
  return found ?? refuse(`no dtype holds all of ${name} exactly, got ${describe(values)}; name one to convert them`);
}
