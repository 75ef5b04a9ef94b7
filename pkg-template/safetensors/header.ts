// A safetensors file is the length of its header in 8 bytes, the header in JSON, and then each tensor's little-endian elements.
import {intArray} from '../core/arguments.js';
import type {DataType} from '../core/dtype.js';
import {describe, expected, refuse} from '../core/errors.js';
import {MAX_RANK, sizeOf} from '../core/shape.js';
import {isRecord} from '../data/element.js';
import {checkVersion, quantizationOf, type Metadata, type Quantization} from './quantized.js';

const LENGTH_BYTES = 8;
/** How much of a file `headerEnd` wants to see. */
export const START_BYTES = 32;
/** Room for some 300,000 tensors. Parsing JSON can take dozens of times its size in memory. */
const MAX_HEADER_BYTES = 1 << 25;
const METADATA = '__metadata__';

/**
 * The format's dtypes that tensors can hold, with the bytes of an element. Python's package saves tensors in this order, which
 * keeps each one aligned.
 */
export const FORMATS = new Map<unknown, {dtype: DataType; width: number}>([
  ['U64', {dtype: 'uint64', width: 8}],
  ['I64', {dtype: 'int64', width: 8}],
  ['F64', {dtype: 'float64', width: 8}],
  ['C64', {dtype: 'complex64', width: 8}],
  ['F32', {dtype: 'float32', width: 4}],
  ['U32', {dtype: 'uint32', width: 4}],
  ['I32', {dtype: 'int32', width: 4}],
  ['BF16', {dtype: 'float32', width: 2}],
  ['F16', {dtype: 'float32', width: 2}],
  ['U16', {dtype: 'uint16', width: 2}],
  ['I16', {dtype: 'int16', width: 2}],
  ['I8', {dtype: 'int8', width: 1}],
  ['U8', {dtype: 'uint8', width: 1}],
  ['BOOL', {dtype: 'bool', width: 1}],
]);

/** A tensor in a file. `code` is the format's name for its dtype. */
export interface Entry {
  name: string;
  code: string;
  shape: readonly number[];
  /** Where in the file its data lies. */
  start: number;
  end: number;
  quantization?: Quantization;
}

export interface Header {
  entries: Map<string, Entry>;
  metadata: Metadata;
}

/** What is often found in a model's place, by how it starts. */
const IMPOSTORS: [RegExp, string][] = [
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer: fetch the file itself with `git lfs pull`'],
  [/^\s*<(!doctype|html)/i, 'a web page'],
  [/^PK/, 'a zip archive, as .npz and PyTorch files are'],
  [/^GGUF/, 'a GGUF file'],
];

/** Where the header ends in a file of `size` bytes that starts so. */
export function headerEnd(start: Uint8Array, size: number): number {
  if (size < LENGTH_BYTES) refuse(`the file is cut short: it has ${size} bytes, too few for a header`);
  const length = new DataView(start.buffer, start.byteOffset).getBigUint64(0, true);
  if (length > MAX_HEADER_BYTES) {
    const text = String.fromCharCode(...start.subarray(0, START_BYTES));
    const impostor = IMPOSTORS.find(([pattern]) => pattern.test(text));
    if (impostor) refuse(`the file is not in safetensors format, but ${impostor[1]}`);
    refuse(`the header claims ${length} bytes, past the limit of ${MAX_HEADER_BYTES}`);
  }
  const end = LENGTH_BYTES + Number(length);
  return end > size ? refuse(`the file is cut short: it has ${size} bytes, and its header ends at ${end}`) : end;
}

function parse(json: Uint8Array): Record<string, unknown> {
  let header: unknown;
  try {
    header = JSON.parse(new TextDecoder('utf-8', {fatal: true}).decode(json));
  } catch {
    refuse('the header is not valid JSON in UTF-8');
  }
  return isRecord(header) ? (header as Record<string, unknown>) : expected('the header', 'an object', header);
}

const isCounts = (value: unknown): value is number[] =>
  Array.isArray(value) && value.every((item) => Number.isSafeInteger(item) && item >= 0);

function checkedFields(name: string, fields: unknown) {
  const label = describe(name);
  if (!isRecord(fields)) expected(`the header's entry for ${label}`, 'an object', fields);
  const {dtype: code, shape, data_offsets: offsets} = fields as Record<string, unknown>;
  if (typeof code !== 'string') expected(`the dtype of ${label}`, 'a string', code);
  if (!isCounts(shape)) expected(`the shape of ${label}`, 'a list of whole numbers from 0 up', shape);
  if (!isCounts(offsets) || offsets.length !== 2 || offsets[0] > offsets[1]) {
    expected(`the data_offsets of ${label}`, 'a start and an end', offsets);
  }
  const [[start, end], format] = [offsets, FORMATS.get(code)];
  const needed = format && (shape.includes(0) ? 0 : sizeOf(shape) * format.width);
  if (format && needed !== end - start) {
    refuse(
      `${label}, ${code} of shape ${describe(shape)}, takes ${needed} bytes, but its data_offsets span ${end - start}`,
    );
  }
  return {name, code, shape, start, end};
}

/**
 * What a file of `size` bytes holds, from its bytes up to `headerEnd`, which are not in shared memory. The tensors must cover its
 * data exactly, so that together they are no larger than it.
 */
export function readHeader(bytes: Uint8Array, size: number): Header {
  const {[METADATA]: given, ...members} = parse(bytes.subarray(LENGTH_BYTES));
  const metadata = isRecord(given) ? (given as Metadata) : {};
  checkVersion(metadata);
  const listed = Object.entries(members).map(([name, fields]) => checkedFields(name, fields));
  let covered = 0;
  for (const {name, start, end} of [...listed].sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (start !== covered) {
      const fault = start < covered ? 'so they overlap' : 'which leaves a gap';
      refuse(`the data of ${describe(name)} starts at ${start}, but that before it ends at ${covered}, ${fault}`);
    }
    covered = end;
  }
  const dataBytes = size - bytes.length;
  if (covered > dataBytes && (covered - dataBytes) % 2 ** 32 === 0) {
    refuse(`the file seems to lack a multiple of 4 GiB, as a larger file does in a Blob from Node's fs.openAsBlob`);
  }
  if (covered !== dataBytes) {
    const fault = covered > dataBytes ? 'is cut short' : 'goes on after its last tensor';
    refuse(`the file ${fault}: it has ${dataBytes} bytes of data, and its header describes ${covered}`);
  }
  const entries = new Map<string, Entry>();
  for (const {name, code, shape, start, end} of listed) {
    const quantization = quantizationOf(metadata, name, code, shape);
    entries.set(name, {name, code, shape, start: bytes.length + start, end: bytes.length + end, quantization});
  }
  return {entries, metadata};
}

/** The entry called `name`, which the user gave as `argument`. */
export const entryNamed = <E>(entries: Map<string, E>, name: string, argument: string): E =>
  entries.get(name) ?? expected(argument, `one of ${describe([...entries.keys()])}`, name);

/** The dtype of the tensor that `entry` makes, unless it can make none. */
export function dtypeOf({name, code, shape}: Entry, advice = ''): DataType {
  if (shape.length > MAX_RANK)
    refuse(`${describe(name)} has ${shape.length} axes, past the limit of ${MAX_RANK}${advice}`);
  intArray(shape, `the shape of ${describe(name)}`);
  return (
    FORMATS.get(code)?.dtype ?? refuse(`${describe(name)} has dtype ${describe(code)}, which is not supported${advice}`)
  );
}

const isUnicode = (text: unknown): boolean => typeof text === 'string' && !/\p{Surrogate}/u.test(text);

/** The start of a file in which the data of `entries` follows in their order. */
export function writeHeader(
  entries: readonly {name: string; code: string; shape: readonly number[]; data: Uint8Array}[],
  metadata: Metadata,
): Uint8Array {
  let end = 0;
  // Joined by hand, since an object would move names such as '7' to the front.
  const members = entries.map(({name, code, shape, data}) => {
    if (name === METADATA || !isUnicode(name)) expected('each name', `valid Unicode, and not ${METADATA}`, name);
    return `${JSON.stringify(name)}:${JSON.stringify({dtype: code, shape, data_offsets: [end, (end += data.length)]})}`;
  });
  for (const [key, value] of Object.entries(metadata)) {
    if (!isUnicode(key) || !isUnicode(value))
      expected(`metadata[${describe(key)}]`, 'a string of valid Unicode', value);
  }
  if (Object.keys(metadata).length) members.unshift(`"${METADATA}":${JSON.stringify(metadata)}`);
  const json = new TextEncoder().encode(`{${members.join()}}`);
  // Spaces pad it, so that the data is aligned.
  const length = Math.ceil(json.length / 8) * 8;
  if (length > MAX_HEADER_BYTES) refuse(`the header takes ${length} bytes, past the limit of ${MAX_HEADER_BYTES}`);
  const header = new Uint8Array(LENGTH_BYTES + length).fill(0x20);
  new DataView(header.buffer).setBigUint64(0, BigInt(length), true);
  header.set(json, LENGTH_BYTES);
  return header;
}
