import {expected} from './errors.js';

/** What `dataSync` returns for each dtype. A complex number is its real part followed by its imaginary part. */
export interface DataTypeMap {
  float32: Float32Array;
  float64: Float64Array;
  int8: Int8Array;
  int16: Int16Array;
  int32: Int32Array;
  int64: BigInt64Array;
  uint8: Uint8Array;
  uint16: Uint16Array;
  uint32: Uint32Array;
  uint64: BigUint64Array;
  bool: Uint8Array;
  complex64: Float32Array;
  complex128: Float64Array;
  string: string[];
}

export type DataType = keyof DataTypeMap;
/** The dtypes whose elements JavaScript sees as numbers. */
export type NumericDataType = Exclude<DataType, 'int64' | 'uint64' | 'string'>;
export type TypedArray = DataTypeMap[Exclude<DataType, 'string'>] | Uint8ClampedArray;

/** @internal */
export interface TypedArrayConstructor {
  new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): TypedArray;
  new (values: TypedArray): TypedArray;
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
}

/** @internal How each dtype is stored, in the order of Rust's `DType`. A string is a key into `strings.ts`. */
export const STORAGE = {
  float32: Float32Array,
  float64: Float64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  bool: Uint8Array,
  complex64: Float32Array,
  complex128: Float64Array,
  string: Uint32Array,
} as unknown as Record<DataType, TypedArrayConstructor>;

/** @internal */
export const DTYPES = Object.keys(STORAGE) as DataType[];

/** @internal The number by which Rust knows a dtype. */
export function dtypeCode(dtype: unknown, name = 'dtype'): number {
  const code = DTYPES.indexOf(dtype as DataType);
  return code >= 0 ? code : expected(name, `one of ${DTYPES.join(', ')}`, dtype);
}

/** @internal */
export const isInteger = (dtype: DataType): boolean => dtype.includes('int');

/** @internal */
export const isComplex = (dtype: DataType): boolean => dtype === 'complex64' || dtype === 'complex128';

/** @internal Floats, integers and bools. */
export const isReal = (dtype: DataType): boolean => dtype !== 'string' && !isComplex(dtype);

/** @internal The dtype of each part of a complex number. Any other dtype is its own. */
export const partDtype = (dtype: DataType): DataType =>
  dtype === 'complex64' ? 'float32' : dtype === 'complex128' ? 'float64' : dtype;

/** @internal Integers and bools. */
export const isIntegral = (dtype: DataType): boolean => dtype !== 'float32' && dtype !== 'float64' && isReal(dtype);

/** @internal */
export const isBigInt = (dtype: DataType): boolean => dtype === 'int64' || dtype === 'uint64';

/** @internal Whether tfjs has this dtype, so that its rules for plain numbers apply rather than NumPy's. */
export const isTfjsDtype = (dtype: DataType): boolean =>
  dtype === 'float32' || dtype === 'int32' || dtype === 'bool' || dtype === 'complex64' || dtype === 'string';

const BY_ARRAY_NAME = new Map<string, DataType>([
  ...DTYPES.slice(0, DTYPES.indexOf('bool')).map((dtype) => [STORAGE[dtype].name, dtype] as const),
  ['Uint8ClampedArray', 'uint8'],
  ['Float16Array', 'float32'],
]);

/** @internal The dtype that holds a typed array's values exactly. Unlike `instanceof`, this works across realms. */
export function storedDtype(value: unknown): DataType | undefined {
  if (!ArrayBuffer.isView(value)) return undefined;
  return BY_ARRAY_NAME.get((value as TypedArray)[Symbol.toStringTag]);
}

const ranges: Partial<Record<DataType, {low: number; end: number}>> = {};

function rangeOf(dtype: DataType): {low: number; end: number} {
  const count = 256 ** STORAGE[dtype].BYTES_PER_ELEMENT;
  const low = dtype.startsWith('u') ? 0 : -count / 2;
  return {low, end: low + count};
}

/** @internal Whether an integer dtype holds `value` exactly. */
export function holds(dtype: DataType, value: number | bigint): boolean {
  const {low, end} = (ranges[dtype] ??= rangeOf(dtype));
  return (typeof value === 'bigint' || Number.isInteger(value)) && value >= low && value < end;
}
