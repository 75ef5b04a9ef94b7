import {asTensor, floatDtype} from '../../core/convert.js';
import {dtypeCode, type DataType} from '../../core/dtype.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';

/** Integers and bools as the floats that `mean` gives for them. */
export function asFloat(x: Tensor): Tensor {
  const dtype = floatDtype(x.dtype);
  return dtype === x.dtype ? x : cast(x, dtype);
}

/**
 * Converts to `dtype`. Floats truncate towards zero, integers wrap, and whatever is not zero is true.
 * @example
 * tf.cast([1.9, -1.9], 'int32').print(); // → [1, -1]
 */
export const cast = op('cast', <T extends Tensor>(x: TensorInput<T>, dtype: DataType): T =>
  rust.convert(asTensor(x, 'x'), dtypeCode(dtype)),
);
