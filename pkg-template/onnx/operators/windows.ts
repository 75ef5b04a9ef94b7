// Where the windows of a convolution or a pooling lie.
import {refuse} from '../../core/errors.js';
import {windowOptions, type WindowArguments} from '../../core/window.js';
import type {Shape} from '../values/small.js';
import {INTS, oneOf, optional, type Settings} from './operator.js';

export const WINDOW = {
  auto_pad: oneOf('NOTSET', '', 'VALID', 'SAME_UPPER', 'SAME_LOWER'),
  dilations: optional(INTS),
  pads: optional(INTS),
  strides: optional(INTS),
};

export type WindowSettings = Settings<typeof WINDOW>;

/** How the window moves along one axis. */
export interface Slide {
  readonly taps: number;
  readonly stride: number;
  readonly dilation: number;
  readonly before: number;
  readonly after: number;
}

/** How many elements of the input a window reaches over. */
export const spanOf = ({taps, dilation}: Slide): number => (taps - 1) * dilation + 1;

/** Shares out padding. The odd element goes after, except with 'SAME_LOWER'. */
export function centred(slide: Slide, total: number, isUpper: boolean): Slide {
  const before = isUpper ? Math.floor(total / 2) : Math.ceil(total / 2);
  return {...slide, before, after: total - before};
}

export const padsToSame = ({auto_pad}: WindowSettings): boolean => auto_pad.startsWith('SAME');

/** The slides of a `kernel`, with the padding that the attribute `pads` gives. */
export function statedSlides(p: WindowSettings, kernel: Shape): Slide[] {
  const axes = kernel.length;
  for (const [name, each] of [
    ['strides', 1],
    ['dilations', 1],
    ['pads', 2],
  ] as const) {
    const {length} = p[name] ?? [];
    if (length && length !== each * axes) refuse(`${name} [${p[name]}] do not fit a kernel of ${axes} axes`);
  }
  const pads = p.auto_pad === 'VALID' ? undefined : p.pads;
  return kernel.map((taps, axis) => ({
    taps,
    stride: p.strides?.[axis] ?? 1,
    dilation: p.dilations?.[axis] ?? 1,
    before: pads?.[axis] ?? 0,
    after: pads?.[axes + axis] ?? 0,
  }));
}

/** The slides of a `kernel` over an input of `shape`, channels first. */
export function slidesOver(p: WindowSettings, kernel: Shape, shape: Shape): Slide[] {
  if (shape.length !== kernel.length + 2) refuse(`an input of shape [${shape}] does not fit a kernel of [${kernel}]`);
  const slides = statedSlides(p, kernel);
  if (!padsToSame(p)) return slides;
  return slides.map((slide, axis) => {
    const length = shape[2 + axis];
    const reach = (Math.ceil(length / slide.stride) - 1) * slide.stride + spanOf(slide);
    return centred(slide, Math.max(0, reach - length), p.auto_pad === 'SAME_UPPER');
  });
}

const POINT: Slide = {taps: 1, stride: 1, dilation: 1, before: 0, after: 0};

/**
 * The kernels have two or three spatial axes, and their input may lack the batch axis. So a batch of sequences is one image, under a
 * window that is one row high.
 */
export const inTwoOrMore = (slides: readonly Slide[]): readonly Slide[] =>
  slides.length === 1 ? [POINT, ...slides] : slides;

export function windowArguments(given: readonly Slide[]): WindowArguments {
  const slides = inTwoOrMore(given);
  return {
    strides: slides.map(({stride}) => stride),
    dilations: slides.map(({dilation}) => dilation),
    pad: [[0, 0], ...slides.map(({before, after}) => [before, after]), [0, 0]],
  };
}

/** For a `WindowOptions` parameter. */
export const windowOf = (slides: readonly Slide[]): readonly number[] =>
  windowOptions(Math.max(2, slides.length), windowArguments(slides));
