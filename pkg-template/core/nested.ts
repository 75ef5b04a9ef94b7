// Reads a tensor into JavaScript's own arrays. An engine that runs out of heap ends the process, so there are limits.
import {isBigInt, isComplex} from './dtype.js';
import type {Elements} from './elements.js';
import {Refusal} from './errors.js';
import {textReader} from './strings.js';

/** An entry takes 8 bytes, and an array or a BigInt some tens, so each limit stands for about half a gigabyte. */
const MAX_ENTRIES = 2 ** 26;
const MAX_OBJECTS = 2 ** 23;
/** V8 makes a hash table of an array that starts out longer. */
const LONGEST_PRESIZED = 2 ** 25;

export function checkHeapRoom({shape}: Elements, caller: string, entries: number, objects: number): void {
  if (entries <= MAX_ENTRIES && objects <= MAX_OBJECTS) return;
  const limit = entries > MAX_ENTRIES ? `${MAX_ENTRIES} entries` : `${MAX_OBJECTS} arrays or BigInts`;
  throw new Refusal(`shape [${shape}] is past the limit of ${limit}; read it in slices`, caller);
}

export function nested(x: Elements, caller = 'arraySync'): unknown {
  const view = x.view(caller) as ArrayLike<number>;
  const shape = isComplex(x.dtype) ? [...x.shape.slice(0, -1), 2 * (x.shape.at(-1) ?? 1)] : x.shape;
  let [entries, arrays] = [1, 0];
  for (const length of shape) [entries, arrays] = [entries * length, arrays + entries];
  checkHeapRoom(x, caller, entries, arrays + (isBigInt(x.dtype) ? entries : 0));

  const values = x.dtype === 'string' ? Array.from(view, textReader()) : view;
  if (shape.length === 0) return values[0];
  const rowOf = x.dtype === 'string' || isBigInt(x.dtype) ? objectRow : numberRow;
  let at = 0;
  const nest = (axis: number): unknown[] => {
    const length = shape[axis];
    if (axis === shape.length - 1) return rowOf(values, (at += length) - length, length);
    const items = new Array<unknown>(length);
    for (let i = 0; i < length; i++) items[i] = nest(axis + 1);
    return items;
  };
  return nest(0);
}

/** Only numbers may go into the arrays made here: once one has held an object, V8 boxes every number of the later ones. */
function numberRow(values: ArrayLike<unknown>, start: number, length: number): unknown[] {
  const row = length > LONGEST_PRESIZED ? [] : new Array<unknown>(length);
  for (let i = 0; i < length; i++) row[i] = values[start + i];
  return row;
}

function objectRow(values: ArrayLike<unknown>, start: number, length: number): unknown[] {
  return Array.prototype.slice.call(values, start, start + length);
}

/** Nested BigInts as JSON can hold them: numbers, or digits where a number would be rounded. */
export function withoutBigInts(values: unknown): unknown {
  if (Array.isArray(values)) return values.map(withoutBigInts);
  return Number.isSafeInteger(Number(values)) ? Number(values) : String(values);
}
