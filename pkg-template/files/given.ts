// A file keeps what it was given. So the writers do not read plain values as ops do, for which numbers are float32.
import {asTensor} from '../core/convert.js';
import {holds, storedDtype, type DataType} from '../core/dtype.js';
import {refuse} from '../core/errors.js';
import type {Tensor} from '../core/tensor.js';
import {inferDtype, upload} from '../core/upload.js';

/** Whether every value within nested arrays passes `test`, which gets a typed array whole. */
const everyPart = (values: unknown, test: (part: unknown) => boolean): boolean =>
  Array.isArray(values) ? values.every((part) => everyPart(part, test)) : test(values);

function holdsExactly(dtype: DataType, part: unknown): boolean {
  if (ArrayBuffer.isView(part)) return (part as Float64Array).every((value) => holdsExactly(dtype, value));
  if (dtype !== 'float64') return typeof part === 'boolean' || holds(dtype, part as number | bigint);
  return typeof part !== 'bigint' || (Number.isFinite(Number(part)) && BigInt(Number(part)) === part);
}

/** The dtype of the typed arrays, if they are all of one kind, and otherwise the first of the widest that holds every value. */
function dtypeOf(values: unknown, name: string): DataType {
  let first = values;
  while (Array.isArray(first)) first = first[0];
  const stored = storedDtype(first);
  if (stored && everyPart(values, (part) => storedDtype(part) === stored)) return stored;
  if (typeof first === 'boolean' && everyPart(values, (part) => typeof part === 'boolean')) return 'bool';
  if (everyPart(values, (part) => typeof part !== 'bigint' && !storedDtype(part)?.endsWith('int64'))) return 'float64';
  return (
    (['int64', 'uint64', 'float64'] as const).find((dtype) => everyPart(values, (part) => holdsExactly(dtype, part))) ??
    refuse(`no dtype holds all the values of ${name} exactly`)
  );
}

/** `value` as a tensor that holds it exactly: plain numbers are float64, and a typed array keeps its type. */
export function asGiven(value: unknown, name: string): Tensor {
  const stored = storedDtype(value);
  if (stored) return upload(value, undefined, stored, name);
  const isNumeric = Array.isArray(value) || typeof value === 'number' || typeof value === 'bigint';
  if (!isNumeric || inferDtype(value) === 'string') return asTensor(value, name);
  // This comes first, as it refuses arrays that are uneven, cyclic or too large to walk.
  const doubles = upload(value, undefined, 'float64', name);
  const dtype = dtypeOf(value, name);
  if (dtype === 'float64') return doubles;
  doubles.dispose();
  return upload(value, undefined, dtype, name);
}
