import {intArray} from '../../core/arguments.js';
import {
  STORAGE,
  dtypeCode,
  isBigInt,
  isComplex,
  storedDtype,
  type DataType,
  type DataTypeMap,
} from '../../core/dtype.js';
import {Refusal, describe, expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Rank, ShapeMap} from '../../core/rank.js';
import {sizeOf, stridesOf} from '../../core/shape.js';
import type {Tensor} from '../../core/tensor.js';
import {checkSize, encoder} from '../../core/upload.js';
import * as rust from '../../generated/exports.js';
import {tensor} from './values.js';

/** One element of a dtype, as JavaScript sees it. */
type Element<D extends DataType> = DataTypeMap[D][number];

/** A string costs a slot on the JavaScript heap, which ends long before a tensor's limit. */
const MAX_STRINGS = 2 ** 25;

function storage(dtype: DataType, shape: number[]): unknown {
  const size = sizeOf(shape);
  if (dtype === 'string') {
    if (size > MAX_STRINGS) refuse(`${size} strings are past the limit of ${MAX_STRINGS} in a buffer`);
    return new Array<string>(size).fill('');
  }
  checkSize(shape, dtype);
  return new STORAGE[dtype](new ArrayBuffer(size * STORAGE[dtype].BYTES_PER_ELEMENT));
}

const prepare = op('buffer', (lengths: unknown, dtype: DataType, values?: ArrayLike<unknown>) => {
  const shape = rust.broadcast_shapes(intArray(lengths, 'shape'), intArray([], 'shape'));
  const size = sizeOf(shape);
  dtypeCode(dtype);
  if (isComplex(dtype)) refuse(`dtype cannot be ${dtype}: fill a buffer for each part, and call tf.complex`);
  if (values != null && (!(Array.isArray(values) || storedDtype(values)) || values.length !== size)) {
    expected('values', `a flat array of ${size} elements`, values);
  }
  return {shape, size, values: values ?? storage(dtype, shape)};
});

const encode = op('TensorBuffer.set', (value: unknown, dtype: DataType): unknown => {
  if (dtype !== 'string') return encoder(dtype, 'value')(value);
  return typeof value === 'string' || storedDtype(value) === 'uint8' ? value : expected('value', 'a string', value);
});

/** Elements in JavaScript's own memory, to be set one by one and then turned into a tensor. It needs no disposing. */
export class TensorBuffer<out R extends Rank = Rank, D extends DataType = 'float32'> {
  /** The length of each axis. */
  readonly shape: ShapeMap[R];
  /** The number of elements. */
  readonly size: number;
  /** How many elements apart neighbours are on each axis but the last, where it is 1. */
  readonly strides: number[];
  /** The elements in row-major order, which may be changed in place. */
  values: DataTypeMap[D];

  constructor(
    shape: readonly number[],
    /** The type of the elements. */
    readonly dtype: D,
    values?: DataTypeMap[D],
  ) {
    const prepared = prepare(shape, dtype, values);
    this.shape = prepared.shape as ShapeMap[R];
    this.size = prepared.size;
    this.values = prepared.values as DataTypeMap[D];
    this.strides = stridesOf(this.shape);
  }

  /** The number of axes. */
  get rank(): number {
    return this.shape.length;
  }

  /** Stores `value` at the given coordinates. */
  set(value: Element<D> | boolean, ...locs: number[]): void {
    const index = this.checkedIndex(locs, 'set');
    const {dtype} = this;
    const storable = typeof value === 'number' && dtype !== 'bool' && dtype !== 'string' && !isBigInt(dtype);
    (this.values as unknown[])[index] = storable ? value : encode(value, dtype);
  }

  /** The element at the given coordinates. */
  get(...locs: number[]): Element<D> {
    return this.values[this.checkedIndex(locs, 'get')];
  }

  /** The place in `values` of the given coordinates. */
  locToIndex(locs: readonly number[]): number {
    return this.checkedIndex(locs, 'locToIndex');
  }

  /** The coordinates of a place in `values`. */
  indexToLoc(index: number): number[] {
    if (!Number.isInteger(index) || index < 0 || index >= this.size) {
      throw new Refusal(
        `index ${describe(index)} does not lie within shape [${this.shape}]`,
        'TensorBuffer.indexToLoc',
      );
    }
    return this.shape.map((length, axis) => Math.floor(index / (this.strides[axis] ?? 1)) % length);
  }

  /** A tensor with a copy of the elements as they are now. */
  toTensor(): Tensor<R> {
    return tensor(this.values, this.shape, this.dtype);
  }

  /** As in tfjs, no coordinates at all mean the first element of a vector. */
  private checkedIndex(locs: readonly number[], method: string): number {
    const {shape} = this;
    if (locs?.length === 0 && shape.length === 1) locs = [0];
    let valid = locs?.length === shape.length;
    let index = 0;
    for (let axis = 0; valid && axis < shape.length; axis++) {
      valid = Number.isInteger(locs[axis]) && locs[axis] >= 0 && locs[axis] < shape[axis];
      if (valid) index = index * shape[axis] + locs[axis];
    }
    if (valid) return index;
    throw new Refusal(`coordinates ${describe(locs)} do not lie within shape [${shape}]`, `TensorBuffer.${method}`);
  }
}

/**
 * A mutable buffer over `values`, which are not copied, or over zeros.
 * @example
 * const cells = tf.buffer([2, 2]);
 * cells.set(5, 1, 0);
 * cells.toTensor().print();
 */
export function buffer<R extends Rank, D extends DataType = 'float32'>(
  shape: readonly number[],
  dtype?: D,
  values?: DataTypeMap[D],
): TensorBuffer<R, D> {
  return new TensorBuffer(shape, dtype ?? ('float32' as D), values);
}
