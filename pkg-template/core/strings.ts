// A string tensor holds 4-byte keys into this table, so the layout kernels move strings like any other element. Equal
// strings have equal keys, and key 0 is the empty string. As in tfjs, a string is bytes, which need not be valid UTF-8.
import {refuse} from './errors.js';

/** Each string's bytes as the code units of a JavaScript string, which is compact and can be a `Map`'s key. */
const entries: (string | undefined)[] = [''];
const keys = new Map([['', 0]]);
const freeKeys: number[] = [];
/** The most that a `Map` holds in V8. */
const MAX_DISTINCT = 2 ** 24;
const ENTRY_OVERHEAD = 64;
let weight = 0;
let sweepAt = 1 << 20;

const isAscii = (text: string): boolean => !/[\x80-\uffff]/.test(text);

export function toEntry(value: string | Uint8Array): string {
  if (typeof value === 'string' && isAscii(value)) return value;
  const bytes = typeof value === 'string' ? new TextEncoder().encode(value) : value;
  let entry = '';
  for (let at = 0; at < bytes.length; at += 4096) entry += String.fromCharCode(...bytes.subarray(at, at + 4096));
  return entry;
}

/** The key of a string. It lasts until the next `sweepStrings` at which no tensor holds it. */
export function keyOf(value: string | Uint8Array): number {
  return keyOfEntry(toEntry(value));
}

export function keyOfEntry(entry: string): number {
  let key = keys.get(entry);
  if (key === undefined) {
    if (keys.size >= MAX_DISTINCT) {
      sweepAt = 0;
      refuse(`the limit of ${MAX_DISTINCT} distinct strings is reached`);
    }
    key = freeKeys.pop() ?? entries.length;
    entries[key] = entry;
    keys.set(entry, key);
    weight += ENTRY_OVERHEAD + entry.length;
  }
  return key;
}

export const entryOf = (key: number): string => entries[key]!;

export function bytesOf(key: number): Uint8Array {
  return Uint8Array.from(entries[key]!, (unit) => unit.charCodeAt(0));
}

export function textOf(key: number): string {
  const entry = entries[key]!;
  return isAscii(entry) ? entry : new TextDecoder('utf-8', {ignoreBOM: true}).decode(bytesOf(key));
}

/** Like `textOf`, for many keys: a string that comes again and again is decoded once, and costs no more heap. */
export function textReader(): (key: number) => string {
  const texts = new Map<number, string>();
  return (key) => texts.get(key) ?? texts.set(key, textOf(key)).get(key)!;
}

/**
 * Once the table has doubled, drops the strings that no tensor holds. `findInUse` gives a flag for each of the first `count`
 * keys. It reads every string tensor, so none may be half written.
 */
export function sweepStrings(findInUse: (count: number) => Uint8Array): void {
  if (weight < sweepAt) return;
  findInUse(entries.length).forEach((used, key) => {
    const entry = entries[key];
    if (used || !entry) return;
    keys.delete(entry);
    entries[key] = undefined;
    freeKeys.push(key);
    weight -= ENTRY_OVERHEAD + entry.length;
  });
  sweepAt = 2 * weight + (1 << 20);
}
