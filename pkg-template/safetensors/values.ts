// Turns the data of an entry into a tensor or a quantized matrix.
import {QuantizedMatrix} from '../core/quantized-matrix.js';
import type {Tensor} from '../core/tensor.js';
import {bytesIn} from '../files/bytes.js';
import {widenHalves} from '../files/halves.js';
import type {Entry} from './header.js';

/** Writes the whole elements in `data`, which start `offset` bytes into the entry's data. */
export function writeElements(tensor: Tensor, {code}: Entry, data: Uint8Array, offset = 0): void {
  const isHalf = code === 'F16' || code === 'BF16';
  const bytes = bytesIn(tensor.view()).subarray(isHalf ? 2 * offset : offset);
  if (isHalf) widenHalves(data, code === 'F16' ? 'float16' : 'bfloat16', bytes);
  // A bool in a file may be any byte, while a tensor's is 0 or 1.
  else if (code === 'BOOL') for (let i = 0; i < data.length; i++) bytes[i] = data[i] && 1;
  else bytes.set(data);
}

/** What was saved as `tensor`. */
export const valueOf = (tensor: Tensor, {quantization}: Entry): Tensor | QuantizedMatrix =>
  quantization ? new QuantizedMatrix(quantization.shape, quantization.format, tensor) : tensor;
