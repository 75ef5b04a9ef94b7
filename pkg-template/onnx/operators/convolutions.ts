// Convolutions. They take and give values whose channels are stored last, and their filters are rearranged for that at loading.
import {refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import * as tf from '../tf.js';
import {arranged, channelsLast, elementwise, plain, plainIfAny, reshaped, storedAs} from '../values/layout.js';
import type {Shape} from '../values/small.js';
import {Sequence, shapeOf, upTo, type Value} from '../values/value.js';
import {activationNamed} from './activations.js';
import {IntegerFilter, convolveIntegers} from './integer-filters.js';
import {COUNT, IGNORED, INTS, NUMBERS, TEXT, operator, optional, type NodeInfo, type Settings} from './operator.js';
import {plusAny} from './products.js';
import {unsqueezed} from './shapes.js';
import {padded, sliced} from './slicing.js';
import {WINDOW, centred, padsToSame, slidesOver, spanOf, statedSlides, windowOf, type Slide} from './windows.js';

export const CONV = {...WINDOW, group: optional(COUNT, 1), kernel_shape: IGNORED};

type ConvSettings = Settings<typeof CONV>;

/** A filter as the kernels take it: one for each group, or one for all if each group has one channel on the image's side. */
export class Filters extends Sequence<Tensor> {
  constructor(
    items: readonly Tensor[],
    /** Its lengths along the spatial axes. */
    readonly kernel: Shape,
    readonly isDepthwise: boolean,
  ) {
    super(items);
  }
}

/**
 * `weights` has the channels of the result, a group's channels of the image, and the spatial axes. A transposed convolution goes from
 * that result back to the image, so the same holds for it.
 */
export function filtersOf(weights: Value, groups: number): Filters {
  const [outputs, inputs, ...kernel] = shapeOf(weights, 'W', 3, 5);
  if (outputs % groups !== 0) refuse(`W of shape [${weights.shape}] does not divide into ${groups} groups`);
  const planar = kernel.length === 1 ? unsqueezed(weights, [2]) : weights;
  const filter = arranged(planar, [...upTo(planar.shape.length, 2), 1, 0]);
  if (groups === 1) return new Filters([filter], kernel, false);
  if (inputs > 1 || kernel.length > 2) return new Filters(tf.split(filter, groups, -1), kernel, false);
  return new Filters([tf.reshape(filter, [...filter.shape.slice(0, 2), groups, outputs / groups])], kernel, true);
}

function prepareFilters(node: NodeInfo, groups: number): void {
  node.prepare([1], `filters ${groups}`, (weights) =>
    weights instanceof IntegerFilter ? weights : filtersOf(weights, groups),
  );
}

/** Runs each group on its share of the channels. */
function byGroup(x: Tensor, {items}: Filters, run: (part: Tensor, filter: Tensor) => Tensor): Tensor {
  if (items.length === 1) return run(x, items[0]);
  const results = tf.split(x, items.length, -1).map((part, group) => run(part, items[group]));
  return tf.concat(results, -1);
}

/** The kernels do not take both. */
const stridesAndDilates = (slides: readonly Slide[]): boolean =>
  slides.some(({stride}) => stride > 1) && slides.some(({dilation}) => dilation > 1);

const withoutStrides = (slides: readonly Slide[]): Slide[] => slides.map((slide) => ({...slide, stride: 1}));

function convolveStored(x: Tensor, filters: Filters, slides: readonly Slide[], bias?: Tensor): Tensor {
  const [filter] = filters.items;
  const epilogue = [bias, 'linear', undefined, 0] as const;
  if (filters.isDepthwise) return rust.fused_depthwise(x, filter, windowOf(slides), false, ...epilogue);
  if (filters.items.length === 1 && slides.length < 3)
    return rust.fused_conv2d(x, filter, windowOf(slides), false, ...epilogue);
  const sums = byGroup(x, filters, (part, own) => rust.convolve(part, own, own.rank - 2, windowOf(slides), false));
  return bias ? tf.add(sums, bias) : sums;
}

export function convolve(p: ConvSettings, x: Value, filters: Filters, bias?: Value): Value {
  const slides = slidesOver(p, filters.kernel, x.shape);
  const order = channelsLast(x.shape.length);
  const over = (each: Slide[]) => storedAs(convolveStored(arranged(x, order), filters, each, plainIfAny(bias)), order);
  if (!stridesAndDilates(slides)) return over(slides);
  const [starts, ends] = [0, Infinity].map((bound) => slides.map(() => bound));
  return sliced(over(withoutStrides(slides)), starts, ends, upTo(order.length, 2), p.strides);
}

/** `x` with zeros between its pixels, so that they lie a stride apart. */
function spread(x: Value, slides: readonly Slide[]): Value {
  return slides.reduce((result, {stride}, at) => {
    const axis = 2 + at;
    const shape = result.shape.map((length, each) => (each === axis ? length * stride : length));
    const stuffed = reshaped(padded(unsqueezed(result, [axis + 1]), [0, stride - 1], [axis + 1]), shape);
    return padded(stuffed, [0, 1 - stride], [axis]);
  }, x);
}

/** The padding of the slides crops the result here. Where it is negative, it adds zeros. */
function convolveTransposed(x: Value, filters: Filters, slides: readonly Slide[]): Value {
  if (stridesAndDilates(slides)) return convolveTransposed(spread(x, slides), filters, withoutStrides(slides));
  const order = channelsLast(x.shape.length);
  const crops = slides.map((slide) => ({...slide, before: Math.max(0, slide.before), after: Math.max(0, slide.after)}));
  const lengths = crops.map(
    (crop, at) => (x.shape[2 + at] - 1) * crop.stride + spanOf(crop) - crop.before - crop.after,
  );
  const result = byGroup(arranged(x, order), filters, (part, filter) => {
    const shape = [x.shape[0], ...lengths, filter.shape.at(-2)!];
    if (filters.isDepthwise) return rust.depthwise_input_gradient(part, filter, shape, windowOf(crops));
    return rust.conv_transpose(part, filter, shape, filter.rank - 2, windowOf(crops));
  });
  const margins = [...slides.map(({before}) => before), ...slides.map(({after}) => after)];
  const zeros = margins.map((margin) => Math.max(0, -margin));
  return padded(storedAs(result, order), zeros, upTo(order.length, 2));
}

const CONV_TRANSPOSE = {...CONV, output_padding: optional(INTS), output_shape: optional(INTS)};

function transposedSlides(p: Settings<typeof CONV_TRANSPOSE>, kernel: Shape, shape: Shape): Slide[] {
  return statedSlides(p, kernel).map((stated, at) => {
    const [length, extra] = [shape[2 + at], p.output_padding?.[at] ?? 0];
    const reach = (length - 1) * stated.stride + spanOf(stated) + extra;
    const wanted =
      p.output_shape?.at(at - kernel.length) ?? (padsToSame(p) ? Math.min(reach, length * stated.stride) : undefined);
    if (wanted === undefined) return {...stated, after: stated.after - extra};
    // A result that is to be longer than the filter reaches gets its zeros at the end.
    const slide =
      wanted > reach
        ? {...stated, before: 0, after: reach - wanted}
        : centred(stated, reach - wanted, p.auto_pad === 'SAME_UPPER');
    return {...slide, after: slide.after - extra};
  });
}

export const CONVOLUTIONS = {
  Conv: operator('X W B?', CONV, (p, node) => {
    prepareFilters(node, p.group);
    return (x: Value, filters: Filters | IntegerFilter, bias?: Value) =>
      filters instanceof IntegerFilter
        ? convolveIntegers(x, filters, slidesOver(p, filters.kernel, x.shape), bias)
        : convolve(p, x, filters, bias);
  }),
  ConvTranspose: operator('X W B?', CONV_TRANSPOSE, (p, node) => {
    prepareFilters(node, p.group);
    return (x: Value, filters: Filters, bias?: Value) => {
      const shape = shapeOf(x, 'X', filters.kernel.length + 2);
      const result = convolveTransposed(x, filters, transposedSlides(p, filters.kernel, shape));
      const order = channelsLast(shape.length);
      return bias ? storedAs(tf.add(arranged(result, order), plain(bias)), order) : result;
    };
  }),
  'com.microsoft.FusedConv': operator(
    'X W B? Z?',
    {...CONV, activation: optional(TEXT), activation_params: optional(NUMBERS)},
    (p, node) => {
      prepareFilters(node, p.group);
      const activation = p.activation && activationNamed(p.activation, (place) => p.activation_params?.[place]);
      return (x: Value, filters: Filters, bias?: Value, residual?: Value) => {
        const sum = plusAny(convolve(p, x, filters, bias), residual);
        return activation ? elementwise(activation, sum) : sum;
      };
    },
  ),
};
