import {asTensor, floatsAmong} from '../../core/convert.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import {mul} from '../elementwise/arithmetic.js';
import {pad} from '../layout/pad.js';
import {slice} from '../layout/shape.js';

/** Makes a window of `length` samples. `dtype` is the precision of the frames that it tapers. */
export type WindowFn = (length: number, dtype?: 'float32' | 'float64') => TensorInput;

/** Each row of `frames` times a window. */
export function tapered(frames: Tensor, windowFn: WindowFn): Tensor {
  if (frames.size === 0) return frames;
  const dtype = floatsAmong(frames);
  return mul(frames, asTensor(windowFn(frames.shape.at(-1)!, dtype), 'the result of windowFn', dtype));
}

/** `x` with its last axis cut, or padded with zeros, to `length`. */
export function withRowLength(x: Tensor, length: number): Tensor {
  const missing = length - (x.shape.at(-1) ?? length);
  const batch = x.shape.slice(0, -1);
  if (missing > 0) return pad(x, [...batch.map(() => [0, 0] as const), [0, missing]]);
  return missing < 0 ? slice(x, 0, [...batch, length]) : x;
}
