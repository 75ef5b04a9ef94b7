import {count, float} from '../../core/arguments.js';
import {dtypeCode} from '../../core/dtype.js';
import {op} from '../../core/op.js';
import type {Tensor1D} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';

/** One period of `a - b cos(t)`. A window of even length stops one sample short of the end, so that it can repeat. */
export const cosineWindow = op(
  'cosineWindow',
  (windowLength: number, a: number, b: number, dtype: 'float32' | 'float64' = 'float32'): Tensor1D =>
    rust.cosine_window(count(windowLength, 'windowLength'), float(a, 'a'), float(b, 'b'), dtypeCode(dtype)),
);

/** The least power of two that is at least `value`, or 0 for 0 and less. */
export const enclosingPowerOfTwo = op('enclosingPowerOfTwo', (value: number): number => {
  let power = float(value, 'value') > 0 ? 1 : 0;
  while (power < value) power *= 2;
  return power;
});
