// What the ops of `tf.image` share.
import {count, intArray} from '../../core/arguments.js';
import {expected} from '../../core/errors.js';

export type Size = readonly [height: number, width: number];

/** @internal Checks a `[height, width]`. */
export function imageSize(size: unknown, name: string): [number, number] {
  const lengths = intArray(size, name);
  if (lengths.length !== 2) expected(name, '[height, width]', size);
  return [count(lengths[0], `${name}[0]`), count(lengths[1], `${name}[1]`)];
}

/** @internal Whether an interpolation takes the nearest pixel. */
export function isNearest(method: unknown, name: string): boolean {
  return method === 'nearest' || (method !== 'bilinear' && expected(name, `'bilinear' or 'nearest'`, method));
}
