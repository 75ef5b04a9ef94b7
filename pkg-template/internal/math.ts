import {isBigInt} from '../core/dtype.js';
import type {Tensor} from '../core/tensor.js';
import {cast} from '../ops/layout.js';

/** Integers and bools as the floats that `mean` gives for them. */
export function asFloat(x: Tensor): Tensor {
  if (!/int|bool/.test(x.dtype)) return x;
  return cast(x, isBigInt(x.dtype) || x.dtype === 'uint32' ? 'float64' : 'float32');
}
