// Reads a zip archive. fflate's own reader cuts a member off at its declared size and checks no checksum, so it would
// give wrong data for a damaged file. Only its inflater and its CRC are used.
import {Inflate, ZipPassThrough} from 'fflate';
import {Refusal, describe, refuse} from '../core/errors.js';

export interface Member {
  name: string;
  /** The declared size once extracted. */
  size: number;
  crc: number;
  deflated: boolean;
  /** As it lies in the archive. */
  data: Uint8Array;
}

const SIGNATURE = {
  local: 0x04034b50,
  entry: 0x02014b50,
  end: 0x06054b50,
  end64: 0x06064b50,
  locator64: 0x07064b50,
};
const [STORED, DEFLATED] = [0, 8];
/** In a size or an offset, this says that the value is in the ZIP64 extra field. */
const SEE_EXTRA = 0xffffffff;
/** Deflate's best: a match of 258 bytes in two bits. */
const MAX_RATIO = 1032;

const damaged = (what: string): never => refuse(`the archive is truncated or damaged: ${what}`);

/** Reads the little-endian number of `length` bytes at `at`. */
function numberAt(bytes: Uint8Array, at: number, length: number): number {
  if (at < 0 || at + length > bytes.length) damaged('its directory points outside the file');
  let value = 0;
  for (let i = length - 1; i >= 0; i--) value = value * 256 + bytes[at + i];
  return value;
}

const nameAt = (bytes: Uint8Array, start: number, end: number): string =>
  new TextDecoder().decode(bytes.slice(start, end));

function findDirectory(bytes: Uint8Array): {count: number; start: number} {
  if (bytes[0] === 0x93) refuse('this is a .npy file, not an archive; read it with loadNpy');
  // The last record takes 22 bytes, and a comment of up to 65535 may follow.
  for (let end = bytes.length - 22; end >= Math.max(0, bytes.length - 22 - 0xffff); end--) {
    if (numberAt(bytes, end, 4) !== SIGNATURE.end) continue;
    if (end < 20 || numberAt(bytes, end - 20, 4) !== SIGNATURE.locator64) {
      return {count: numberAt(bytes, end + 10, 2), start: numberAt(bytes, end + 16, 4)};
    }
    const end64 = numberAt(bytes, end - 12, 8);
    if (numberAt(bytes, end64, 4) !== SIGNATURE.end64) damaged('its ZIP64 directory is missing');
    return {count: numberAt(bytes, end64 + 32, 8), start: numberAt(bytes, end64 + 48, 8)};
  }
  return bytes[0] === 0x50 && bytes[1] === 0x4b
    ? damaged('its directory is missing')
    : refuse('this is not a zip archive');
}

/** `values` with those that did not fit 32 bits read from the extra fields. */
function widened(values: number[], extra: Uint8Array): number[] {
  let at = 0;
  while (at + 4 <= extra.length && numberAt(extra, at, 2) !== 1) at += 4 + numberAt(extra, at + 2, 2);
  let next = at + 4;
  return values.map((value) => (value === SEE_EXTRA ? numberAt(extra, (next += 8) - 8, 8) : value));
}

function readEntry(bytes: Uint8Array, start: number): [Member, next: number] {
  const field = (offset: number, length: number): number => numberAt(bytes, start + offset, length);
  if (field(0, 4) !== SIGNATURE.entry) damaged('an entry of its directory is missing');
  const nameEnd = start + 46 + field(28, 2);
  const extraEnd = nameEnd + field(30, 2);
  const name = nameAt(bytes, start + 46, nameEnd);
  const [size, packed, local] = widened([field(24, 4), field(20, 4), field(42, 4)], bytes.subarray(nameEnd, extraEnd));
  const [label, method] = [describe(name), field(10, 2)];
  if (field(8, 2) & 1) refuse(`${label} is encrypted`);
  if (method !== STORED && method !== DEFLATED) refuse(`${label} uses compression method ${method}, not deflate`);
  if (numberAt(bytes, local, 4) !== SIGNATURE.local) damaged(`${label} is missing`);
  const localNameEnd = local + 30 + numberAt(bytes, local + 26, 2);
  const localName = nameAt(bytes, local + 30, localNameEnd);
  if (localName !== name) damaged(`its directory lists ${label}, but that member is named ${describe(localName)}`);
  const dataStart = localNameEnd + numberAt(bytes, local + 28, 2);
  if (dataStart + packed > bytes.length) damaged(`${label} runs past the end`);
  if (method === STORED ? size !== packed : size > packed * MAX_RATIO) {
    damaged(`${label} declares a size of ${size} bytes, which its ${packed} cannot hold`);
  }
  const data = bytes.subarray(dataStart, dataStart + packed);
  return [{name, size, crc: field(16, 4), deflated: method === DEFLATED, data}, extraEnd + field(32, 2)];
}

export function listMembers(bytes: Uint8Array): Member[] {
  const {count, start} = findDirectory(bytes);
  const members: Member[] = [];
  let packed = 0;
  let at = start;
  while (members.length < count) {
    const [member, next] = readEntry(bytes, at);
    members.push(member);
    at = next;
    if ((packed += member.data.length) > bytes.length) damaged('its members overlap');
  }
  if (numberAt(bytes, at, 4) === SIGNATURE.entry)
    damaged(`its directory has more than the ${count} entries it declares`);
  return members;
}

/** At most 8 MB can come of one step, which bounds what is inflated beyond the declared size. */
const STEP_BYTES = 8 << 10;
/** Twice the longest stored block, which gives nothing until it is whole. */
const MAX_BARREN_BYTES = 1 << 17;

/** Memory grows with what really comes out, not with what is declared. */
function inflate({data, size}: Member, inspect: (start: Uint8Array) => void, firstBytes: number): Uint8Array {
  let out = new Uint8Array(Math.min(size, firstBytes));
  let [length, barren] = [0, 0];
  const inflater = new Inflate((chunk) => {
    if (length + chunk.length > size) refuse(`it inflates past its declared size of ${size} bytes`);
    if (length + chunk.length > out.length) {
      const grown = new Uint8Array(Math.min(size, 4 * (length + chunk.length)));
      grown.set(out);
      out = grown;
    }
    out.set(chunk, length);
    if (length < firstBytes && length + chunk.length >= firstBytes) inspect(out);
    length += chunk.length;
    if (chunk.length) barren = 0;
  });
  try {
    for (let at = 0; at < data.length; at += STEP_BYTES) {
      if ((barren += STEP_BYTES) > MAX_BARREN_BYTES) damaged('compressed data gives no output');
      inflater.push(data.subarray(at, at + STEP_BYTES), at + STEP_BYTES >= data.length);
    }
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal(`it cannot be inflated: ${(error as Error).message}`);
  }
  return length === size ? out : damaged(`it inflates to ${length} bytes, not its declared size of ${size}`);
}

function crcOf(bytes: Uint8Array): number {
  const stream = new ZipPassThrough('');
  stream.ondata = () => {};
  stream.push(bytes, true);
  return stream.crc >>> 0;
}

/** The contents of `member`. `inspect` may refuse a compressed one once its `firstBytes` are out. */
export function extract(member: Member, inspect: (start: Uint8Array) => void, firstBytes: number): Uint8Array {
  const bytes = member.deflated ? inflate(member, inspect, firstBytes) : member.data;
  return crcOf(bytes) === member.crc ? bytes : damaged('its checksum is wrong');
}
