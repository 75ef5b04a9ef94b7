// A file keeps what it was given. So the writers do not read plain values as ops do, for which numbers are float32.
import {asTensor} from '../core/convert.js';
import {storedDtype, type DataType} from '../core/dtype.js';
import {commonDtype, everyLeaf, firstDtype} from '../core/infer.js';
import type {Tensor} from '../core/tensor.js';
import {upload} from '../core/upload.js';

function dtypeOf(values: unknown, name: string): DataType {
  const common = commonDtype(values, name);
  const areAll = (dtype: DataType) => everyLeaf(values, (leaf) => storedDtype(leaf) === dtype);
  if (common === 'int32' && areAll('uint8')) return 'uint8';
  return common === 'float32' && !areAll(common) ? 'float64' : common;
}

/** `value` as a tensor that holds it exactly: plain numbers are float64, and a typed array keeps its type. */
export function asGiven(value: unknown, name: string): Tensor {
  const stored = storedDtype(value);
  if (stored) return upload(value, undefined, stored, name);
  const isNumeric = Array.isArray(value) || typeof value === 'number' || typeof value === 'bigint';
  if (!isNumeric || firstDtype(value) === 'string') return asTensor(value, name);
  // This comes first, as it refuses arrays that are uneven, cyclic or too large to walk.
  const doubles = upload(value, undefined, 'float64', name);
  const dtype = doubles.size ? dtypeOf(value, name) : 'float64';
  if (dtype === 'float64') return doubles;
  doubles.dispose();
  return upload(value, undefined, dtype, name);
}
