// A `QuantizedMatrix` is saved as the int8 tensor that holds it in memory. The file's metadata says how to read that.
import {int, intArray} from '../core/arguments.js';
import {Refusal, describe, refuse} from '../core/errors.js';
import type {QuantizedFormat, QuantizedMatrix} from '../core/quantized-matrix.js';
import {sameShape} from '../core/shape.js';
import * as rust from '../generated/exports.js';
import {runtime} from '../runtime/loader.js';

export type Metadata = Record<string, string>;

/** Of the layout in src/kernels/dense/quantized/layout.rs. */
const VERSION = '1';
const VERSION_KEY = 'tilewise.layout_version';
/** The matrix's name follows. */
const MATRIX_KEY = 'tilewise.quantized.';

const isOurs = (key: string): boolean => key === VERSION_KEY || key.startsWith(MATRIX_KEY);

/** What a `QuantizedMatrix` is made of, apart from its tensor. */
export interface Quantization {
  shape: readonly number[];
  format: QuantizedFormat;
}

/** `given`, with a description of these matrices in place of any that it brought from another file. */
export function withMatrices(given: Metadata, matrices: [name: string, matrix: QuantizedMatrix][]): Metadata {
  const members = Object.entries(given).filter(([key]) => !isOurs(key));
  if (matrices.length) members.push([VERSION_KEY, VERSION]);
  for (const [name, {shape, axis, bits, blockSize, format}] of matrices) {
    members.push([MATRIX_KEY + name, JSON.stringify({shape, axis, bits, blockSize, zeroPoints: !!format[3]})]);
  }
  return Object.fromEntries(members);
}

export function checkVersion(metadata: Metadata): void {
  const version = metadata[VERSION_KEY];
  if (version === VERSION || !Object.keys(metadata).some(isOurs)) return;
  refuse(
    `the file's quantized matrices have layout version ${describe(version)}, but this tilewise knows only version ${VERSION}`,
  );
}

/** How the tensor of this name, code and shape is quantized, if the metadata says that it is. */
export function quantizationOf(
  metadata: Metadata,
  name: string,
  code: string,
  stored: readonly number[],
): Quantization | undefined {
  const text = metadata[MATRIX_KEY + name];
  if (text === undefined) return;
  runtime();
  try {
    const {shape, axis, bits, blockSize = 0, zeroPoints} = Object(JSON.parse(text)) as Record<string, unknown>;
    const format = [int(axis, 'axis'), int(bits, 'bits'), int(blockSize, 'blockSize'), zeroPoints ? 1 : 0] as const;
    const lengths = intArray(shape, 'shape');
    const needed = rust.quantized_shape(lengths, format);
    if (code !== 'I8' || !sameShape(stored, needed)) {
      refuse(`it needs I8 of shape [${needed}], but the file has ${describe(code)} of shape ${describe(stored)}`);
    }
    return {shape: lengths, format};
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof SyntaxError)) throw error;
    refuse(`the metadata of the quantized matrix ${describe(name)} is damaged: ${error.message}`);
  }
}
