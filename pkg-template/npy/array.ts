// One array in a .npy file. These run within an op, which frees the intermediate tensors.
import {refuse} from '../core/errors.js';
import type {Tensor} from '../core/tensor.js';
import {allocate} from '../core/upload.js';
import {bytesIn} from '../files/bytes.js';
import {asGiven} from '../files/given.js';
import {widenHalves} from '../files/halves.js';
import {cast} from '../ops/elementwise/cast.js';
import {transpose} from '../ops/layout/shape.js';
import {CODES, readHeader, writeHeader, type Header} from './header.js';
import {readStrings, writeStrings} from './strings.js';

function readNumbers(data: Uint8Array, {code, dtype, bigEndian}: Header, shape: number[]): Tensor {
  const stored = allocate(shape, dtype === 'bool' ? 'uint8' : dtype);
  const values = stored.view();
  if (code === 'f2') {
    widenHalves(data, 'float16', bytesIn(values), bigEndian);
    return stored;
  }
  bytesIn(values).set(data);
  if (bigEndian) {
    // Reversing all the bytes swaps each value's, and reversing the values restores their order.
    bytesIn(values).reverse();
    values.reverse();
  }
  // A bool in a file may be any byte, while a tensor's is 0 or 1.
  return dtype === 'bool' ? cast(stored, 'bool') : stored;
}

export function readArray(bytes: Uint8Array): Tensor {
  const header = readHeader(bytes);
  const data = bytes.subarray(header.dataStart, header.dataEnd);
  const shape = header.fortranOrder ? [...header.shape].reverse() : header.shape;
  const tensor = header.dtype === 'string' ? allocate(shape, 'string') : readNumbers(data, header, shape);
  if (header.dtype === 'string') readStrings(data, header, tensor);
  return header.fortranOrder ? transpose(tensor) : tensor;
}

/** A .npy file whose size is known before it is written. */
export interface PlannedFile {
  size: number;
  write(): Uint8Array<ArrayBuffer>;
}

export function planArray(value: unknown, name: string): PlannedFile {
  const tensor = asGiven(value, name);
  const [code, strings] = tensor.dtype === 'string' ? writeStrings(tensor) : [CODES[tensor.dtype]];
  const data = (): Uint8Array => strings ?? bytesIn(tensor.view());
  const header = writeHeader(code, tensor.shape);
  const size = header.length + data().length;
  function write(): Uint8Array<ArrayBuffer> {
    const file = new Uint8Array(size);
    file.set(header);
    file.set(data(), header.length);
    return file;
  }
  return {size, write: () => withRoomFor(size, write)};
}

/** Runs `write`, which makes a file of `size` bytes. An engine may refuse an array of any size. */
export function withRoomFor<T>(size: number, write: () => T): T {
  try {
    return write();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    refuse(`out of memory: the engine has no room for a file of ${size} bytes`);
  }
}
