// A .npz file is a zip archive with a .npy file for each array. These run within an op.
import {zipSync} from 'fflate';
import {Refusal, describe, expected, refuse} from '../core/errors.js';
import type {Tensor} from '../core/tensor.js';
import {isRecord} from '../data/element.js';
import {tidy} from '../utilities/lifetimes.js';
import {readArray, writeArray} from './array.js';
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

export function writeArchive(arrays: unknown, compressed: boolean): Uint8Array<ArrayBuffer> {
  if (!Array.isArray(arrays) && !isRecord(arrays)) expected('arrays', 'an object or a list of tensors', arrays);
  const files = Object.entries(arrays).map(([key, value]) => {
    // Python cuts a name off at a zero byte.
    if (key.includes('\0') || key.length > 1 << 14) expected('each name', 'short and free of zero bytes', key);
    return [`${Array.isArray(arrays) ? 'arr_' : ''}${key}.npy`, writeArray(value, `arrays[${describe(key)}]`)];
  });
  // A fixed date makes equal arrays give equal files.
  return zipSync(Object.fromEntries(files), {level: compressed ? 6 : 0, mtime: new Date(1980, 0, 1, 12)});
}
