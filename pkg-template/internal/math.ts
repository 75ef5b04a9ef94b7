import {isWide} from '../core/dtype.js';
import type {Tensor} from '../core/tensor.js';
import {cast} from '../ops/layout.js';

/** Integers and bools as the floats that `mean` gives for them. */
export function asFloat(x: Tensor): Tensor {
  if (!/int|bool/.test(x.dtype)) return x;
  return cast(x, isWide(x.dtype) ? 'float64' : 'float32');
}
