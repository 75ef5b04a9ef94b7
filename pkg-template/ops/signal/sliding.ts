// The sums of products behind `convolve`, for real vectors of floats.
import {op} from '../../core/op.js';
import type {Tensor} from '../../core/tensor.js';
import {onesLike} from '../create/values.js';
import {add, div, mul} from '../elementwise/arithmetic.js';
import {cast} from '../elementwise/cast.js';
import {equal, greater, logicalNot} from '../elementwise/comparison.js';
import {abs, isFinite, isInf, round, sign} from '../elementwise/math.js';
import {where} from '../elementwise/select.js';
import {reshape, reverse, slice} from '../layout/shape.js';
import {max} from '../reduce/reductions.js';
import {depthwiseConv2d} from '../windows/depthwise.js';
import {frame} from './frames.js';
import {overlapAndAdd} from './overlap.js';
import {irfft, rfft} from './spectral.js';
import {enclosingPowerOfTwo} from './tapers.js';

/** The part of a full convolution that is wanted. */
export interface Span {
  start: number;
  count: number;
}

/** Fourier transforms win from about half this many taps in float64, and twice as many in float32 (Node 20, Emerald Rapids). */
const LONGEST_DIRECT = 128;
/** A long signal is transformed in blocks of about this many times the filter's length. */
const BLOCK_FILTERS = 8;
/** The spectra of two signals whose elements are below this have a finite product. */
const LARGEST_UNSCALED = 2 ** 450;

/** The largest magnitude, or NaN if there is one. */
export const peakOf = (x: Tensor): number => max(abs(x)).dataSync<'float64'>()[0];

/** A depthwise convolution skips the taps that fall on padding, so an infinite one spoils no more than it should. */
function direct(signal: Tensor, filter: Tensor, {start, count}: Span): Tensor {
  const [before, after] = [filter.size - 1 - start, start + count - signal.size];
  const taps = reshape(reverse(filter), [1, -1, 1, 1]);
  const none: [number, number] = [0, 0];
  return reshape(depthwiseConv2d(reshape(signal, [1, -1, 1]), taps, 1, [none, none, [before, after], none]), [count]);
}

/** For finite float64s. The length of each transform is 5 to 8 times a power of two. */
const transformed = op('convolve', (signal: Tensor, filter: Tensor, {start, count}: Span): Tensor => {
  const least = Math.min(signal.size + filter.size - 1, BLOCK_FILTERS * filter.size);
  const unit = enclosingPowerOfTwo(least) / 8;
  const length = Math.ceil(least / unit) * unit;
  const step = length - filter.size + 1;
  const spectra = mul(rfft(frame(signal, step, step, true), length), rfft(filter, length));
  return slice(overlapAndAdd(irfft(spectra), step), start, count);
});

/** What the products that are not finite add up to: 0 where there is none, and else an infinity or NaN. */
function nonFiniteSums(signal: Tensor, filter: Tensor, span: Span): Tensor {
  /** Adds up `ofSpecial` of one factor times `ofOther` of the other, both ways round. */
  const tally = (ofSpecial: (x: Tensor) => Tensor, ofOther: (x: Tensor) => Tensor) =>
    round(
      add(transformed(ofSpecial(signal), ofOther(filter), span), transformed(ofOther(signal), ofSpecial(filter), span)),
    );
  const count = tally((x) => cast(logicalNot(isFinite(x)), 'float64'), onesLike);
  // The sign of 0 and of NaN is 0, so this reaches the count only where all are infinities of one sign.
  const balance = tally((x) => where(isInf(x), sign(x), 0), sign);
  const infinite = where(greater(balance, 0), Infinity, -Infinity);
  return where(equal(count, 0), 0, where(equal(abs(balance), count), infinite, NaN));
}

/** A transform would spread one NaN, infinity or overflow over every result, so those are kept out of it. */
function guarded(signal: Tensor, filter: Tensor, span: Span): Tensor {
  const peaks = [signal, filter].map(peakOf);
  if (peaks.every((peak) => peak < LARGEST_UNSCALED)) return transformed(signal, filter, span);
  if (!peaks.every(Number.isFinite)) {
    const finite = (x: Tensor) => where(isFinite(x), x, 0);
    return add(guarded(finite(signal), finite(filter), span), nonFiniteSums(signal, filter, span));
  }
  const [ofSignal, ofFilter] = peaks.map((peak) => (peak < LARGEST_UNSCALED ? 1 : LARGEST_UNSCALED));
  return mul(mul(guarded(div(signal, ofSignal), div(filter, ofFilter), span), ofSignal), ofFilter);
}

/** Both have one dtype, and `filter` is not the longer. */
export function convolveFloats(signal: Tensor, filter: Tensor, span: Span): Tensor {
  if (filter.size <= LONGEST_DIRECT) return direct(signal, filter, span);
  // The error of a transform is relative to the whole signal, and in float32 would drown its quiet parts.
  return cast(guarded(cast(signal, 'float64'), cast(filter, 'float64'), span), signal.dtype);
}
