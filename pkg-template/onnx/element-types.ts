// ONNX's element types, and the dtypes in which they are computed.
import type {DataType} from '../core/dtype.js';
import {refuse} from '../core/errors.js';

/** By their numbers in `TensorProto.DataType`. */
const ELEMENT_TYPES = {
  1: 'float32',
  2: 'uint8',
  3: 'int8',
  4: 'uint16',
  5: 'int16',
  6: 'int32',
  7: 'int64',
  8: 'string',
  9: 'bool',
  10: 'float16',
  11: 'float64',
  12: 'uint32',
  13: 'uint64',
  16: 'bfloat16',
  21: 'uint4',
  22: 'int4',
} as const;

export type ElementType = (typeof ELEMENT_TYPES)[keyof typeof ELEMENT_TYPES];

const WIDENED = {float16: 'float32', bfloat16: 'float32', uint4: 'uint8', int4: 'int8'} as const;

export function elementType(code: number): ElementType {
  const type = (ELEMENT_TYPES as Record<number, ElementType | undefined>)[code];
  return type ?? refuse(`element type ${code} is not supported; these are: ${Object.values(ELEMENT_TYPES).join(', ')}`);
}

export const computedIn = (type: ElementType): DataType =>
  type in WIDENED ? WIDENED[type as keyof typeof WIDENED] : (type as DataType);

export const dtypeOfCode = (code: number): DataType => computedIn(elementType(code));

export const bitsOf = (type: ElementType): number => (type === 'bool' ? 8 : Number(type.replace(/\D+/, '')));

/** The least and the greatest value of an integer type of up to 32 bits. */
export function rangeOf(type: ElementType): [number, number] {
  const count = 2 ** bitsOf(type);
  return type.startsWith('u') ? [0, count - 1] : [-count / 2, count / 2 - 1];
}
