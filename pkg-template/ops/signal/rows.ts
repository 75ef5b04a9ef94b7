import type {Tensor} from '../../core/tensor.js';
import {pad} from '../layout/pad.js';
import {slice} from '../layout/shape.js';

/** `x` with its last axis cut, or padded with zeros, to `length`. */
export function withRowLength(x: Tensor, length: number): Tensor {
  const missing = length - (x.shape.at(-1) ?? length);
  const batch = x.shape.slice(0, -1);
  if (missing > 0) return pad(x, [...batch.map(() => [0, 0] as const), [0, missing]]);
  return missing < 0 ? slice(x, 0, [...batch, length]) : x;
}
