// The format in which the Hugging Face hub keeps weights. This is an entry point of its own, like NumPy's files.
import '../methods.js';

import type {DataType} from '../core/dtype.js';
import {describe, expected, refuse} from '../core/errors.js';
import {op} from '../core/op.js';
import type {Tensor, TensorInput} from '../core/tensor.js';
import {allocate} from '../core/upload.js';
import {optionsOf} from '../data/checks.js';
import {isRecord} from '../data/element.js';
import {asBytes, bytesIn, type Bytes} from '../files/bytes.js';
import {asGiven} from '../files/given.js';
import {widenHalves} from '../files/halves.js';
import {FORMATS, dtypeOf, readEntries, writeHeader, type Entry} from './header.js';

export type {Bytes};

/** The longest typed array that Node 20 makes. One tensor may be saved under many names. */
const MAX_FILE_BYTES = 2 ** 32;

export interface LoadSafetensorsOptions {
  /** The tensors to read. The others may have any dtype, and take no memory. By default all are read. */
  names?: readonly string[];
}

function readTensor({code, shape, data}: Entry, dtype: DataType): Tensor {
  const tensor = allocate(shape, dtype);
  const bytes = bytesIn(tensor.view());
  if (code === 'F16' || code === 'BF16') widenHalves(data, code === 'F16' ? 'float16' : 'bfloat16', bytes);
  // A bool in a file may be any byte, while a tensor's is 0 or 1.
  else if (code === 'BOOL') for (let i = 0; i < data.length; i++) bytes[i] = data[i] && 1;
  else bytes.set(data);
  return tensor;
}

/**
 * The tensors in a .safetensors file, by name. float16 and bfloat16 widen to float32. `tf.dispose` of the result frees them all.
 * @example
 * const {weight} = loadSafetensors(saveSafetensors({weight: tf.eye(2), bias: tf.zeros([2])}), {names: ['weight']});
 */
export const loadSafetensors = op(
  'loadSafetensors',
  (bytes: Bytes, options: LoadSafetensorsOptions = {}): Record<string, Tensor> => {
    const {names} = optionsOf(options, 'names');
    if (names !== undefined && !Array.isArray(names)) expected('names', 'a list', names);
    const all = new Map(readEntries(asBytes(bytes)).map((entry) => [entry.name, entry]));
    const chosen = new Map<Entry, DataType>();
    for (const name of names ?? all.keys()) {
      const entry = all.get(name) ?? expected('each name', `one of ${describe([...all.keys()])}`, name);
      chosen.set(entry, dtypeOf(entry));
    }
    return Object.fromEntries([...chosen].map(([entry, dtype]) => [entry.name, readTensor(entry, dtype)]));
  },
);

/** The contents of a .safetensors file that holds `tensors`, which may have any dtype but string. */
export const saveSafetensors = op(
  'saveSafetensors',
  (tensors: Readonly<Record<string, TensorInput>>): Uint8Array<ArrayBuffer> => {
    if (!isRecord(tensors)) expected('tensors', 'an object of tensors by name', tensors);
    const codes = [...FORMATS.keys()] as string[];
    const sorted = Object.keys(tensors)
      .sort()
      .map((name) => {
        const label = `tensors[${describe(name)}]`;
        const tensor = asGiven(tensors[name], label);
        const place = codes.findIndex((code) => FORMATS.get(code)?.dtype === tensor.dtype);
        return place < 0 ? refuse(`${label} has dtype ${tensor.dtype}, which the format lacks`) : {name, tensor, place};
      })
      .sort((a, b) => a.place - b.place);
    // Views are taken only now, since making a tensor may move the memory.
    const entries = sorted.map(({name, tensor, place}) => ({
      name,
      code: codes[place],
      shape: tensor.shape,
      data: bytesIn(tensor.view()),
    }));
    const pieces = [writeHeader(entries), ...entries.map(({data}) => data)];
    const size = pieces.reduce((sum, {length}) => sum + length, 0);
    if (size > MAX_FILE_BYTES) refuse(`the file would take ${size} bytes, past the limit of ${MAX_FILE_BYTES}`);
    const file = new Uint8Array(size);
    let at = 0;
    for (const piece of pieces) {
      file.set(piece, at);
      at += piece.length;
    }
    return file;
  },
);
