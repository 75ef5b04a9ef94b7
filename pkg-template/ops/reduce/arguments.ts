import {asTensor} from '../../core/convert.js';
import {isReal, type DataType} from '../../core/dtype.js';
import {refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import {cast} from '../elementwise/cast.js';

/** Like `asTensor`, for an op that takes only floats, integers and bools. */
export function realTensor(value: unknown, name: string, plain?: DataType): Tensor {
  const x = asTensor(value, name, plain);
  if (!isReal(x.dtype)) refuse(`${name} must hold real numbers, got dtype ${x.dtype}`);
  return x;
}

/** Like `asTensor`, for an op that takes real and complex numbers. */
export function numericTensor(value: unknown, name: string): Tensor {
  const x = asTensor(value, name);
  if (x.dtype === 'string') refuse(`${name} must hold numbers, got dtype string`);
  return x;
}

/** Like `realTensor`, for an op that always computes in float64. */
export const doubles = (value: unknown, name: string): Tensor => cast(realTensor(value, name, 'float64'), 'float64');
