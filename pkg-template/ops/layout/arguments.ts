import {int, intArray} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {Tensor} from '../../core/tensor.js';
import {upload} from '../../core/upload.js';

/** A tensor, or whole numbers as an int32 one. Passed so, a place that changes from call to call needs no new plan. */
export function intTensor(value: unknown, name: string): Tensor {
  if (value instanceof Tensor) return asTensor(value, name);
  return upload(typeof value === 'number' ? int(value, name) : intArray(value, name), undefined, 'int32', name);
}
