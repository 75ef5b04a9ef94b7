// Slices whose bounds have been worked out, for ops that must know what a slice covers before they take it.
import type {Tensor} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';

/** The elements that a slice takes along one axis. With fewer than two, its step is 1. */
export interface Span {
  start: number;
  step: number;
  length: number;
}

export const wholeSpan = (length: number): Span => ({start: 0, step: 1, length});

export const isWhole = ({step, length}: Span, size: number): boolean => step === 1 && length === size;

/** Python's `start:stop:step` on an axis of `size`. A bound that is left out is open, and `step` is not 0. */
export function spanOf(size: number, start: number | undefined, stop: number | undefined, step: number): Span {
  const lowest = step > 0 ? 0 : -1;
  const place = (index: number) => Math.min(Math.max(index < 0 ? index + size : index, lowest), size + lowest);
  const first = place(start ?? (step > 0 ? 0 : size));
  const distance = place(stop ?? (step > 0 ? size : -size - 1)) - first;
  if (distance * Math.sign(step) <= 0) return wholeSpan(0);
  return Math.abs(step) < Math.abs(distance)
    ? {start: first, step, length: Math.ceil(distance / step)}
    : {start: first, step: 1, length: 1};
}

/** The elements of `x` in one span for each axis. It is `x` itself if they are all whole. */
export function sliceSpans(x: Tensor, spans: readonly Span[]): Tensor {
  if (spans.every((span, axis) => isWhole(span, x.shape[axis]))) return x;
  const starts = spans.map(({start}) => start);
  if (spans.every(({step}) => step === 1)) {
    const lengths = spans.map(({length}) => length);
    return rust.slice(x, starts, lengths);
  }
  const stops = spans.map(({start, step, length}, axis) => {
    const stop = start + (length - 1) * step + Math.sign(step);
    // A stop of -1 would count from the end.
    return stop < 0 ? stop - x.shape[axis] : stop;
  });
  const steps = spans.map(({step}) => step);
  return rust.strided_slice(x, starts, stops, steps, 0, 0, 0, 0, 0);
}

/** `length` elements of `x` from `start` on along one axis. */
export const sliceAlong = (x: Tensor, axis: number, start: number, length: number): Tensor =>
  sliceSpans(
    x,
    x.shape.map((whole, at) => (at === axis ? {start, step: 1, length} : wholeSpan(whole))),
  );
