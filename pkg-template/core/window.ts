// The arguments that say how a filter slides over an image, for Rust's `WindowOptions`.
import {int, intArray, pairArray} from './arguments.js';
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
  const values = typeof value === 'number' ? [int(value, name), value, value].slice(0, axes) : intArray(value, name);
  return values.length === axes ? [...values] : expected(name, `a number or a list of ${axes}`, value);
}

/** Reused, as these arguments are read on every call of a small convolution. */
const words = [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];

/** Writes one number for each axis into the three words that end at `end`. */
function place(value: unknown, axes: number, name: string, end: number): void {
  const values = typeof value === 'number' ? undefined : intArray(value, name);
  if (values && values.length !== axes) expected(name, `a number or a list of ${axes}`, value);
  for (let back = 1; back <= AXES; back++)
    words[end - back] = back > axes ? 1 : (values?.[axes - back] ?? int(value, name));
}

function placeMargins(pad: unknown, axes: number, channelsFirst?: boolean): void {
  const first = words.length - 2 * axes;
  const uniform = typeof pad === 'number' ? int(pad, 'pad') : 0;
  for (let at = 1 + 2 * AXES; at < words.length; at++) words[at] = at < first ? 0 : uniform;
  if (pad === 'valid' || pad === 'same' || typeof pad === 'number') return;
  const all = Array.isArray(pad) ? pairArray(pad, 'pad') : [];
  const skipped = channelsFirst ? 4 : 2;
  const isSpatial = (at: number) => at >= skipped && at < skipped + 2 * axes;
  if (all.length !== 2 * axes + 4 || all.some((margin, at) => margin !== 0 && !isSpatial(at)))
    expected('pad', `'valid', 'same', a number, or ${axes + 2} pairs with zeros for batch and channels`, pad);
  for (let at = 0; at < 2 * axes; at++) words[first + at] = all[skipped + at];
}

/** @internal For a `WindowOptions` parameter of an op with `axes` spatial axes. The next call overwrites the list. */
export function windowOptions(
  axes: number,
  {strides, pad, dilations, dimRoundingMode, channelsFirst}: WindowArguments,
): readonly number[] {
  const rounding = dimRoundingMode == null ? 0 : ROUNDINGS.indexOf(dimRoundingMode);
  if (rounding < 0) expected('dimRoundingMode', `'floor', 'round' or 'ceil'`, dimRoundingMode);
  if (dimRoundingMode != null && typeof pad === 'string') expected('pad', 'numeric when dimRoundingMode is given', pad);
  words[0] = pad === 'same' ? SAME : 1 + rounding;
  place(strides, axes, 'strides', 1 + AXES);
  place(dilations ?? 1, axes, 'dilations', 1 + 2 * AXES);
  placeMargins(pad, axes, channelsFirst);
  return words;
}

/** @internal The words of a 2-D window with more padding: above, below, left and right. 'same' padding takes no more. */
export function withMoreMargins(window: readonly number[], margins: readonly number[]): number[] | undefined {
  const first = window.length - margins.length;
  return window[0] === SAME ? undefined : window.map((word, at) => word + (margins[at - first] ?? 0));
}

const FORMATS = [
  ['NWC', 'NCW'],
  ['NHWC', 'NCHW'],
  ['NDHWC', 'NCDHW'],
];

/** @internal Whether `dataFormat` puts the channels before the `axes` spatial axes, as 'NCHW' does, or after them. */
export function isChannelsFirst(dataFormat: unknown, axes: number): boolean {
  const [last, first] = FORMATS[axes - 1];
  if (dataFormat !== last && dataFormat !== first) expected('dataFormat', `'${last}' or '${first}'`, dataFormat);
  return dataFormat === first;
}
