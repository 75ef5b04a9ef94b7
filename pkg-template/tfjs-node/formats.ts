// Tells the formats of image files apart.
import {Refusal} from '../core/errors.js';

/** How a file of each format starts, as Latin-1. Those that we cannot decode are here so that the error can name them. */
const SIGNATURES = {
  JPEG: /^\xff\xd8\xff/,
  PNG: /^\x89PNG\r\n/,
  GIF: /^GIF8/,
  BMP: /^BM/,
  WebP: /^RIFF.{4}WEBP/s,
  TIFF: /^(II\*\0|MM\0\*)/,
  'HEIF or AVIF': /^.{4}ftyp/s,
};

export function formatIn(file: Uint8Array): string | undefined {
  const start = String.fromCharCode(...file.subarray(0, 12));
  return Object.entries(SIGNATURES).find(([, signature]) => signature.test(start))?.[0];
}

/** tfjs-node's names for the formats that it knows. */
export enum ImageType {
  JPEG = 'jpeg',
  PNG = 'png',
  GIF = 'gif',
  BMP = 'BMP',
}

/** The format of a file, by its first bytes. */
export function getImageType(contents: Uint8Array): string {
  const type = ImageType[formatIn(contents) as keyof typeof ImageType];
  if (!type) throw new Refusal('contents is no JPEG, PNG, GIF or BMP file', 'getImageType');
  return type;
}
