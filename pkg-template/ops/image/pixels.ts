// Between tensors and images. Plain pixel data works anywhere; the rest needs a canvas, in a page or a worker.
import {count, float} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {storedDtype} from '../../core/dtype.js';
import {Refusal, expected, refuse} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Tensor, Tensor3D, TensorInput} from '../../core/tensor.js';
import {upload} from '../../core/upload.js';
import * as rust from '../../generated/exports.js';

/** Rows of pixels, each four bytes: red, green, blue and alpha. An `ImageData` is one. */
export interface PixelData {
  width: number;
  height: number;
  data: Uint8Array | Uint8ClampedArray;
}

export interface DrawOptions {
  /** `alpha`, from 0 to 1, is the opacity of an image that has no such channel. */
  imageOptions?: {alpha?: number};
  contextOptions?: {contextType?: '2d'; contextAttributes?: CanvasRenderingContext2DSettings};
}

type Canvas = HTMLCanvasElement | OffscreenCanvas;
type PixelSource = PixelData | Canvas | HTMLImageElement | HTMLVideoElement | ImageBitmap | VideoFrame;
type Context = CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D;

const DRAWABLE = /^\[object (HTML(Image|Video|Canvas)Element|OffscreenCanvas|ImageBitmap|VideoFrame)\]$/;

/** Reused, as a video is read on every frame. */
let scratch: Context | undefined;

function scratchContext(width: number, height: number): Context {
  scratch ??= contextOf(
    typeof OffscreenCanvas === 'undefined' ? document.createElement('canvas') : new OffscreenCanvas(1, 1),
    {willReadFrequently: true},
  );
  // Setting the size also clears it.
  Object.assign(scratch.canvas, {width, height});
  return scratch;
}

function contextOf(canvas: Canvas, settings?: CanvasRenderingContext2DSettings): Context {
  if (typeof canvas?.getContext !== 'function') expected('canvas', 'a canvas', canvas);
  return (canvas as HTMLCanvasElement).getContext('2d', settings) ?? refuse('canvas has a context that is not 2d');
}

function pixelsOf(source: PixelSource): PixelData {
  const image = source as PixelData & HTMLVideoElement & VideoFrame & HTMLCanvasElement;
  if (storedDtype(image?.data) === 'uint8') return image;
  const drawable = DRAWABLE.test(Object.prototype.toString.call(source));
  if (!drawable && typeof image?.getContext !== 'function') {
    expected('pixels', 'an image, a video, a canvas, or {data, width, height} with RGBA bytes', source);
  }
  const width = count(image.videoWidth ?? image.displayWidth ?? image.width, 'the width of pixels');
  const height = count(image.videoHeight ?? image.displayHeight ?? image.height, 'the height of pixels');
  if (!width || !height) refuse(`pixels is ${width} by ${height}; has it loaded?`);
  // A canvas from a library, as in Node, can only be read through its own context.
  if (!drawable) return contextOf(image).getImageData(0, 0, width, height);
  try {
    const context = scratchContext(width, height);
    context.drawImage(image, 0, 0, width, height);
    return context.getImageData(0, 0, width, height);
  } catch (error) {
    // An image from another origin taints the canvas for good.
    scratch = undefined;
    refuse(`pixels cannot be read: ${(error as Error).message}`);
  }
}

/**
 * An int32 tensor of shape `[height, width, numChannels]`, with values from 0 to 255.
 * @example
 * tf.browser.fromPixels({data: new Uint8Array([255, 128, 0, 255]), width: 1, height: 1}).print();
 */
export const fromPixels = op('browser.fromPixels', (pixels: PixelSource, numChannels: number = 3): Tensor3D => {
  const {data, width, height} = pixelsOf(pixels);
  const rgba = upload(data, [count(height, 'pixels.height'), count(width, 'pixels.width'), 4], 'uint8', 'pixels.data');
  return rust.from_rgba(rgba, count(numChannels, 'numChannels'));
});

const readPixels = op('browser.fromPixelsAsync', fromPixels);

/** Like `fromPixels`, as a promise. */
export async function fromPixelsAsync(pixels: PixelSource, numChannels: number = 3): Promise<Tensor3D> {
  return readPixels(pixels, numChannels);
}

/** A refusal about the range gets the value at fault, as Rust cannot print a float. */
function toRgba(image: Tensor, alpha: number): Tensor {
  try {
    return rust.to_rgba(image, alpha);
  } catch (error) {
    const top = error instanceof Refusal && /from 0 to (\d+)$/.exec(error.reason)?.[1];
    if (!top) throw error;
    refuse(`${error.reason}, got ${image.dataSync().find((value) => value < 0 || value > +top)}`);
  }
}

function render(image: TensorInput, context: Context | undefined, alpha: number): Uint8ClampedArray<ArrayBuffer> {
  const input = asTensor(image, 'image', 'int32');
  const rgba = toRgba(input, alpha);
  const [height, width] = rgba.shape;
  const bytes = new Uint8ClampedArray(rgba.dataSync<'uint8'>().buffer as ArrayBuffer);
  if (context) Object.assign(context.canvas, {width, height});
  if (context && rgba.size) {
    const imageData = context.createImageData(width, height);
    imageData.data.set(bytes);
    context.putImageData(imageData, 0, 0);
  }
  return bytes;
}

const toPixelsSync = op('browser.toPixels', (image: TensorInput, canvas?: Canvas) =>
  render(image, canvas == null ? undefined : contextOf(canvas), 1),
);

/**
 * The RGBA bytes of an image, which is also drawn on `canvas` if one is given. The image has shape `[height, width]`, or 1, 3 or
 * 4 channels after that. Floats run from 0 to 1; integers, and plain arrays, from 0 to 255.
 */
export async function toPixels(img: TensorInput, canvas?: Canvas): Promise<Uint8ClampedArray<ArrayBuffer>> {
  return toPixelsSync(img, canvas);
}

/** Resizes `canvas` to an image such as `toPixels` takes, and draws the image on it. */
export const draw = op('browser.draw', (image: TensorInput, canvas: Canvas, options?: DrawOptions): void => {
  const alpha = float(options?.imageOptions?.alpha ?? 1, 'alpha');
  if (!(alpha >= 0 && alpha <= 1)) expected('alpha', 'from 0 to 1', alpha);
  const {contextType, contextAttributes} = options?.contextOptions ?? {};
  if ((contextType ?? '2d') !== '2d') expected('contextType', "'2d'", contextType);
  render(image, contextOf(canvas, contextAttributes), alpha);
});
