// The arguments that say how a filter slides over an image, for Rust's `WindowOptions`.
import {int, intArray, list, pairArray} from './arguments.js';
import {expected} from './errors.js';

/** `[before, after]` for every axis of the input, with zeros on the batch and channel axes. */
export type ExplicitPadding = [number, number][];
export type Padding = 'valid' | 'same' | number | ExplicitPadding;
/** How a fractional output size is rounded. */
export type RoundingMode = 'floor' | 'round' | 'ceil';

/** @internal */
export interface WindowArguments {
  strides: unknown;
  pad: unknown;
  dilations?: unknown;
  dimRoundingMode?: unknown;
  channelsFirst?: boolean;
}

const AXES = 3;
const SAME = 0;
const ROUNDINGS: unknown[] = ['floor', 'round', 'ceil'];

/** @internal One whole number for each of `axes` spatial axes, from one for all or a list. */
export function perAxis(value: unknown, axes: number, name: string): number[] {
  const values = typeof value === 'number' ? Array<number>(axes).fill(int(value, name)) : [...intArray(value, name)];
  return values.length === axes ? values : expected(name, `a number or a list of ${axes}`, value);
}

function margins(pad: unknown, axes: number, channelsFirst: boolean): number[] {
  if (pad === 'valid' || pad === 'same') return Array<number>(2 * axes).fill(0);
  if (typeof pad === 'number') return Array<number>(2 * axes).fill(int(pad, 'pad'));
  const all = Array.isArray(pad) ? pairArray(pad, 'pad') : [];
  const spatial = all.splice(channelsFirst ? 4 : 2, 2 * axes);
  if (all.length === 4 && all.every((margin) => margin === 0)) return spatial;
  return expected('pad', `'valid', 'same', a number, or ${axes + 2} pairs with zeros for batch and channels`, pad);
}

/** @internal For a `WindowOptions` parameter of an op with `axes` spatial axes. */
export function windowOptions(
  axes: number,
  {strides, pad, dilations, dimRoundingMode, channelsFirst}: WindowArguments,
): number {
  const rounding = ROUNDINGS.indexOf(dimRoundingMode ?? 'floor');
  if (rounding < 0) expected('dimRoundingMode', `'floor', 'round' or 'ceil'`, dimRoundingMode);
  if (dimRoundingMode != null && typeof pad === 'string') expected('pad', 'numeric when dimRoundingMode is given', pad);
  const words = [pad === 'same' ? SAME : 1 + rounding, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0];
  const place = (values: number[], end: number) =>
    values.forEach((value, i) => (words[end - values.length + i] = value));
  place(perAxis(strides, axes, 'strides'), 1 + AXES);
  place(perAxis(dilations ?? 1, axes, 'dilations'), 1 + 2 * AXES);
  place(margins(pad, axes, channelsFirst ?? false), words.length);
  return list(words);
}

const FORMATS = ['W', 'HW', 'DHW'];

/** @internal Whether `dataFormat` puts the channels before the `axes` spatial axes, as 'NCHW' does, or after them. */
export function isChannelsFirst(dataFormat: unknown, axes: number): boolean {
  const [last, first] = [`N${FORMATS[axes - 1]}C`, `NC${FORMATS[axes - 1]}`];
  if (dataFormat !== last && dataFormat !== first) expected('dataFormat', `'${last}' or '${first}'`, dataFormat);
  return dataFormat === first;
}
