// Reads a tensor into JavaScript's own arrays. An engine that runs out of heap ends the process, so there are limits.
import {isBigInt} from './dtype.js';
import type {Elements} from './elements.js';
import {Refusal} from './errors.js';
import {textReader} from './strings.js';

/** An entry takes 8 bytes, and an array or a BigInt some tens, so each limit stands for about half a gigabyte. */
const MAX_ENTRIES = 2 ** 26;
const MAX_OBJECTS = 2 ** 23;
/** An array that grows has room to spare, which for a short row is most of it. */
const LONGEST_PRESIZED = 1024;

export function checkHeapRoom({shape}: Elements, caller: string, entries: number, objects: number): void {
  if (entries <= MAX_ENTRIES && objects <= MAX_OBJECTS) return;
  const limit = entries > MAX_ENTRIES ? `${MAX_ENTRIES} entries` : `${MAX_OBJECTS} arrays or BigInts`;
  throw new Refusal(`shape [${shape}] is past the limit of ${limit}; read it in slices`, caller);
}

export function nested(x: Elements): unknown {
  const view = x.view('arraySync') as ArrayLike<number>;
  const shape = x.dtype === 'complex64' ? [...x.shape.slice(0, -1), 2 * (x.shape.at(-1) ?? 1)] : x.shape;
  let [entries, arrays] = [1, 0];
  for (const length of shape) [entries, arrays] = [entries * length, arrays + entries];
  checkHeapRoom(x, 'arraySync', entries, arrays + (isBigInt(x.dtype) ? entries : 0));

  let at = 0;
  const textOf = x.dtype === 'string' && textReader();
  const next = textOf ? () => textOf(view[at++]) : () => view[at++];
  const nest = (axis: number): unknown => {
    if (axis === shape.length) return next();
    const items = shape[axis] > LONGEST_PRESIZED ? [] : new Array<unknown>(shape[axis]);
    for (let i = 0; i < shape[axis]; i++) items[i] = nest(axis + 1);
    return items;
  };
  return nest(0);
}
