// NumPy's strings have one width for the whole array, and are padded with zeros: `S` holds bytes, and `U` UTF-32.
import {refuse} from '../core/errors.js';
import {keyOf} from '../core/strings.js';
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

/** The code points of each string, unless one is not valid UTF-8. */
function codePointsOf(items: Uint8Array[]): Uint32Array[] | undefined {
  const decoder = new TextDecoder('utf-8', {fatal: true, ignoreBOM: true});
  try {
    return items.map((item) => Uint32Array.from(decoder.decode(item), (character) => character.codePointAt(0)!));
  } catch {
    return undefined;
  }
}

/** NumPy's code and the data for a string tensor: text where all of it is UTF-8, and bytes otherwise. */
export function writeStrings(tensor: Tensor): [code: string, data: Uint8Array] {
  const bytes = tensor.bytesSync() as Uint8Array[];
  if (bytes.some((item) => item.at(-1) === 0)) refuse('a string ends in a zero byte, which NumPy would drop');
  const points = codePointsOf(bytes);
  const items = points ?? bytes;
  const width = (items as ArrayLike<number>[]).reduce((longest, item) => Math.max(longest, item.length), 1);
  if (items.length * width * (points ? 4 : 1) >= 2 ** 31) {
    refuse(`${items.length} strings padded to a width of ${width} are past the limit of 2 GiB`);
  }
  const data = new (points ? Uint32Array : Uint8Array)(items.length * width);
  items.forEach((item, i) => data.set(item, i * width));
  return [`${points ? 'U' : 'S'}${width}`, new Uint8Array(data.buffer)];
}
