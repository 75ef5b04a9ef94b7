import * as wasm from '../generated/wasm.js';
import {
  STORAGE,
  isBigInt,
  isComplex,
  type DataType,
  type DataTypeMap,
  type NumericDataType,
  type TypedArray,
} from './dtype.js';
import {Refusal} from './errors.js';
import {format, summarise} from './format.js';
import {viewOf} from './heap.js';
import {checkHeapRoom, nested, withoutBigInts} from './nested.js';
import {free} from './ownership.js';
import type {ArrayMap, Rank, ShapeMap} from './rank.js';
import {stridesOf} from './shape.js';
import {bytesOf, textReader} from './strings.js';
import {tracing} from './tracing.js';

/** One value. A `Uint8Array` is an encoded string. */
export type ScalarLike = number | bigint | boolean | string | Uint8Array;
/** Arrays of values, nested to any depth. */
export type RecursiveArray<T> = (T | RecursiveArray<T>)[];
/** Values that any op accepts in place of a tensor. */
export type TensorLike = ScalarLike | TypedArray | readonly TensorLike[];
export type TensorInput<T extends Tensor = Tensor> = T | TensorLike;

type Json = number | string | RecursiveArray<number | string>;

let nextId = 0;

/** @internal No tensor made so far has this id or a greater one. */
export const nextTensorId = (): number => nextId;

/** An immutable array of any rank, whose elements live in wasm memory until it is disposed. */
export class Tensor<out R extends Rank = Rank> {
  /** The length of each axis. */
  declare readonly shape: ShapeMap[R];
  /** The type of the elements. */
  declare readonly dtype: DataType;
  /** The number of elements. */
  declare readonly size: number;
  /** Unique, and greater for a later tensor. */
  declare readonly id: number;
  /** Whether `keep` has exempted it from `tidy`. */
  declare kept: boolean;
  /** @internal The number by which Rust knows it: 0 once it is disposed, and negative while its op is deferred. */
  declare handle: number;
  /** @internal Whether the garbage collector will free it. */
  declare collectable: boolean;

  /** @internal */
  constructor(shape: ShapeMap[R], dtype: DataType, size: number, handle: number) {
    if (!handle) throw new Refusal('tensors come from tf.tensor() and other ops, not from `new`', 'Tensor');
    this.shape = shape;
    this.dtype = dtype;
    this.size = size;
    this.id = nextId++;
    this.kept = false;
    this.handle = handle;
    this.collectable = false;
  }

  /** The number of axes. */
  get rank(): number {
    return this.shape.length;
  }

  /** How many elements apart neighbours are on each axis but the last, where it is 1. */
  get strides(): number[] {
    return stridesOf(this.shape);
  }

  /** Whether its memory has been freed. */
  get isDisposed(): boolean {
    return this.handle === 0;
  }

  get [Symbol.toStringTag](): string {
    return 'Tensor';
  }

  /** @internal The elements where they lie, for the op `caller`. Valid until the next call into wasm. */
  view(caller = 'dataSync'): TypedArray {
    if (this.isDisposed) throw new Refusal('the tensor is disposed', caller);
    const handle = tracing.tracer?.read(this) ?? this.handle;
    return viewOf(this.dtype, wasm.address_of(handle), this.size);
  }

  /**
   * A copy of the elements in row-major order, which is the caller's to keep.
   * @example
   * console.log(tf.tensor([[1, 2], [3, 4]]).dataSync()); // → Float32Array(4) [1, 2, 3, 4]
   */
  dataSync<D extends DataType = NumericDataType>(): DataTypeMap[D] {
    const view = this.view();
    if (this.dtype !== 'string') return new STORAGE[this.dtype](view) as DataTypeMap[D];
    checkHeapRoom(this, 'dataSync', this.size, 1);
    return Array.from(view as Uint32Array, textReader()) as DataTypeMap[D];
  }

  /** Like `dataSync`, as a promise. */
  async data<D extends DataType = NumericDataType>(): Promise<DataTypeMap[D]> {
    return this.dataSync<D>();
  }

  /** @internal */
  bytesSync(): Uint8Array | Uint8Array[] {
    const view = this.view('bytes');
    if (this.dtype !== 'string') return new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice();
    checkHeapRoom(this, 'bytes', this.size, this.size);
    return Array.from(view as Uint32Array, bytesOf);
  }

  /** A copy of the elements' bytes; for strings, those of each string. */
  async bytes(): Promise<Uint8Array | Uint8Array[]> {
    return this.bytesSync();
  }

  /**
   * The elements as nested arrays. Bools are 0 and 1, and each complex number is two entries of its row.
   * @example
   * console.log(tf.eye(2).arraySync()); // → [[1, 0], [0, 1]]
   */
  arraySync<T extends number | bigint | string = number>(): ArrayMap<T>[R] {
    return nested(this) as ArrayMap<T>[R];
  }

  /** Like `arraySync`, as a promise. */
  async array<T extends number | bigint | string = number>(): Promise<ArrayMap<T>[R]> {
    return this.arraySync<T>();
  }

  /** The values laid out in rows, with the middle of long axes left out. `verbose` adds the dtype, rank and shape. */
  toString(verbose = false): string {
    return format(this, verbose);
  }

  /**
   * What `JSON.stringify` writes. `values` are those of `arraySync`, with numbers for BigInts, or digits as text past 2^53.
   * @example
   * console.log(JSON.stringify(tf.tensor([[1, 2]]))); // → {"shape":[1,2],"dtype":"float32","values":[[1,2]]}
   */
  toJSON(): {shape: number[]; dtype: DataType; values: Json} {
    const values = nested(this, 'toJSON');
    return {
      shape: [...this.shape],
      dtype: this.dtype,
      values: (isBigInt(this.dtype) ? withoutBigInts(values) : values) as Json,
    };
  }

  /** As in NumPy, a tensor of one number stands for it in `x > 2` or `Number(x)`. Where text may be meant, it is `toString`. */
  [Symbol.toPrimitive](hint: string): number | bigint | string {
    if (hint !== 'number' || this.dtype === 'string') return this.toString();
    if (this.size !== 1 || isComplex(this.dtype)) {
      const advice = 'compare with an op such as greater, and reduce with any or all';
      throw new Refusal(`${this.dtype} [${this.shape}] is not one real number; ${advice}`, 'Tensor');
    }
    const value = this.view('Tensor')[0];
    return typeof value === 'bigint' && !Number.isSafeInteger(Number(value)) ? value : Number(value);
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return summarise(this, this.isDisposed);
  }

  /** Logs `toString`. */
  print(verbose = false): void {
    console.log(this.toString(verbose));
  }

  /** Frees the tensor's memory, unless another tensor shares it. Disposing twice is harmless. */
  dispose(): void {
    free(this);
  }

  /** Lets `using` dispose of it. */
  declare [Symbol.dispose]: () => void;
}

// Engines without `using` lack the symbol, and transpilers fall back on this one.
Tensor.prototype[(Symbol.dispose ?? Symbol.for('Symbol.dispose')) as typeof Symbol.dispose] = function () {
  this.dispose();
};

export type Scalar = Tensor<Rank.R0>;
export type Tensor1D = Tensor<Rank.R1>;
export type Tensor2D = Tensor<Rank.R2>;
export type Tensor3D = Tensor<Rank.R3>;
export type Tensor4D = Tensor<Rank.R4>;
export type Tensor5D = Tensor<Rank.R5>;
export type Tensor6D = Tensor<Rank.R6>;
