// Tensors of height, width and channels as image files. As in tfjs-node, each value is truncated to a byte.
import type {Tensor3D} from '@tensorflow/tfjs';
import {expected, isTfjsTensor, refuse} from '../core/errors.js';
import {maxPixels, named, oneOf, run} from './codecs.js';

/** The most that JPEG's fields of 16 bits hold. */
const JPEG_MAX = 65535;
/** A segment's 16-bit length also counts itself and the 29 bytes that mark it as XMP. */
const MAX_XMP_BYTES = JPEG_MAX - 2 - 29;
/** zlib's own default, for which -1 stands. */
const DEFAULT_COMPRESSION = 6;

function within(value: number, name: string, low: number, high: number): number {
  const fits = Number.isInteger(value) && value >= low && value <= high;
  return fits ? value : expected(name, `a whole number from ${low} to ${high}`, value);
}

function checkedShape(image: Tensor3D, allowedChannels: number[]): number[] {
  if (!isTfjsTensor(image)) expected('image', 'a tfjs tensor', image);
  if (image.isDisposed) refuse('image is disposed');
  oneOf(image.dtype, "image's dtype", ['int32', 'float32', 'bool']);
  const {shape} = image;
  if (image.rank !== 3 || image.size === 0)
    expected("image's shape", '[height, width, channels], none of them 0', shape);
  if (shape[0] * shape[1] > maxPixels()) refuse(`image of shape [${shape}] is past the limit of ${maxPixels()} pixels`);
  oneOf(shape[2], "image's channels", allowedChannels);
  return shape;
}

/** Encodes a grey or RGB image with values from 0 to 255 as a JPEG file. `format`, if given, must agree with its channels. */
export async function encodeJpeg(
  image: Tensor3D,
  format: '' | 'grayscale' | 'rgb' = '',
  quality = 95,
  progressive = false,
  optimizeSize = false,
  chromaDownsampling = true,
  densityUnit: 'in' | 'cm' = 'in',
  xDensity = 300,
  yDensity = 300,
  xmpMetadata = '',
): Promise<Uint8Array> {
  return named('encodeJpeg', () => {
    oneOf(format, 'format', ['', 'grayscale', 'rgb']);
    const [height, width, channels] = checkedShape(image, {'': [1, 3], grayscale: [1], rgb: [3]}[format]);
    if (typeof xmpMetadata !== 'string') expected('xmpMetadata', 'a string', xmpMetadata);
    const xmp = new TextEncoder().encode(xmpMetadata);
    if (xmp.length > MAX_XMP_BYTES) refuse(`xmpMetadata has ${xmp.length} bytes, past the limit of ${MAX_XMP_BYTES}`);
    const settings = [
      within(height, "image's height", 1, JPEG_MAX),
      within(width, "image's width", 1, JPEG_MAX),
      channels,
      within(quality, 'quality', 0, 100),
      !!progressive,
      !!optimizeSize,
      !!chromaDownsampling,
      oneOf(densityUnit, 'densityUnit', ['in', 'cm']) === 'cm',
      within(xDensity, 'xDensity', 0, JPEG_MAX),
      within(yDensity, 'yDensity', 0, JPEG_MAX),
    ];
    return run('encode_jpeg', 'image', [image.dataSync(), xmp], settings).bytes.slice();
  });
}

/** Encodes an image of 1 to 4 channels with values from 0 to 255 as a PNG file. `compression` is zlib's level, from -1 to 9. */
export async function encodePng(image: Tensor3D, compression = 1): Promise<Uint8Array> {
  return named('encodePng', () => {
    const shape = checkedShape(image, [1, 2, 3, 4]);
    const level = within(compression, 'compression', -1, 9) < 0 ? DEFAULT_COMPRESSION : compression;
    return run('encode_png', 'image', [image.dataSync()], [...shape, level]).bytes.slice();
  });
}
