// A .npz file is a zip archive with a .npy file for each array. These run within an op.
import {zipSync} from 'fflate';
import {Refusal, describe, expected, refuse} from '../core/errors.js';
import type {Tensor} from '../core/tensor.js';
import {isRecord} from '../data/element.js';
import {tidy} from '../utilities/lifetimes.js';
import {planArray, readArray, withRoomFor} from './array.js';
import {MAX_HEADER_BYTES, readHeader} from './header.js';
import {extract, listMembers, type Member} from './zip.js';

function readMember(member: Member): Tensor {
  function expectOneArray(start: Uint8Array): void {
    const {dataEnd} = readHeader(start, member.size);
    if (dataEnd < member.size) refuse(`its declared size is ${member.size} bytes, but its array ends at ${dataEnd}`);
  }
  try {
    return tidy(() => readArray(extract(member, expectOneArray, MAX_HEADER_BYTES)));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    refuse(`${describe(member.name)}: ${error.reason}; to leave it out, list the others in {names}`);
  }
}

/** What zip tools add to an archive besides the files. */
const isClutter = ({name}: Member): boolean => name.endsWith('/') || name.startsWith('__MACOSX/');

export function readArchive(bytes: Uint8Array, maxBytes: number, names?: readonly string[]): Record<string, Tensor> {
  const files = listMembers(bytes).filter((member) => !isClutter(member));
  const all = new Map(files.map((member) => [member.name.replace(/\.npy$/, ''), member]));
  const members = names ? new Map<string, Member>() : all;
  for (const name of names ?? []) {
    members.set(name, all.get(name) ?? expected('each name', `one of ${describe([...all.keys()])}`, name));
  }
  const total = [...members.values()].reduce((sum, {size}) => sum + size, 0);
  if (total > maxBytes) refuse(`the arrays take ${total} bytes, past the limit of ${maxBytes} that maxBytes sets`);
  return Object.fromEntries([...members].map(([name, member]) => [name, readMember(member)]));
}

/** fflate writes no ZIP64 records, without which a zip archive counts its bytes in 32 bits and its members in 16. */
const [MAX_ARCHIVE_BYTES, MAX_MEMBERS] = [4e9, 0xffff];
/** A member's two records, without its name, which each holds in up to three bytes a character. */
const RECORD_BYTES = 76;

export function writeArchive(arrays: unknown, compressed: boolean): Uint8Array<ArrayBuffer> {
  if (!Array.isArray(arrays) && !isRecord(arrays)) expected('arrays', 'an object or a list of tensors', arrays);
  const entries = Object.entries(arrays);
  if (entries.length > MAX_MEMBERS)
    refuse(`${entries.length} arrays are past the limit of ${MAX_MEMBERS} for one archive`);
  let total = 0;
  const planned = entries.map(([key, value]) => {
    // Python cuts a name off at a zero byte.
    if (key.includes('\0') || key.length > 1 << 14) expected('each name', 'short and free of zero bytes', key);
    const name = `${Array.isArray(arrays) ? 'arr_' : ''}${key}.npy`;
    const file = planArray(value, `arrays[${describe(key)}]`);
    if ((total += file.size + RECORD_BYTES + 2 * 3 * name.length) > MAX_ARCHIVE_BYTES) {
      refuse(`the arrays are past the limit of ${MAX_ARCHIVE_BYTES} bytes for one archive; save them in several`);
    }
    return [name, file] as const;
  });
  const files = Object.fromEntries(planned.map(([name, file]) => [name, file.write()]));
  // A fixed date makes equal arrays give equal files.
  return withRoomFor(total, () => zipSync(files, {level: compressed ? 6 : 0, mtime: new Date(1980, 0, 1, 12)}));
}
