// Between string tensors and their entries: JavaScript strings with one code unit for each byte (core/strings.ts).
import {asTensor} from '../../core/convert.js';
import {refuse} from '../../core/errors.js';
import {entryOf, keyOfEntry} from '../../core/strings.js';
import type {Tensor} from '../../core/tensor.js';
import {allocate, upload} from '../../core/upload.js';
import {concat} from '../layout/join.js';
import {reshape, split} from '../layout/shape.js';
import {gather} from './gather.js';
import {unique} from './unique.js';

/** What one op may make. Strings live on the JavaScript heap, and an engine that runs out of that ends the process. */
const MAX_STRINGS = 2 ** 23;
const MAX_BYTES = 2 ** 28;

export function checkRoom(strings: number, bytes: number): void {
  if (strings > MAX_STRINGS || bytes > MAX_BYTES) {
    refuse(`the result is past the limit of ${MAX_STRINGS} strings or ${MAX_BYTES} bytes for one call`);
  }
}

/** `value` as a string tensor, of the given rank if there is one. */
export function asStrings(value: unknown, name: string, rank?: number): Tensor {
  const x = Array.isArray(value) ? upload(value, undefined, 'string', name) : asTensor(value, name);
  if (x.dtype !== 'string') refuse(`${name} must have dtype string, got ${x.dtype}`);
  if (rank !== undefined && x.rank !== rank) refuse(`${name} must have rank ${rank}, got shape [${x.shape}]`);
  return x;
}

export function entriesOf(x: Tensor): string[] {
  checkRoom(x.size, 0);
  return Array.from(x.view() as Uint32Array, entryOf);
}

export function fromEntries(entries: readonly string[]): Tensor {
  // Keys are made only now, as allocating may sweep away those that no tensor holds.
  const vector = allocate([entries.length], 'string');
  (vector.view() as Uint32Array).set(entries.map(keyOfEntry));
  return vector;
}

/** Maps the strings of `x` by a function from a vector to a vector, which sees each distinct one once. */
export function mapDistinct(x: Tensor, map: (distinct: Tensor) => Tensor): Tensor {
  const {values, indices} = unique(reshape(x, [x.size]));
  return reshape(gather(map(values), indices), x.shape);
}

function ranksOf(distinct: Tensor): Tensor {
  const entries = entriesOf(distinct);
  const order = [...entries.keys()].sort((a, b) => (entries[a] < entries[b] ? -1 : 1));
  const ranks = new Int32Array(order.length);
  order.forEach((position, rank) => (ranks[position] = rank));
  return upload(ranks, undefined, 'int32', 'ranks');
}

/** Two string tensors as integers that compare as their bytes do. Any other pair is returned as it is. */
export function comparable(a: Tensor, b: Tensor): [Tensor, Tensor] {
  if (a.dtype !== 'string' || b.dtype !== 'string') return [a, b];
  const ranks = mapDistinct(concat([reshape(a, [a.size]), reshape(b, [b.size])]), ranksOf);
  const [first, second] = split(ranks, [a.size, b.size]);
  return [reshape(first, a.shape), reshape(second, b.shape)];
}

/** Numbers that are ordered as the elements of `x` are. */
export function ordinals(x: Tensor): Tensor {
  return x.dtype === 'string' ? mapDistinct(x, ranksOf) : x;
}
