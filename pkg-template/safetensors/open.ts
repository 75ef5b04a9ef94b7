// Reads files that stay on disk, or wherever else a `Blob` keeps them.
import type {DataType} from '../core/dtype.js';
import {Refusal, describe, expected, refuse} from '../core/errors.js';
import {op} from '../core/op.js';
import type {QuantizedMatrix} from '../core/quantized-matrix.js';
import type {Tensor} from '../core/tensor.js';
import {allocate} from '../core/upload.js';
import {FORMATS, START_BYTES, dtypeOf, entryNamed, headerEnd, readHeader, type Entry, type Header} from './header.js';
import {valueOf, writeElements} from './values.js';

/** A tensor is read in pieces of this size, which is whole elements of any dtype. */
const PIECE_BYTES = 1 << 23;

export interface SafetensorsEntry {
  /** That of the tensor which `load` gives; 'quantized' for a `QuantizedMatrix`; the file's own name for one that cannot be loaded. */
  dtype: DataType | 'quantized' | (string & {});
  shape: number[];
}

export interface SafetensorsFile {
  /** By name. */
  entries: Record<string, SafetensorsEntry>;
  /** The header's `__metadata__`, or that of all shards together. */
  metadata: Record<string, string>;
  /** Reads one tensor or quantized matrix, which the caller must dispose of. */
  load<T extends Tensor | QuantizedMatrix = Tensor>(name: string): Promise<T>;
}

/** Like `op`, it puts `name` in front of a refusal, and then `place`. */
async function refusingAs<T>(name: string, work: () => Promise<T>, place = ''): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(place + error.reason, name) : error;
  }
}

async function read(blob: Blob, start: number, end: number): Promise<Uint8Array> {
  const bytes = new Uint8Array(await blob.slice(start, end).arrayBuffer());
  return bytes.length === end - start
    ? bytes
    : refuse(`the file is cut short: it has no bytes from ${start} to ${end}`);
}

async function headerOf(blob: Blob): Promise<Header> {
  const end = headerEnd(await read(blob, 0, Math.min(START_BYTES, blob.size)), blob.size);
  return readHeader(await read(blob, 0, end), blob.size);
}

const allocateFor = op('load', (entry: Entry): Tensor => allocate(entry.shape, dtypeOf(entry)));

async function load(entry: Entry & {blob: Blob}): Promise<Tensor | QuantizedMatrix> {
  const {blob, start, end} = entry;
  const tensor = allocateFor(entry);
  try {
    for (let at = start; at < end; at += PIECE_BYTES) {
      writeElements(tensor, entry, await read(blob, at, Math.min(end, at + PIECE_BYTES)), at - start);
    }
  } catch (error) {
    tensor.dispose();
    throw error;
  }
  return valueOf(tensor, entry);
}

function described({code, shape, quantization}: Entry): SafetensorsEntry {
  if (quantization) return {dtype: 'quantized', shape: [...quantization.shape]};
  return {dtype: FORMATS.get(code)?.dtype ?? code, shape: [...shape]};
}

async function open(source: Blob | readonly Blob[]): Promise<SafetensorsFile> {
  const blobs: readonly Blob[] = Array.isArray(source) ? source : [source];
  const entries = new Map<string, Entry & {blob: Blob; shard: number}>();
  const metadata: Record<string, string>[] = [];
  for (const [shard, blob] of (blobs.length ? blobs : [undefined]).entries()) {
    if (!(blob instanceof Blob)) expected('source', 'a Blob, or a list of one or more', source);
    const header = await refusingAs('', () => headerOf(blob), blobs.length > 1 ? `in source[${shard}], ` : '');
    for (const [name, entry] of header.entries) {
      const earlier = entries.get(name);
      if (earlier) refuse(`${describe(name)} is in two shards, source[${earlier.shard}] and source[${shard}]`);
      entries.set(name, {...entry, blob, shard});
    }
    metadata.push(header.metadata);
  }
  // Loads take turns, so that only one piece is in memory however many are asked for at once.
  let last: Promise<unknown> = Promise.resolve();
  return {
    entries: Object.fromEntries(Array.from(entries, ([name, entry]) => [name, described(entry)])),
    metadata: Object.fromEntries(metadata.flatMap(Object.entries)),
    load<T>(name: string) {
      const loaded = last.then(() => refusingAs('load', async () => load(entryNamed(entries, name, 'name'))));
      // The queue keeps neither a result nor an error.
      last = loaded.then(
        () => {},
        () => {},
      );
      return loaded as Promise<T>;
    },
  };
}

/**
 * Reads the header of a .safetensors file, or those of a model's shards, and gives a way to load one tensor at a time. In Node,
 * `fs.openAsBlob(path)` makes a `Blob` of a file without reading it.
 * @example
 * const file = await openSafetensors(new Blob([saveSafetensors({weight: tf.eye(2)})]));
 * (await file.load('weight')).print();
 */
export function openSafetensors(source: Blob | readonly Blob[]): Promise<SafetensorsFile> {
  return refusingAs('openSafetensors', () => open(source));
}
