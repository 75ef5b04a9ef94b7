// The tensor of onnxruntime's interface: a typed array with a shape, in JavaScript's memory.
import {STORAGE, isComplex, storedDtype} from '../core/dtype.js';
import {Refusal, describe} from '../core/errors.js';
import {sizeOf} from '../core/shape.js';

/** The `data` for each type. A float16 is its bits, or an element of a `Float16Array` where the engine has those. */
export interface TensorDataMap {
  float32: Float32Array;
  float64: Float64Array;
  float16: Uint16Array;
  int8: Int8Array;
  int16: Int16Array;
  int32: Int32Array;
  int64: BigInt64Array;
  uint8: Uint8Array;
  uint16: Uint16Array;
  uint32: Uint32Array;
  uint64: BigUint64Array;
  bool: Uint8Array;
  string: string[];
}

export type TensorType = keyof TensorDataMap;
export type TensorData = TensorDataMap[TensorType];
type Values = TensorData | Uint8ClampedArray | readonly (number | bigint | boolean | string)[];

interface ArrayClass {
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): Uint16Array;
  from(values: Values, convert?: (value: never) => unknown): TensorData;
  readonly name: string;
}

/** @internal Undefined on engines that lack it. */
export const halfArrays = (): ArrayClass | undefined => (globalThis as {Float16Array?: ArrayClass}).Float16Array;

function refuse(reason: string): never {
  throw new Refusal(reason, 'Tensor');
}

const tagOf = (data: unknown): string | undefined =>
  ArrayBuffer.isView(data) ? (data as Uint8Array)[Symbol.toStringTag] : undefined;

/** @internal Whether `data` is the kind of array that holds `type`. */
export function holdsType(data: unknown, type: TensorType): boolean {
  if (type === 'string') return Array.isArray(data);
  if (type === 'float16') return tagOf(data) === 'Uint16Array' || tagOf(data) === 'Float16Array';
  return tagOf(data) === STORAGE[type].name;
}

function dataOf(type: TensorType, values: Values): TensorData {
  if (type !== 'float16' && (!Object.hasOwn(STORAGE, type) || isComplex(type)))
    refuse(`the type ${describe(type)} is not supported`);
  const Halves = halfArrays();
  if (type === 'float16' && Halves && values instanceof Uint16Array)
    return new Halves(values.buffer, values.byteOffset, values.length);
  if (holdsType(values, type)) return values as TensorData;
  const Data = type === 'float16' ? Halves : (STORAGE[type] as unknown as ArrayClass);
  const isList = Array.isArray(values) || (type === 'uint8' && tagOf(values) === 'Uint8ClampedArray');
  if (!isList || !Data) refuse(`${describe(values)} cannot be the data of a ${type} tensor`);
  if (Array.isArray(values)) checkElements(type, values);
  return Data.from(values, type.endsWith('int64') ? BigInt : undefined);
}

function checkElements(type: TensorType, values: readonly unknown[]): void {
  const isNumeric = type.endsWith('int64') ? Number.isInteger : (value: unknown) => typeof value === 'number';
  const fits = (value: unknown) =>
    isNumeric(value) || typeof value === 'boolean' || (typeof value === 'bigint' && type.endsWith('int64'));
  const stray = values.findIndex((value) => !fits(value));
  if (stray >= 0) refuse(`${describe(values[stray])} cannot be an element of a tensor of ${type}`);
}

/** Unlike `every`, `findIndex` also meets the holes of a list. */
const isShape = (dims: unknown): boolean =>
  Array.isArray(dims) && dims.findIndex((length) => !Number.isSafeInteger(length) || length < 0) < 0;

function typeOf(values: unknown): TensorType {
  const first = Array.isArray(values) ? typeof values[0] : undefined;
  if (first === 'string' || first === 'boolean') return first === 'string' ? 'string' : 'bool';
  const type = tagOf(values) === 'Float16Array' ? 'float16' : storedDtype(values);
  return (type as TensorType | undefined) ?? refuse(`the type must be given for ${describe(values)}`);
}

/** The outputs whose data nobody has asked for, and so nobody can have changed. */
const unread = new WeakSet<object>();

/** @internal */
export const isUnread = (tensor: object): boolean => unread.has(tensor);

/**
 * An input or an output of a session. It is not one of tilewise's own tensors, and the garbage collector frees it.
 * @example
 * console.log(new Tensor('float32', [1, 2, 3, 4], [2, 2]).data); // → Float32Array(4) [1, 2, 3, 4]
 */
export class Tensor<Type extends TensorType = TensorType> {
  /** The type of the elements. */
  readonly type: Type;
  /** The length of each axis. */
  dims: readonly number[];
  /** The number of elements. */
  readonly size: number;
  #data: TensorData | undefined;

  /** It takes a typed array as it is, without a copy. By default the tensor has one axis. */
  constructor(type: Type, data: Values, dims?: readonly number[]);
  constructor(data: Values, dims?: readonly number[]);
  constructor(...given: unknown[]) {
    const named = typeof given[0] === 'string' ? given : [typeOf(given[0]), ...given];
    const [type, values, dims] = named as [Type, Values, number[]?];
    this.type = type;
    this.#data = dataOf(type, values);
    this.dims = dims ?? [this.#data.length];
    if (!isShape(this.dims)) refuse(`dims must be a list of lengths, got ${describe(dims)}`);
    this.size = sizeOf(this.dims);
    if (this.size !== this.#data.length) refuse(`dims [${dims}] need ${this.size} elements, got ${this.#data.length}`);
    Object.defineProperty(this, 'cpuData', Tensor.#CPU_DATA);
  }

  /** onnxruntime's own field for the data, under which a tensor that is logged or posted to a worker shows it. */
  static readonly #CPU_DATA: PropertyDescriptor = {
    enumerable: true,
    get(this: Tensor) {
      unread.delete(this);
      return this.#data;
    },
    set(this: Tensor, data: TensorData) {
      unread.delete(this);
      this.#data = data;
    },
  };

  /** The elements, in row-major order. */
  get data(): TensorDataMap[Type] {
    unread.delete(this);
    return (this.#data as TensorDataMap[Type] | undefined) ?? refuse('the tensor is disposed');
  }

  /** 'cpu', or 'none' once it is disposed. */
  get location(): 'cpu' | 'none' {
    return this.#data ? 'cpu' : 'none';
  }

  /** `data`, as a promise. */
  async getData(): Promise<TensorDataMap[Type]> {
    return this.data;
  }

  /** A tensor of another shape on the same data. */
  reshape(dims: readonly number[]): Tensor<Type> {
    return new Tensor(this.type, this.data, dims);
  }

  /** Lets go of the data. */
  dispose(): void {
    unread.delete(this);
    this.#data = undefined;
  }

  /** @internal A session's output, whose `data` nothing else refers to. */
  static unread(type: TensorType, data: TensorData, dims: readonly number[]): Tensor {
    const tensor = new Tensor(type, data, dims);
    unread.add(tensor);
    return tensor;
  }

  /** @internal The data, for a session, which changes nothing. */
  peek(): TensorData | undefined {
    return this.#data;
  }
}
