// Image files as int32 tensors of height, width and channels.
import {engine, getBackend, type Tensor3D, type Tensor4D} from '@tensorflow/tfjs';
import {expected, refuse} from '../core/errors.js';
import {named, oneOf, run, type Reply} from './codecs.js';
import {formatIn} from './formats.js';

const MAX_FILE_BYTES = 2 ** 30;

function formatOf(file: Uint8Array): 'JPEG' | 'PNG' {
  if (!ArrayBuffer.isView(file) || file.BYTES_PER_ELEMENT !== 1) expected('contents', 'a Uint8Array or a Buffer', file);
  if (file.length === 0) refuse('contents is empty');
  if (file.length > MAX_FILE_BYTES) refuse(`contents has ${file.length} bytes, past the limit of ${MAX_FILE_BYTES}`);
  const format = formatIn(file);
  if (format === 'JPEG' || format === 'PNG') return format;
  refuse(`contents is ${format ? `a ${format} file` : 'no known image file'}, and only JPEG and PNG can be decoded`);
}

function tensorOf({bytes, shape}: Reply): Tensor3D {
  // Our backend copies bytes and widens them in one step, where another might keep the view.
  return engine().makeTensor(getBackend() === 'tilewise' ? bytes : new Int32Array(bytes), shape, 'int32') as Tensor3D;
}

/** As in TensorFlow, the file's own bytes choose the codec, whichever function was called. */
function decode(
  file: Uint8Array,
  channels: number,
  ratio = 1,
  interpolates = true,
  recovers = false,
  dctMethod = '',
): Tensor3D {
  if (formatOf(file) === 'PNG') {
    oneOf(ratio, 'ratio for a PNG', [1]);
    return tensorOf(run('decode_png', 'contents', [file], [oneOf(channels, 'channels', [0, 1, 2, 3, 4])]));
  }
  const isAccurate = oneOf(dctMethod, 'dctMethod', ['', 'INTEGER_FAST', 'INTEGER_ACCURATE']) !== 'INTEGER_FAST';
  const settings = [
    oneOf(channels, 'channels', [0, 1, 3, 4]),
    oneOf(ratio, 'ratio', [1, 2, 4, 8]),
    !!interpolates,
    !!recovers,
    isAccurate,
  ];
  return tensorOf(run('decode_jpeg', 'contents', [file], settings));
}

function decodeAs(dtype: string, file: Uint8Array, channels: number): Tensor3D {
  oneOf(dtype, 'dtype', ['int32']);
  return decode(file, channels);
}

/* eslint-disable @typescript-eslint/no-unused-vars -- the signatures are tfjs-node's */

/**
 * Decodes a JPEG or PNG file. `channels` is 1 for grey, 3 for RGB, 4 for RGBA, or 0 for those of the file. The result has
 * three axes, as `expandAnimations` concerns only GIF.
 */
export function decodeImage(
  contents: Uint8Array,
  channels = 0,
  dtype = 'int32',
  expandAnimations = true,
): Tensor3D | Tensor4D {
  return named('decodeImage', () => decodeAs(dtype, contents, channels));
}

/** Decodes a PNG file. `channels` is as for `decodeImage`, and may also be 2 for grey and alpha. */
export function decodePng(contents: Uint8Array, channels = 0, dtype = 'int32'): Tensor3D {
  return named('decodePng', () => decodeAs(dtype, contents, channels));
}

/**
 * Decodes a JPEG file, 1, 2, 4 or 8 times smaller each way by `ratio`. `tryRecoverTruncated` fills in what is missing or
 * damaged, which is otherwise an error. `dctMethod` is `'INTEGER_ACCURATE'` by default, and `acceptableFraction` changes nothing.
 */
export function decodeJpeg(
  contents: Uint8Array,
  channels = 0,
  ratio = 1,
  fancyUpscaling = true,
  tryRecoverTruncated = false,
  acceptableFraction = 1,
  dctMethod = '',
): Tensor3D {
  return named('decodeJpeg', () => decode(contents, channels, ratio, fancyUpscaling, tryRecoverTruncated, dctMethod));
}
