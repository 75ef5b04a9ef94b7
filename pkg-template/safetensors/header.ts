// A safetensors file is the length of its header in 8 bytes, the header in JSON, and then each tensor's little-endian elements.
import {intArray} from '../core/arguments.js';
import type {DataType} from '../core/dtype.js';
import {describe, expected, refuse} from '../core/errors.js';
import {MAX_RANK, sizeOf} from '../core/shape.js';
import {isRecord} from '../data/element.js';

const LENGTH_BYTES = 8;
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
  data: Uint8Array;
}

/** What is often found in a model's place, by how it starts. */
const IMPOSTORS: [RegExp, string][] = [
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer: fetch the file itself with `git lfs pull`'],
  [/^\s*<(!doctype|html)/i, 'a web page'],
  [/^PK/, 'a zip archive, as .npz and PyTorch files are'],
  [/^GGUF/, 'a GGUF file'],
];

function parse(file: Uint8Array): [header: object, data: Uint8Array] {
  if (file.length < LENGTH_BYTES) refuse(`the file has ${file.length} bytes, too few for a header`);
  const length = new DataView(file.buffer, file.byteOffset).getBigUint64(0, true);
  if (length > MAX_HEADER_BYTES) {
    const start = String.fromCharCode(...file.subarray(0, 32));
    const impostor = IMPOSTORS.find(([pattern]) => pattern.test(start));
    if (impostor) refuse(`the file is not in safetensors format, but ${impostor[1]}`);
    refuse(`the header claims ${length} bytes, past the limit of ${MAX_HEADER_BYTES}`);
  }
  const end = LENGTH_BYTES + Number(length);
  if (end > file.length) refuse(`the file is cut short: it has ${file.length} bytes, and its header ends at ${end}`);
  let header: unknown;
  try {
    // A copy, as browsers do not decode shared memory.
    header = JSON.parse(
      new TextDecoder('utf-8', {fatal: true}).decode(new Uint8Array(file.subarray(LENGTH_BYTES, end))),
    );
  } catch {
    refuse('the header is not valid JSON in UTF-8');
  }
  return [isRecord(header) ? header : expected('the header', 'an object', header), file.subarray(end)];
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

/** Every tensor in the file. They must cover its data exactly, so that together they are no larger than it. */
export function readEntries(file: Uint8Array): Entry[] {
  const [header, data] = parse(file);
  const entries = Object.entries(header).flatMap(([name, fields]) =>
    name === METADATA ? [] : checkedFields(name, fields),
  );
  let covered = 0;
  for (const {name, start, end} of [...entries].sort((a, b) => a.start - b.start || a.end - b.end)) {
    if (start !== covered)
      refuse(`the data of ${describe(name)} starts at ${start}, but that before it ends at ${covered}`);
    covered = end;
  }
  if (covered !== data.length) {
    const fault = covered > data.length ? 'is cut short' : 'goes on after its last tensor';
    refuse(`the file ${fault}: it has ${data.length} bytes of data, and its header describes ${covered}`);
  }
  return entries.map(({name, code, shape, start, end}) => ({name, code, shape, data: data.subarray(start, end)}));
}

/** The dtype of the tensor that `entry` makes, unless it can make none. */
export function dtypeOf({name, code, shape}: Entry): DataType {
  const advice = 'to leave it out, list the others in {names}';
  if (shape.length > MAX_RANK)
    refuse(`${describe(name)} has ${shape.length} axes, past the limit of ${MAX_RANK}; ${advice}`);
  intArray(shape, `the shape of ${describe(name)}`);
  return (
    FORMATS.get(code)?.dtype ??
    refuse(`${describe(name)} has dtype ${describe(code)}, which is not supported; ${advice}`)
  );
}

/** The start of a file in which the data of `entries` follows in their order. */
export function writeHeader(entries: readonly Entry[]): Uint8Array {
  let end = 0;
  // Joined by hand, since an object would move names such as '7' to the front.
  const members = entries.map(({name, code, shape, data}) => {
    if (name === METADATA || /\p{Surrogate}/u.test(name))
      expected('each name', `valid Unicode, and not ${METADATA}`, name);
    return `${JSON.stringify(name)}:${JSON.stringify({dtype: code, shape, data_offsets: [end, (end += data.length)]})}`;
  });
  const json = new TextEncoder().encode(`{${members.join()}}`);
  // Spaces pad it, so that the data is aligned.
  const length = Math.ceil(json.length / 8) * 8;
  if (length > MAX_HEADER_BYTES) refuse(`the header takes ${length} bytes, past the limit of ${MAX_HEADER_BYTES}`);
  const header = new Uint8Array(LENGTH_BYTES + length).fill(0x20);
  new DataView(header.buffer).setBigUint64(0, BigInt(length), true);
  header.set(json, LENGTH_BYTES);
  return header;
}
