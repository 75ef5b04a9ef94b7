// One array in a .npy file. These run within an op, which frees the intermediate tensors.
import {asTensor} from '../core/convert.js';
import {expected} from '../core/errors.js';
import type {Tensor} from '../core/tensor.js';
import {allocate} from '../core/upload.js';
import {tensor1d} from '../ops/create/values.js';
import {cast} from '../ops/elementwise/cast.js';
import {gather} from '../ops/indexing/gather.js';
import {transpose} from '../ops/layout/shape.js';
import {CODES, readHeader, writeHeader, type Header} from './header.js';
import {readStrings, writeStrings} from './strings.js';

/** The contents of a file, such as a Node `Buffer` or what `Response.arrayBuffer` gives. */
export type Bytes = ArrayBufferView | ArrayBufferLike;

const bytesIn = ({buffer, byteOffset, byteLength}: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

export function asBytes(bytes: unknown): Uint8Array {
  try {
    if (ArrayBuffer.isView(bytes)) return bytesIn(bytes);
    return bytesIn(new DataView(bytes as ArrayBuffer));
  } catch {
    expected('bytes', "a file's contents in a Uint8Array or an ArrayBuffer", bytes);
  }
}

let halfValues: Float32Array | undefined;

/** The value of each of the 65536 bit patterns of a float16. */
function halfTable(): Float32Array {
  return (halfValues ??= new Float32Array(1 << 16).map((_, bits) => {
    const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
    if (exponent === 31) return fraction ? NaN : sign * Infinity;
    return (sign * (exponent ? (1024 + fraction) * (1 << (exponent - 1)) : fraction)) / (1 << 24);
  }));
}

function readNumbers(data: Uint8Array, {code, dtype, bigEndian}: Header, shape: number[]): Tensor {
  const stored = allocate(shape, code === 'f2' ? 'uint16' : dtype === 'bool' ? 'uint8' : dtype);
  const values = stored.view();
  bytesIn(values).set(data);
  if (bigEndian) {
    // Reversing all the bytes swaps each value's, and reversing the values restores their order.
    bytesIn(values).reverse();
    values.reverse();
  }
  if (code === 'f2') return gather(tensor1d(halfTable()), cast(stored, 'int32'));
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
