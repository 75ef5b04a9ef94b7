// Plain float64 loops that the matrix products and convolutions are held to.
import {forEachIndex, reader, sizeOf} from './index.mjs';
import {UNARY} from './maths.mjs';

export const ACTIVATIONS = {
  linear: (x) => x,
  relu: (x) => Math.max(x, 0),
  relu6: (x) => Math.min(Math.max(x, 0), 6),
  elu: (x) => (x < 0 ? Math.expm1(x) : x),
  sigmoid: (x) => 1 / (1 + Math.exp(-x)),
  gelu: (x) => (x * (1 + UNARY.erf(x / Math.SQRT2))) / 2,
  silu: (x) => x / (1 + Math.exp(-x)),
  leakyrelu: (x) => (x < 0 ? 0.2 * x : x),
  prelu: (x, slope) => (x < 0 ? slope * x : x),
};

/** Adds a fused op's bias and activation to `want`, a function of the result's index and position. */
export function fuse(want, {bias, activation, preluActivationWeights}) {
  const [biasAt, slopeAt] = [bias, preluActivationWeights].map((x) => (x ? reader(x) : () => 0));
  return (index, position) => ACTIVATIONS[activation](want(index, position) + biasAt(index), slopeAt(index));
}

/** The element of `a x b` at an index. It works on BigInts too. */
export function product(a, b, transposeA = false, transposeB = false) {
  const lines = (x, alongRows) => {
    const [data, batch, [rows, columns]] = [x.dataSync(), x.shape.slice(0, -2), x.shape.slice(-2)];
    const start = (index, line) => {
      const skipped = index.length - x.rank;
      const matrix = batch.reduce((at, length, axis) => at * length + (index[skipped + axis] % length), 0);
      return matrix * rows * columns + line * (alongRows ? columns : 1);
    };
    return {data, start, step: alongRows ? 1 : columns, depth: alongRows ? columns : rows};
  };
  const [left, right] = [lines(a, !transposeA), lines(b, transposeB)];
  return (index) => {
    const [i, j] = [left.start(index, index.at(-2)), right.start(index, index.at(-1))];
    let total = a.dtype.endsWith('int64') ? 0n : 0;
    for (let k = 0; k < left.depth; k++) total += left.data[i + k * left.step] * right.data[j + k * right.step];
    return total;
  };
}

/**
 * A channels-last convolution of an input of `xShape` (with a batch axis) by a filter of `filterShape`: its result's `shape`,
 * and the result or either gradient as an array.
 */
export function convolution(xShape, filterShape, {strides, dilations, pad}) {
  const [inputs, taps, [from, to]] = [xShape.slice(1, -1), filterShape.slice(0, -2), filterShape.slice(-2)];
  const axes = inputs.map((input, axis) => {
    const [stride, dilation] = [strides[axis], dilations?.[axis] ?? 1];
    const span = (taps[axis] - 1) * dilation + 1;
    const missing = Math.max(0, (Math.ceil(input / stride) - 1) * stride + span - input);
    const named = {valid: [0, 0], same: [missing >> 1, missing - (missing >> 1)]};
    const [before, after] = Array.isArray(pad) ? pad[axis + 1] : (named[pad] ?? [pad, pad]);
    return {input, stride, dilation, before, output: Math.floor((before + input + after - span) / stride) + 1};
  });
  const shape = [xShape[0], ...axes.map(({output}) => output), to];
  /** Calls `visit` with the positions in the input, the filter and the result of each multiply. */
  const sum = (size, visit) => {
    const totals = new Float64Array(size);
    forEachIndex(shape.slice(0, -1), ([image, ...at], pixel) =>
      forEachIndex(taps, (tap, tapPosition) => {
        const source = axes.reduce((position, {input, stride, dilation, before}, axis) => {
          const index = at[axis] * stride + tap[axis] * dilation - before;
          return index >= 0 && index < input ? position * input + index : NaN;
        }, image);
        for (let i = 0; i < from && source >= 0; i++) {
          for (let o = 0; o < to; o++)
            visit(totals, source * from + i, (tapPosition * from + i) * to + o, pixel * to + o);
        }
      }),
    );
    return totals;
  };
  const of = (size, term) => (a, b) => sum(size, term(a.dataSync(), b.dataSync()));
  return {
    shape,
    result: of(sizeOf(shape), (x, w) => (y, i, j, k) => (y[k] += x[i] * w[j])),
    inputGradient: of(sizeOf(xShape), (dy, w) => (dx, i, j, k) => (dx[i] += dy[k] * w[j])),
    filterGradient: of(sizeOf(filterShape), (x, dy) => (dw, i, j, k) => (dw[j] += x[i] * dy[k])),
  };
}
