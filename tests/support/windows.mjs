// Plain loops over sliding windows, for the tests of depthwise convolution, pooling and their gradients.
import {assertRefuses, forEachIndex, sizeOf} from './index.mjs';

/** Random options that fit the spatial `lengths` of an input, with each axis's padding before it and its outputs. */
export function randomWindow(random, lengths, filter, {strides, dilations = filter.map(() => 1)}) {
  const spans = filter.map((taps, axis) => (taps - 1) * dilations[axis] + 1);
  if (random.int(0, 1)) {
    const outputs = lengths.map((length, axis) => Math.ceil(length / strides[axis]));
    const excess = (axis) => Math.max(0, (outputs[axis] - 1) * strides[axis] + spans[axis] - lengths[axis]);
    return {filter, strides, dilations, pad: 'same', outputs, before: lengths.map((_, axis) => excess(axis) >> 1)};
  }
  const margins = lengths.map((length, axis) => {
    const before = random.int(0, spans[axis] - 1);
    return [before, Math.max(random.int(0, spans[axis] - 1), spans[axis] - length - before)];
  });
  const outputs = margins.map(([a, b], axis) => Math.floor((lengths[axis] + a + b - spans[axis]) / strides[axis]) + 1);
  return {filter, strides, dilations, pad: [[0, 0], ...margins, [0, 0]], outputs, before: margins.map(([a]) => a)};
}

/** For each output pixel of a batch of `shape`, in order: the `[input pixel, tap]` of each tap that falls on the input. */
export function tapsOf(shape, {filter, strides, dilations, before, outputs}) {
  const [lengths, pixels] = [shape.slice(1, -1), []];
  forEachIndex([shape[0], ...outputs], ([image, ...output]) => {
    const taps = [];
    forEachIndex(filter, (offsets, tap) => {
      const place = output.map((at, axis) => at * strides[axis] + offsets[axis] * dilations[axis] - before[axis]);
      if (place.every((at, axis) => at >= 0 && at < lengths[axis]))
        taps.push([place.reduce((pixel, at, axis) => pixel * lengths[axis] + at, image), tap]);
    });
    pixels.push(taps);
  });
  return pixels;
}

/** The shape and values of a windowed op: `combine(taps, channel)` for each output pixel and each of `channels`. */
export function slide(shape, window, channels, combine) {
  const [taps, result] = [tapsOf(shape, window), [shape[0], ...window.outputs, channels]];
  const value = (_, at) => combine(taps[Math.floor(at / channels)], at % channels);
  return [result, Array.from({length: sizeOf(result)}, value)];
}

/** Asserts that `call(bad)` is refused. `bad` is made first, so that it does not count as a leak. */
export const refuses = (bad, call, message) => assertRefuses(() => call(bad), message);
