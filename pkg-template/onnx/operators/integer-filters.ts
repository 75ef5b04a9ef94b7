// Convolutions whose filter stays in int8: the patches under it are gathered into rows, and multiplied by it as a quantized matrix.
import {refuse} from '../../core/errors.js';
import {sizeOf} from '../../core/shape.js';
import type {Tensor} from '../../core/tensor.js';
import * as tf from '../tf.js';
import {arranged, channelsLast, plain, reshaped, storedAs} from '../values/layout.js';
import {stepsOf, type Shape} from '../values/small.js';
import {Sequence, upTo, type Value} from '../values/value.js';
import {plusAny, product, type Factor} from './products.js';
import {quantizedFactor} from './quantized-weights.js';
import {cut, padded} from './slicing.js';
import {spanOf, type Slide} from './windows.js';

/** With fewer channels in the result, gathering and rounding the patches costs more than int8 saves. */
const FEWEST_OUTPUTS = 32;

/** The elements of the patches that exist at one time. */
const MOST_GATHERED = 1 << 20;

export class IntegerFilter extends Sequence<Factor> {
  /** Its lengths along the spatial axes. */
  readonly kernel: Shape;

  constructor(weights: Value, scale: Value, zeroPoint?: Value) {
    const rows = reshaped(arranged(weights, channelsLast(weights.shape.length)), [
      weights.shape[0],
      sizeOf(weights.shape.slice(1)),
    ]);
    super([quantizedFactor(rows, scale, zeroPoint, 0)]);
    this.kernel = weights.shape.slice(2);
  }

  /** Whether weights of this shape are better left in int8. For 3 x 3 filters, float32 has a method with fewer multiplications. */
  static suits([outputs, , ...kernel]: Shape): boolean {
    return outputs >= FEWEST_OUTPUTS && kernel.length > 0 && `${kernel}` !== '3,3';
  }
}

/** The points of a grid in row-major order, as the sums of their coordinates times `steps`. */
function gridOf(lengths: Shape, steps: readonly number[]): Tensor {
  const lines: Tensor[] = lengths.map((length, axis) => tf.range(0, length * steps[axis], steps[axis], 'int32'));
  return lines.reduce((outer, line) => tf.reshape(tf.add(tf.expandDims(outer, 1), line), [outer.size * line.size]));
}

export function convolveIntegers(
  x: Value,
  {items: [factor]}: IntegerFilter,
  slides: readonly Slide[],
  bias?: Value,
): Value {
  const [images, channels] = x.shape;
  const order = channelsLast(x.shape.length);
  const margins = [...slides.map(({before}) => before), ...slides.map(({after}) => after)];
  const input = arranged(padded(storedAs(arranged(x, order), order), margins, upTo(order.length, 2)), order);
  const lengths = slides.map((slide, at) => Math.floor((input.shape[1 + at] - spanOf(slide)) / slide.stride) + 1);
  if (!lengths.every((length) => length > 0)) refuse(`the filter does not fit an input of shape [${x.shape}]`);
  const apply = (rows: Tensor) => plain(plusAny(product(rows, factor), bias));
  if (slides.every(({taps, stride}) => taps === 1 && stride === 1)) return storedAs(apply(input), order);

  const [imageStep, ...steps] = stepsOf(input.shape.slice(0, -1));
  const corners = gridOf([images, ...lengths], [imageStep, ...slides.map(({stride}, at) => stride * steps[at])]);
  const offsets = gridOf(
    slides.map(({taps}) => taps),
    slides.map(({dilation}, at) => dilation * steps[at]),
  );
  const pixels = tf.reshape(input, [images * imageStep, channels]);
  const depth = offsets.size * channels;
  const height = Math.ceil(MOST_GATHERED / Math.max(1, depth));
  const parts = upTo(Math.max(1, corners.size / height)).map((part) =>
    tf.tidy(() => {
      const own = plain(cut(corners, 0, part * height, (part + 1) * height));
      return apply(tf.reshape(tf.gather(pixels, tf.add(tf.expandDims(own, 1), offsets)), [own.size, depth]));
    }),
  );
  return storedAs(tf.reshape(tf.concat(parts), [images, ...lengths, parts[0].shape[1]!]), order);
}
