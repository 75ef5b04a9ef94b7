// One array in a .npy file. These run within an op, which frees the intermediate tensors.
import {asTensor} from '../core/convert.js';
import type {Tensor} from '../core/tensor.js';
import {allocate} from '../core/upload.js';
import {bytesIn} from '../files/bytes.js';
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

export function writeArray(value: unknown, name: string): Uint8Array<ArrayBuffer> {
  const tensor = asTensor(value, name);
  const [code, data] = tensor.dtype === 'string' ? writeStrings(tensor) : [CODES[tensor.dtype], bytesIn(tensor.view())];
  const header = writeHeader(code, tensor.shape);
  const file = new Uint8Array(header.length + data.length);
  file.set(header);
  file.set(data, header.length);
  return file;
}
