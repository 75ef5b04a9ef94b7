// NumPy's strings have one width for the whole array, and are padded with zeros: `S` holds bytes, and `U` UTF-32.
import {refuse} from '../core/errors.js';
import {bytesOf, keyOf} from '../core/strings.js';
import type {Tensor} from '../core/tensor.js';
import type {Header} from './header.js';

function fromUtf32(item: Uint8Array, bigEndian: boolean): string {
  const view = new DataView(item.buffer, item.byteOffset, item.length);
  let end = item.length;
  while (end > 0 && view.getUint32(end - 4) === 0) end -= 4;
  let text = '';
  for (let at = 0; at < end; at += 4) {
    const point = view.getUint32(at, !bigEndian);
    text += point <= 0x10ffff ? String.fromCodePoint(point) : refuse(`a string holds ${point}, which is no character`);
  }
  return text;
}

/** Fills a string tensor from the data of a file. */
export function readStrings(data: Uint8Array, {code, itemBytes, bigEndian}: Header, tensor: Tensor): void {
  const keys = tensor.view() as Uint32Array;
  for (let i = 0; i < keys.length; i++) {
    const item = data.subarray(i * itemBytes, (i + 1) * itemBytes);
    keys[i] = keyOf(
      code[0] === 'U' ? fromUtf32(item, bigEndian) : item.subarray(0, item.findLastIndex((byte) => byte !== 0) + 1),
    );
  }
}

/** The code points of a string, unless it is not valid UTF-8. */
function codePointsOf(bytes: Uint8Array): Uint32Array | undefined {
  try {
    const text = new TextDecoder('utf-8', {fatal: true, ignoreBOM: true}).decode(bytes);
    return Uint32Array.from(text, (character) => character.codePointAt(0)!);
  } catch {
    return undefined;
  }
}

/** NumPy's code and the data for a string tensor: text where all of it is UTF-8, and bytes otherwise. */
export function writeStrings(tensor: Tensor): [code: string, data: Uint8Array] {
  const keys = tensor.view() as Uint32Array;
  // Each string is converted when it is needed, as all of them at once may not fit on the heap.
  let [mostBytes, mostPoints, isText] = [1, 1, true];
  for (const key of new Set(keys)) {
    const bytes = bytesOf(key);
    if (bytes.at(-1) === 0) refuse('a string ends in a zero byte, which NumPy would drop');
    const points = codePointsOf(bytes);
    isText &&= points !== undefined;
    mostBytes = Math.max(mostBytes, bytes.length);
    mostPoints = Math.max(mostPoints, points?.length ?? 0);
  }
  const width = isText ? mostPoints : mostBytes;
  if (keys.length * width * (isText ? 4 : 1) >= 2 ** 31) {
    refuse(`${keys.length} strings padded to a width of ${width} are past the limit of 2 GiB`);
  }
  const data = new (isText ? Uint32Array : Uint8Array)(keys.length * width);
  const firstPlaces = new Map<number, number>();
  keys.forEach((key, i) => {
    const first = firstPlaces.get(key);
    if (first !== undefined) return data.copyWithin(i * width, first, first + width);
    firstPlaces.set(key, i * width);
    data.set(isText ? codePointsOf(bytesOf(key))! : bytesOf(key), i * width);
  });
  return [`${isText ? 'U' : 'S'}${width}`, new Uint8Array(data.buffer)];
}
