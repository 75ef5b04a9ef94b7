// The header of a .npy file: a magic string, a version, a length, and a Python dict that describes the data.
import type {DataType} from '../core/dtype.js';
import {describe, refuse} from '../core/errors.js';
import {sizeOf} from '../core/shape.js';

export interface Header {
  /** NumPy's code without the byte order, such as `f4` or `U12`. */
  code: string;
  /** The dtype of the tensor that the data gives. */
  dtype: DataType;
  itemBytes: number;
  bigEndian: boolean;
  fortranOrder: boolean;
  shape: number[];
  dataStart: number;
  dataEnd: number;
}

export const CODES = {
  float32: 'f4',
  float64: 'f8',
  int8: 'i1',
  int16: 'i2',
  int32: 'i4',
  int64: 'i8',
  uint8: 'u1',
  uint16: 'u2',
  uint32: 'u4',
  uint64: 'u8',
  bool: 'b1',
  complex64: 'c8',
  complex128: 'c16',
} as const;

const MAGIC = [0x93, 0x4e, 0x55, 0x4d, 0x50, 0x59];
const ALIGNMENT = 64;
/** No header ends later. Only structured dtypes need more than a few hundred bytes. */
export const MAX_HEADER_BYTES = 1 << 20;

/** Codes that no tensor has, and what they are read as. Dates and durations are counts of their unit. */
const NEAREST: Record<string, DataType | undefined> = {f2: 'float32', M8: 'int64', m8: 'int64'};

function typeOf(descr: string): Pick<Header, 'code' | 'dtype' | 'itemBytes' | 'bigEndian'> {
  const withoutUnit = descr.replace(/([mM]8)\[\w+\]$/, '$1');
  const [, order, kind, digits] = /^([<>|=]?)([a-zA-Z])(\d{1,10})$/.exec(withoutUnit) ?? [];
  if (/^[<>|=]?O/.test(descr))
    refuse('the array holds pickled Python objects; pad it or save each part as its own array');
  const code = kind + digits;
  const isString = (kind === 'U' || kind === 'S') && Number(digits) > 0;
  const numeric = NEAREST[code] ?? Object.entries(CODES).find(([, own]) => own === code)?.[0];
  if (!isString && !numeric) {
    refuse(`no tensor holds NumPy's dtype ${describe(descr)}; convert the array with astype before saving it`);
  }
  const itemBytes = Number(digits) * (kind === 'U' ? 4 : 1);
  return {code, dtype: (numeric ?? 'string') as DataType, itemBytes, bigEndian: order === '>'};
}

/** The source text of each value in the dict. */
function fieldsOf(text: string): Map<string, string> {
  if (/['"]descr['"] ?: ?[[(]/.test(text)) {
    refuse('the array is structured, which no tensor can hold; save each field as its own array');
  }
  const fields = new Map<string, string>();
  const field = / ?(['"])(\w+)\1 ?: ?('[^']*'|"[^"]*"|True|False|\([^()]*\)) ?(?:,|(?=}))/y;
  let end = (field.lastIndex = 1);
  for (let match; (match = field.exec(text)); end = field.lastIndex) fields.set(match[2], match[3]);
  const complete = fields.size === 3 && ['descr', 'fortran_order', 'shape'].every((key) => fields.has(key));
  if (text[0] !== '{' || text.slice(end).trim() !== '}' || !complete) {
    refuse(`the header is not a dict of descr, fortran_order and shape: ${describe(text)}`);
  }
  return fields;
}

function shapeOf(tuple: string): number[] {
  const items = tuple.slice(1, -1).split(',');
  const isTuple = tuple[0] === '(' && (items.length > 1 || !items[0].trim());
  if (!items.at(-1)!.trim()) items.pop();
  // Python 2 wrote an L after long integers.
  if (!isTuple || !items.every((item) => /^ ?\d{1,20}L? ?$/.test(item))) {
    refuse(`the header's shape is not a tuple of sizes: ${describe(tuple)}`);
  }
  if (items.length > 16) refuse(`the array has rank ${items.length}, past the limit of 16`);
  const shape = items.map((item) => parseInt(item));
  if (shape.some((length) => length >= 2 ** 31) || sizeOf(shape) >= 2 ** 31) {
    refuse(`the array of shape [${shape}] is too large: the limit is ${2 ** 31 - 1} elements`);
  }
  return shape;
}

/** Reads the header at the start of `bytes`, and checks that its data fits a file of `fileBytes`. */
export function readHeader(bytes: Uint8Array, fileBytes = bytes.length): Header {
  if (!MAGIC.every((byte, i) => bytes[i] === byte || i >= bytes.length)) {
    if (bytes[0] === 0x50 && bytes[1] === 0x4b) refuse('this is a zip archive, not a .npy file; read it with loadNpz');
    refuse(
      `this is ${bytes[0] === 0x80 ? 'a Python pickle, ' : ''}not a .npy file: it lacks the magic string \\x93NUMPY`,
    );
  }
  const truncated = (): never => refuse(`the file is truncated: it ends within the header, at ${fileBytes} bytes`);
  if (bytes.length < 12) truncated();
  const [major, minor] = bytes.subarray(6, 8);
  if (major < 1 || major > 3 || minor) refuse(`format version ${major}.${minor} is unknown; 1.0 to 3.0 can be read`);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const textStart = major === 1 ? 10 : 12;
  const dataStart = textStart + (major === 1 ? view.getUint16(8, true) : view.getUint32(8, true));
  if (dataStart > MAX_HEADER_BYTES) refuse(`the header of ${dataStart} bytes is past the limit of ${MAX_HEADER_BYTES}`);
  if (dataStart > bytes.length) truncated();

  // Versions differ in the encoding, but whatever a tensor can hold is described in ASCII.
  const text = new TextDecoder().decode(bytes.slice(textStart, dataStart));
  const fields = fieldsOf(text.replace(/\s+/g, ' ').trim());
  const order = fields.get('fortran_order')!;
  if (order !== 'True' && order !== 'False') refuse(`the header's fortran_order is not a bool: ${describe(order)}`);
  const type = typeOf(fields.get('descr')!.replace(/^['"]|['"]$/g, ''));
  const shape = shapeOf(fields.get('shape')!);
  const dataEnd = dataStart + sizeOf(shape) * type.itemBytes;
  if (dataEnd > fileBytes) {
    refuse(
      `the file is truncated: shape [${shape}] needs ${dataEnd - dataStart} bytes, but ${fileBytes - dataStart} follow`,
    );
  }
  return {...type, fortranOrder: order === 'True', shape, dataStart, dataEnd};
}

/** A version 1.0 header for little-endian data in C order, spelt as NumPy spells it. */
export function writeHeader(code: string, shape: readonly number[]): Uint8Array {
  const order = /^(S\d+|[biu]1)$/.test(code) ? '|' : '<';
  const tuple = shape.length === 1 ? `${shape[0]},` : shape.join(', ');
  const dict = `{'descr': '${order}${code}', 'fortran_order': False, 'shape': (${tuple}), }`;
  const length = Math.ceil((10 + dict.length + 1) / ALIGNMENT) * ALIGNMENT - 10;
  const text = new TextEncoder().encode(`${dict.padEnd(length - 1)}\n`);
  return Uint8Array.of(...MAGIC, 1, 0, length & 0xff, length >> 8, ...text);
}
