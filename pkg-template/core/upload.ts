// Copies JavaScript values into a new tensor.
import * as rust from '../generated/exports.js';
import {intArray} from './arguments.js';
import {
  dtypeCode,
  holds,
  isBigInt,
  isComplex,
  isInteger,
  storedDtype,
  type DataType,
  type TypedArray,
} from './dtype.js';
import {describe, expected, refuse} from './errors.js';
import {commonDtype, firstDtype, isInt64} from './infer.js';
import {MAX_RANK, sizeOf} from './shape.js';
import {keyOf, sweepStrings} from './strings.js';
import {Tensor} from './tensor.js';

/**
 * How deep nested arrays are followed. It is one past the limit, so that Rust reports the rank and a cyclic array cannot
 * loop for ever.
 */
const DEEPEST = MAX_RANK + 1;

function stringKeysInUse(count: number): Uint8Array {
  const flags = rust.strings_in_use(count);
  const values = flags.dataSync<'bool'>();
  flags.dispose();
  return values;
}

/** A tensor whose stale elements the caller must overwrite through `view()`. */
export function allocate<T extends Tensor>(shape: readonly number[], dtype: DataType): T {
  if (dtype === 'string') sweepStrings(stringKeysInUse);
  return rust.allocate(dtypeCode(dtype), shape);
}

/** So many elements are within the limit in any dtype, which spares small ops a call. */
const SURELY_ALLOWED = 2 ** 26;

/** Refuses a result that is past the limit, for a composed op that has long work to do before it makes that. */
export function checkSize(shape: readonly number[], dtype: DataType): void {
  if (sizeOf(shape) > SURELY_ALLOWED) rust.check_size(shape, dtypeCode(dtype));
}

/** In a string tensor, a `Uint8Array` is one encoded string rather than a row. */
const isRow = (value: unknown, dtype?: DataType): value is ArrayLike<unknown> =>
  Array.isArray(value) || (dtype !== 'string' && storedDtype(value) !== undefined);

/** The lengths of the first arrays at each depth. */
export function nestingOf(values: unknown, dtype?: DataType): number[] {
  const lengths = [];
  for (let level = values; isRow(level, dtype) && lengths.length < DEEPEST; level = level[0])
    lengths.push(level.length);
  return lengths;
}

/** `shape`, if the values fit it: their outer arrays match its leading axes, and their rows fill the rest. */
function fitted(shape: readonly number[], nesting: number[], name: string): readonly number[] {
  const outer = nesting.slice(0, -1);
  if (sizeOf(shape) !== sizeOf(nesting) || outer.some((length, axis) => length !== shape[axis])) {
    if (shape.some((length) => length < 0)) expected('shape', 'free of negative sizes', shape);
    refuse(`${name} of shape [${nesting}] (${sizeOf(nesting)} in all) do not fit shape [${shape}] (${sizeOf(shape)})`);
  }
  return shape;
}

/** Converts one JavaScript value into what the dtype's typed array stores. */
export function encoder(dtype: DataType, name: string): (value: unknown) => number | bigint {
  if (dtype === 'string') {
    return (value) =>
      typeof value === 'string' || storedDtype(value) === 'uint8'
        ? keyOf(value as string | Uint8Array)
        : expected(name, 'strings or Uint8Arrays for dtype string', value);
  }
  const numeric = (value: unknown): number | bigint => {
    if (typeof value === 'number' || typeof value === 'bigint') return value;
    if (typeof value === 'boolean') return +value;
    const advice = value instanceof Tensor ? '; clone copies a tensor, and stack joins a list of them' : '';
    refuse(`${name} must be plain numbers or booleans for dtype ${dtype}, got ${describe(value)}${advice}`);
  };
  if (dtype === 'bool') return (value) => +(Number(numeric(value)) !== 0);
  if (!isBigInt(dtype)) {
    // Wrapping first keeps the low bits of a BigInt that a double cannot hold.
    const narrow = dtype.includes('int') ? (big: bigint) => BigInt.asIntN(32, big) : (big: bigint) => big;
    return (value) => Number(typeof value === 'bigint' ? narrow(value) : numeric(value));
  }
  return (value) => {
    const number = numeric(value);
    return typeof number === 'bigint' ? number : BigInt(Number.isFinite(number) ? Math.trunc(number) : 0);
  };
}

/** Copies a typed array of the view's own kind. */
function copyRow(view: TypedArray, row: unknown, at: number, name: string): void {
  try {
    (view as Float32Array).set(row as Float32Array, at);
  } catch {
    refuse(`${name} has a typed array whose buffer is detached`);
  }
}

/** Returns whether some leaf suggests another dtype than `guess`, if there is one. */
function writeNested(values: unknown, nesting: number[], tensor: Tensor, name: string, guess?: DataType): boolean {
  const {dtype} = tensor;
  const view = tensor.view();
  const slots = view as {[at: number]: number | bigint};
  const storesNumbers = dtype !== 'string' && dtype !== 'bool' && !isBigInt(dtype);
  let encode: ReturnType<typeof encoder> | undefined;
  let at = 0;
  let agrees = !!guess;
  const encodeOther = (value: unknown) => {
    if (typeof value === 'boolean' && dtype === 'bool') return +value;
    if (typeof value === 'bigint' && dtype === 'int64' && isInt64(value)) return value;
    agrees &&= firstDtype(value) === guess;
    // As in NumPy, a missing value among floats is NaN.
    if (value === null && dtype.startsWith('float')) return NaN;
    encode ??= encoder(dtype, name);
    return encode(value);
  };
  const write = (level: unknown, axis: number): void => {
    if (!isRow(level, dtype) || level.length !== nesting[axis]) {
      expected(name, `evenly nested, with ${nesting[axis]} items in each array at depth ${axis}`, level);
    }
    if (axis < nesting.length - 1) {
      for (let i = 0; i < level.length; i++) write(level[i], axis + 1);
      return;
    }
    agrees &&= firstDtype(level) === guess;
    if (storedDtype(level) === dtype) {
      copyRow(view, level, at, name);
      at += level.length;
    } else {
      for (let i = 0; i < level.length; i++) {
        const value = level[i];
        slots[at++] = storesNumbers && typeof value === 'number' ? value : encodeOther(value);
      }
    }
  };
  if (nesting.length) write(values, 0);
  else slots[0] = encoder(dtype, name)(values);
  return !!guess && !agrees;
}

/** Whether Rust can make the scalar from the number itself, which is quicker and lets `compile` see it. */
const takesAsScalar = (dtype: DataType, value: number): boolean =>
  dtype === 'float32' || dtype === 'float64' || (isInteger(dtype) && holds(dtype, value));

const unchanged = (dtype: DataType): DataType => dtype;

/**
 * A tensor of `values`: one value, a typed array or nested arrays. With no dtype `given`, it has the values' own, or what
 * `adapt` makes of that.
 */
export function upload<T extends Tensor>(
  values: unknown,
  shape: unknown,
  given: DataType | undefined,
  name: string,
  adapt = unchanged,
): T {
  // The first value nearly always speaks for all. The copy checks that, which saves a pass.
  const guess = given == null ? firstDtype(values) : undefined;
  const dtype = given ?? adapt(guess!);
  const code = dtypeCode(dtype);
  if (typeof values === 'number' && shape == null && takesAsScalar(dtype, values)) return rust.scalar(values, code);
  if (isComplex(dtype)) refuse(`${dtype} tensors come from tf.complex(real, imag), not from values`);
  const nesting = nestingOf(values, dtype);
  const lengths =
    shape == null ? intArray(nesting, 'the shape of an array') : fitted(intArray(shape, 'shape'), nesting, name);
  const stored = dtype === 'string' ? undefined : storedDtype(values);
  if (stored && stored !== dtype) checkSize(lengths, dtype);
  const tensor = allocate<T>(lengths, stored ?? dtype);
  if (!stored) {
    const isMixed = writeNested(values, nesting, tensor, name, guess);
    const common = isMixed ? adapt(commonDtype(values, name)) : dtype;
    if (common === dtype) return tensor;
    tensor.dispose();
    return upload(values, shape, common, name);
  }
  copyRow(tensor.view(), values, 0, name);
  return stored === dtype ? tensor : rust.convert(tensor, code);
}
