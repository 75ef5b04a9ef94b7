// Resizing, one axis at a time.
import {isInteger} from '../../core/dtype.js';
import {refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import {resizeBilinear, resizeNearestNeighbor} from '../../ops/image/geometry.js';
import {cubicWeight, placesOf, resample, type Filter} from '../../ops/image/resample.js';
import {rangeOf} from '../element-types.js';
import * as tf from '../tf.js';
import {alongAxis, arranged, channelsLast, elementwise, onAxis, plain, storedAs} from '../values/layout.js';
import {numbersIn, wholesIn} from '../values/reading.js';
import {Permuted, axesOf, upTo, type Value} from '../values/value.js';
import {cast} from './arithmetic.js';
import {INTS, NUMBERS, oneOf, operator, optional, type Settings} from './operator.js';

/** One axis that is resized. */
interface Stretch {
  readonly axis: number;
  readonly from: number;
  readonly to: number;
  readonly scale: number;
  /** The part of the input to use, as fractions of it. */
  readonly region: readonly [number, number];
}

/** Coordinates are rounded as onnxruntime rounds them, since a pixel more or less is no small error. */
const single = Math.fround;
const halfPixel = (at: number, {scale}: Stretch): number => single(single((at + 0.5) / scale) - 0.5);

/** Where in the input each element of the result lies. */
const COORDINATES = {
  half_pixel: halfPixel,
  half_pixel_symmetric(at: number, {from, to, scale}: Stretch) {
    const offset = single((from / 2) * (1 - single(to / single(scale * from))));
    return single(offset + (at + 0.5) / scale - 0.5);
  },
  pytorch_half_pixel: (at: number, stretch: Stretch) => (stretch.to > 1 ? halfPixel(at, stretch) : 0),
  align_corners: (at: number, {from, to}: Stretch) => (to > 1 ? single((at * (from - 1)) / (to - 1)) : 0),
  asymmetric: (at: number, {scale}: Stretch) => single(at / scale),
  tf_half_pixel_for_nn: (at: number, {scale}: Stretch) => single((at + 0.5) / scale),
  tf_crop_and_resize: (at: number, {from, to, region: [start, end]}: Stretch) =>
    single((from - 1) * (to > 1 ? start + (at * (end - start)) / (to - 1) : (start + end) / 2)),
};

/** A scale is rounded, so a place this near to the middle of two pixels counts as a tie. */
const TIE = 1e-6;

const ROUNDINGS = {
  round_prefer_floor: (place: number) => Math.ceil(place - 0.5 - TIE),
  round_prefer_ceil: (place: number) => Math.floor(place + 0.5 + TIE),
  floor: Math.floor,
  ceil: Math.ceil,
};

const namesOf = <T extends object>(table: T) => Object.keys(table) as (keyof T & string)[];

const RESIZE = {
  antialias: 0,
  axes: optional(INTS),
  coordinate_transformation_mode: oneOf(...namesOf(COORDINATES)),
  cubic_coeff_a: -0.75,
  exclude_outside: 0,
  extrapolation_value: 0,
  keep_aspect_ratio_policy: oneOf('stretch', 'not_larger', 'not_smaller'),
  mode: oneOf('nearest', 'linear', 'cubic'),
  nearest_mode: oneOf(...namesOf(ROUNDINGS)),
};

type Method = Omit<Settings<typeof RESIZE>, 'axes' | 'keep_aspect_ratio_policy'>;

function filterFor(method: Method, scale: number): Filter {
  // Against aliasing, the filter widens as much as the axis shrinks.
  const narrowing = method.antialias ? Math.min(1, scale) : 1;
  const isCubic = method.mode === 'cubic';
  const weightAt = (distance: number) =>
    isCubic ? cubicWeight(distance, method.cubic_coeff_a) : Math.max(0, 1 - distance);
  return {
    reach: Math.ceil((isCubic ? 2 : 1) / narrowing),
    weightAt: (distance) => weightAt(distance * narrowing),
    excludesOutside: !!method.exclude_outside,
  };
}

function resizeAxis(x: Tensor, axis: number, method: Method, stretch: Stretch): Tensor {
  const {from, to} = stretch;
  const places = placesOf(to, (at) => COORDINATES[method.coordinate_transformation_mode](at, stretch));
  const along = (values: Tensor) => plain(alongAxis(values, axis, x.rank));
  let result: Tensor;
  if (method.mode === 'nearest') {
    const nearest = (place: number) => Math.min(Math.max(ROUNDINGS[method.nearest_mode](place), 0), from - 1);
    result = tf.gather(x, Int32Array.from(places, nearest), axis);
  } else {
    result = resample(x, axis, places, filterFor(method, stretch.scale));
  }
  if (method.coordinate_transformation_mode !== 'tf_crop_and_resize') return result;
  const isInside = tf.tensor(
    Uint8Array.from(places, (place) => +(place >= 0 && place <= from - 1)),
    [to],
    'bool',
  );
  return tf.where(along(isInside), result, tf.scalar(method.extrapolation_value, x.dtype));
}

/** The common ways of resizing images that are stored channels last have kernels of their own. */
function resizeImages(x: Value, method: Method, stretches: readonly Stretch[]): Value | undefined {
  const areImages = x instanceof Permuted && x.dtype === 'float32' && x.shape.length === 4 && x.order[3] === 1;
  const isPlain = ({axis, from, to, scale}: Stretch) => axis >= 2 && to > 1 && from > 0 && scale === single(to / from);
  if (!areImages || method.antialias || stretches.length !== 2 || !stretches.every(isPlain)) return undefined;
  const [order, mode] = [channelsLast(4), method.coordinate_transformation_mode];
  const size = [2, 3].map((wanted) => stretches.find(({axis}) => axis === wanted)!.to) as [number, number];
  const isHalfPixel = mode === 'half_pixel' || mode === 'pytorch_half_pixel';
  if (method.mode === 'linear' && (isHalfPixel || mode === 'align_corners' || mode === 'asymmetric'))
    return storedAs(resizeBilinear(arranged(x, order), size, mode === 'align_corners', isHalfPixel), order);
  // Only with such scales are the coordinates exact, however they are rounded.
  const doubles = stretches.every(({scale}) => Number.isInteger(Math.log2(scale)));
  if (method.mode === 'nearest' && method.nearest_mode === 'floor' && mode === 'asymmetric' && doubles)
    return storedAs(resizeNearestNeighbor(arranged(x, order), size), order);
}

function resize(x: Value, method: Method, all: readonly Stretch[]): Value {
  if (isInteger(x.dtype) && method.mode !== 'nearest') {
    const floats = resize(cast(x, 'float64'), method, all);
    const [low, high] = rangeOf(x.dtype as 'uint8');
    const fit = (tensor: Tensor) => tf.clipByValue(method.antialias ? tf.round(tensor) : tensor, low, high);
    return cast(elementwise(fit, floats), x.dtype);
  }
  const stretches = all.filter(({from, to, scale, region}) => to !== from || scale !== 1 || `${region}` !== '0,1');
  // Those that shrink most go first, which leaves the least for the others.
  stretches.sort((a, b) => a.scale - b.scale);
  const alongOne = (result: Value, stretch: Stretch) =>
    onAxis(result, stretch.axis, (tensor, axis) => resizeAxis(tensor, axis, method, stretch));
  return resizeImages(x, method, stretches) ?? stretches.reduce(alongOne, x);
}

const WHOLE = [0, 1] as const;

function byScales(x: Value, axes: readonly number[], scales: readonly number[]): Stretch[] {
  if (scales.length !== axes.length || !scales.every((scale) => scale > 0 && scale < Infinity))
    refuse(`scales must be a positive number for each of ${axes.length} axes, got [${scales}]`);
  return axes.map((axis, at) => {
    const [from, scale] = [x.shape[axis], scales[at]];
    return {axis, from, to: Math.floor(single(from * scale)), scale, region: WHOLE};
  });
}

function bySizes(x: Value, axes: readonly number[], sizes: readonly number[], policy: string): Stretch[] {
  if (sizes.length !== axes.length || sizes.some((size) => size < 0))
    refuse(`sizes must be a length for each of ${axes.length} axes, got [${sizes}]`);
  const scales = axes.map((axis, at) => (sizes[at] === x.shape[axis] ? 1 : single(sizes[at] / x.shape[axis])));
  const common = policy === 'stretch' ? undefined : (policy === 'not_larger' ? Math.min : Math.max)(...scales);
  return axes.map((axis, at) => {
    const from = x.shape[axis];
    return {axis, from, to: common ? Math.round(common * from) : sizes[at], scale: common ?? scales[at], region: WHOLE};
  });
}

/** How it was done before opset 11. */
function resizeOld(x: Value, method: Method, scales: readonly number[]): Value {
  const old = {...method, coordinate_transformation_mode: 'asymmetric'} as const;
  const stretches = byScales(x, upTo(x.shape.length), scales);
  const grown = resize(
    x,
    {...old, nearest_mode: 'floor'},
    stretches.filter(({scale}) => scale >= 1),
  );
  return resize(
    grown,
    {...old, nearest_mode: 'ceil'},
    stretches.filter(({scale}) => scale < 1),
  );
}

export const RESIZING = {
  Resize: operator('X roi? scales? sizes?', RESIZE, (p, {opset}) => {
    if (opset < 11) return (x, scales) => resizeOld(x, p, numbersIn(scales ?? refuse('scales is missing')));
    return (x, roi, scales, sizes) => {
      const axes = p.axes ? axesOf(p.axes, x.shape.length) : upTo(x.shape.length);
      const stretches = sizes?.size
        ? bySizes(x, axes, wholesIn(sizes, 'sizes'), p.keep_aspect_ratio_policy)
        : byScales(x, axes, scales ? numbersIn(scales) : []);
      if (p.coordinate_transformation_mode !== 'tf_crop_and_resize' || !roi?.size) return resize(x, p, stretches);
      const bounds = numbersIn(roi);
      const cropped = stretches.map((each, at) => ({...each, region: [bounds[at], bounds[axes.length + at]] as const}));
      return resize(x, p, cropped);
    };
  }),
  Upsample: operator(
    'X scales?',
    {...RESIZE, scales: optional(NUMBERS, [])},
    (p) => (x, scales) => resizeOld(x, p, scales ? numbersIn(scales) : p.scales),
  ),
};
