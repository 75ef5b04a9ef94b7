// Turns an op's tensor arguments into tensors and handles. Those made here belong to the op's scope.
import * as wasm from '../generated/wasm.js';
import {list} from './arguments.js';
import {dtypeCode, holds, isInteger, isTfjsDtype, type DataType} from './dtype.js';
import {expected, refuse} from './errors.js';
import {adopt} from './results.js';
import {MAX_RANK} from './shape.js';
import {Tensor} from './tensor.js';
import {inferDtype, nestingOf, upload} from './upload.js';

/** `value` as a live tensor. Plain numbers and booleans are read as `dtype` if that is given; a tensor keeps its own. */
export function asTensor(value: unknown, name: string, dtype?: DataType): Tensor {
  if (value instanceof Tensor) return value.isDisposed ? refuse(`${name} is disposed`) : value;
  const inferred = inferDtype(value);
  const adaptable = inferred === 'float32' || inferred === 'bool' || (inferred === 'int32' && dtype === 'bool');
  return upload(value, undefined, adaptable ? dtype : inferred, name);
}

export function asTensors(values: unknown, name: string): Tensor[] {
  if (!Array.isArray(values)) expected(name, 'a list of tensors', values);
  const tensors = [];
  for (const value of values as unknown[]) {
    tensors.push(value instanceof Tensor && !value.isDisposed ? value : asTensor(value, `${name}[${tensors.length}]`));
  }
  return tensors;
}

/** For a `Tensor` parameter. */
export function handle(value: unknown, name: string, dtype?: DataType): number {
  return asTensor(value, name, dtype).handle;
}

/** For an `Option<Tensor>` parameter. */
export function optionalHandle(value: unknown, name: string, dtype?: DataType): number {
  return value == null ? 0 : handle(value, name, dtype);
}

/** For a `Vec<Tensor>` parameter. */
export function handles(values: unknown, name: string): number {
  return list(asTensors(values, name).map((tensor) => tensor.handle));
}

/** One plain value as a scalar of `dtype`, such as a padding constant. For strings, 0 stands for the empty one. */
export function constant(value: unknown, name: string, dtype: DataType): Tensor {
  if (nestingOf(value, dtype).length) expected(name, 'a single value', value);
  if (dtype === 'complex64') return adopt(wasm.convert(constant(value, name, 'float32').handle, dtypeCode(dtype)));
  return upload(dtype === 'string' && value === 0 ? '' : value, undefined, dtype, name);
}

function allHeld(dtype: DataType, value: unknown, depth = 0): boolean {
  if (!Array.isArray(value)) return (typeof value === 'number' || typeof value === 'bigint') && holds(dtype, value);
  // Unlike `every`, this stops at a hole, of which an array may have billions.
  for (const item of value) if (depth === MAX_RANK || !allHeld(dtype, item, depth + 1)) return false;
  return true;
}

/**
 * `value` as a tensor to combine with `partner`. Beside a tensor of one of tfjs's dtypes, plain numbers are float32, as they
 * are in tfjs. Beside one of NumPy's they take its dtype if they fit, and are float64 otherwise. `exact` extends that to
 * int32, for ops whose result would not show tfjs's promotion.
 */
export function operand(value: unknown, name: string, partner: unknown, exact = false): Tensor {
  if (value instanceof Tensor || !(partner instanceof Tensor) || ArrayBuffer.isView(value))
    return asTensor(value, name);
  const {dtype} = partner;
  const inferred = inferDtype(value);
  const follows = !isTfjsDtype(dtype) || (exact && dtype === 'int32');
  if (!follows || (inferred !== 'float32' && inferred !== 'int64')) return asTensor(value, name);
  const fallback = inferred === 'int64' && isInteger(dtype) ? 'int64' : 'float64';
  return upload(value, undefined, isInteger(dtype) && allHeld(dtype, value) ? dtype : fallback, name);
}
