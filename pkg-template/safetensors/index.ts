// The format in which the Hugging Face hub keeps weights. This is an entry point of its own, like NumPy's files.
import '../methods.js';

import {optionsOf} from '../core/arguments.js';
import type {DataType} from '../core/dtype.js';
import {describe, expected, refuse} from '../core/errors.js';
import {op} from '../core/op.js';
import {QuantizedMatrix} from '../core/quantized-matrix.js';
import type {Tensor, TensorInput} from '../core/tensor.js';
import {allocate} from '../core/upload.js';
import {isRecord} from '../data/element.js';
import {asBytes, bytesIn, type Bytes} from '../files/bytes.js';
import {asGiven} from '../files/given.js';
import {FORMATS, dtypeOf, entryNamed, headerEnd, readHeader, writeHeader, type Entry, type Header} from './header.js';
import {withMatrices} from './quantized.js';
import {valueOf, writeElements} from './values.js';

export {openSafetensors, type SafetensorsEntry, type SafetensorsFile} from './open.js';
export type {Bytes};

/** The longest typed array that Node 20 makes. One tensor may be saved under many names. */
const MAX_FILE_BYTES = 2 ** 32;

export interface LoadSafetensorsOptions {
  /** The tensors to read. The others may have any dtype, and take no memory. By default all are read. */
  names?: readonly string[];
}

export interface SaveSafetensorsOptions {
  /** Texts by name, for the header's `__metadata__`. */
  metadata?: Readonly<Record<string, string>>;
}

/** The header that was last read from each buffer, with its own copy of the bytes, as the buffer may be filled again. */
const known = new WeakMap<ArrayBufferLike, {bytes: Uint8Array; size: number; header: Header}>();

function startsWith(file: Uint8Array, start: Uint8Array): boolean {
  const [a, b] = [file, start].map(({buffer, byteOffset}) => new DataView(buffer, byteOffset));
  const last = start.length - 4;
  for (let at = 0; at < last; at += 4) if (a.getInt32(at, true) !== b.getInt32(at, true)) return false;
  return a.getInt32(last, true) === b.getInt32(last, true);
}

/** Comparing a header takes far less time than parsing it, which counts when a file is loaded name by name. */
function headerOf(file: Uint8Array): Header {
  const last = known.get(file.buffer);
  if (last?.size === file.length && startsWith(file, last.bytes)) return last.header;
  const bytes = file.slice(0, headerEnd(file, file.length));
  const header = readHeader(bytes, file.length);
  known.set(file.buffer, {bytes, size: file.length, header});
  return header;
}

/**
 * The tensors and quantized matrices in a .safetensors file, by name. float16 and bfloat16 widen to float32. `tf.dispose` of the
 * result frees them all.
 * @example
 * const {weight} = loadSafetensors(saveSafetensors({weight: tf.eye(2), bias: tf.zeros([2])}), {names: ['weight']});
 */
export const loadSafetensors = op(
  'loadSafetensors',
  <T extends Tensor | QuantizedMatrix = Tensor>(
    bytes: Bytes,
    options: LoadSafetensorsOptions = {},
  ): Record<string, T> => {
    const {names} = optionsOf(options, 'names');
    if (names !== undefined && !Array.isArray(names)) expected('names', 'a list', names);
    const file = asBytes(bytes);
    const {entries} = headerOf(file);
    const chosen = new Map<Entry, DataType>();
    for (const name of names ?? entries.keys()) {
      const entry = entryNamed(entries, name, 'each name');
      chosen.set(entry, dtypeOf(entry, '; to leave it out, list the others in {names}'));
    }
    const loaded = Array.from(chosen, ([entry, dtype]) => {
      const tensor = allocate(entry.shape, dtype);
      writeElements(tensor, entry, file.subarray(entry.start, entry.end));
      return [entry.name, valueOf(tensor, entry) as T] as const;
    });
    return Object.fromEntries(loaded);
  },
);

/**
 * The contents of a .safetensors file that holds `tensors`, which may be quantized matrices, or have any dtype but string
 * and complex128.
 */
export const saveSafetensors = op(
  'saveSafetensors',
  (
    tensors: Readonly<Record<string, TensorInput | QuantizedMatrix>>,
    options: SaveSafetensorsOptions = {},
  ): Uint8Array<ArrayBuffer> => {
    if (!isRecord(tensors)) expected('tensors', 'an object of tensors by name', tensors);
    const metadata = optionsOf(options, 'metadata').metadata ?? {};
    if (!isRecord(metadata)) expected('metadata', 'an object of strings by name', metadata);
    const matrices: [string, QuantizedMatrix][] = [];
    const codes = [...FORMATS.keys()] as string[];
    const sorted = Object.keys(tensors)
      .sort()
      .map((name) => {
        const label = `tensors[${describe(name)}]`;
        const value = tensors[name];
        if (value instanceof QuantizedMatrix) matrices.push([name, value]);
        const tensor = asGiven(value instanceof QuantizedMatrix ? value.panels : value, label);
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
    const pieces = [writeHeader(entries, withMatrices(metadata, matrices)), ...entries.map(({data}) => data)];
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
