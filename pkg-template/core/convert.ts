// Turns an op's tensor arguments into tensors. Those made here belong to the op's scope.
import * as rust from '../generated/exports.js';
import {intArray} from './arguments.js';
import {
  DTYPES,
  dtypeCode,
  holds,
  isBigInt,
  isComplex,
  isInteger,
  isTfjsDtype,
  partDtype,
  storedDtype,
  type DataType,
} from './dtype.js';
import {expected, refuse} from './errors.js';
import {everyLeaf} from './infer.js';
import {Tensor, type Scalar} from './tensor.js';
import {checkSize, nestingOf, upload} from './upload.js';

const isPlain = (value: unknown): boolean =>
  typeof value === 'object' ? Array.isArray(value) || ArrayBuffer.isView(value) : value !== undefined;

/** `value` as a live tensor. Plain numbers and booleans are read as `dtype` if that is given; a tensor keeps its own. */
export function asTensor(value: unknown, name: string, dtype?: DataType): Tensor {
  if (value instanceof Tensor) return value.isDisposed ? refuse(`${name} is disposed`) : value;
  if (!isPlain(value)) expected(name, 'a tensor, or values that make one', value);
  return upload(value, undefined, undefined, name, dtype && preferring(dtype));
}

const preferring = (dtype: DataType) => (own: DataType) =>
  own === 'float32' || own === 'bool' || (own === 'int32' && dtype === 'bool') ? dtype : own;

/** A list of live tensors. `read` converts each plain item, given the tensor in the list that it should follow. */
export function asTensors(values: unknown, name: string, read = wholeOperand): Tensor[] {
  if (!Array.isArray(values)) expected(name, 'a list of tensors', values);
  const tensors = [];
  let partner: Tensor | null | undefined;
  for (const value of values as unknown[]) {
    if (value instanceof Tensor && !value.isDisposed) {
      tensors.push(value);
    } else {
      if (partner === undefined) partner = partnerAmong(values);
      tensors.push(read(value, `${name}[${tensors.length}]`, partner));
    }
  }
  return tensors;
}

/** For an `Option<Tensor>` parameter. */
export function optionalTensor(value: unknown, name: string, dtype?: DataType): Tensor | undefined {
  return value == null ? undefined : asTensor(value, name, dtype);
}

/** One plain value as a scalar of `dtype`, such as a padding constant. For strings, 0 stands for the empty one. */
export function constant(value: unknown, name: string, dtype: DataType): Scalar {
  if (nestingOf(value, dtype).length) expected(name, 'a single value', value);
  if (isComplex(dtype)) return rust.convert(constant(value, name, partDtype(dtype)), dtypeCode(dtype));
  return upload(dtype === 'string' && value === 0 ? '' : value, undefined, dtype, name);
}

function allHeld(dtype: DataType, value: unknown): boolean {
  // Arrays that share their rows may be far too large to walk.
  if (Array.isArray(value)) checkSize(intArray(nestingOf(value), 'the shape of an array'), dtype);
  return everyLeaf(value, (leaf) => holds(dtype, leaf as number));
}

/** Gives numbers and BigInts the `dtype` of their partner if that holds them, and else one that does. */
const following = (dtype: DataType, value: unknown) => (own: DataType) => {
  if (own !== 'float32' && !isBigInt(own)) return own;
  if (isInteger(dtype) && allHeld(dtype, value)) return dtype;
  return isInteger(dtype) && isBigInt(own) ? own : 'float64';
};

/** The dtype that plain numbers follow beside `partner`, if any. Beside a `Float64Array` they must not be rounded either. */
function leadingDtype(partner: unknown): DataType | undefined {
  if (partner instanceof Tensor) return partner.dtype;
  return storedDtype(partner) === 'float64' ? 'float64' : undefined;
}

/**
 * `value` as a tensor to combine with `partner`. Beside a tensor of one of tfjs's dtypes, plain numbers are float32, as they
 * are in tfjs. Beside one of NumPy's they take its dtype if they fit, and are float64 otherwise. `exact` extends that to
 * int32, for ops whose result would not show tfjs's promotion.
 */
export function operand(value: unknown, name: string, partner: unknown, exact = false): Tensor {
  if (value instanceof Tensor || ArrayBuffer.isView(value)) return asTensor(value, name);
  const dtype = leadingDtype(partner);
  const follows = dtype && (!isTfjsDtype(dtype) || (exact && dtype === 'int32'));
  if (!follows || !isPlain(value)) return asTensor(value, name);
  return upload(value, undefined, undefined, name, following(dtype, value));
}

/** Like `operand`, but whole numbers stay int32 beside int32, for ops that give int32 there in tfjs. */
export function wholeOperand(value: unknown, name: string, partner: unknown): Tensor {
  return operand(
    value,
    name,
    partner,
    partner instanceof Tensor && partner.dtype === 'int32' && allHeld('int32', value),
  );
}

/** The tensor that the plain ones of `values` follow: the first with one of NumPy's dtypes, or else the first. */
export function partnerAmong(values: readonly unknown[]): Tensor | null {
  let first: Tensor | null = null;
  for (const value of values) {
    // Stops at a hole, as a sparse array may have billions of them.
    if (value === undefined) break;
    if (!(value instanceof Tensor)) continue;
    if (!isTfjsDtype(value.dtype)) return value;
    first ??= value;
  }
  return first;
}

const floatDtypes: Partial<Record<DataType, DataType>> = {};

/** The dtype in which a function such as `exp` computes on `dtype`. Rust has the rule, and is asked once for each. */
export const floatDtype = (dtype: DataType): DataType =>
  (floatDtypes[dtype] ??= DTYPES[rust.float_dtype(dtypeCode(dtype))]);

/** The dtype for the plain ones of `values` in an op that computes in floats: float64 if one of the others needs that. */
export function floatsAmong(...values: unknown[]): 'float32' | 'float64' {
  return values.some((x) => floatDtype(leadingDtype(x) ?? 'float32') === 'float64') ? 'float64' : 'float32';
}

/** The argument `tensors`, which must hold at least one. */
export function nonEmptyList(tensors: unknown): Tensor[] {
  const inputs = asTensors(tensors, 'tensors');
  return inputs.length ? inputs : expected('tensors', 'a list of at least one tensor', tensors);
}
