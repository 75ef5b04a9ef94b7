// A slice is one row of the parent along axis 0. Each op returns a new tensor.
import {int} from '../../core/arguments.js';
import {asTensor, wholeOperand} from '../../core/convert.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';

const operands = (parent: TensorInput, element: TensorInput) =>
  [wholeOperand(parent, 'parent', element), wholeOperand(element, 'element', parent)] as const;

/** `parent` with slice `index` replaced by `element`, which has its dtype and as many values as a slice. */
export const copyElementToSlice = op(
  'copyElementToSlice',
  <T extends Tensor>(parent: TensorInput<T>, element: TensorInput, index: number): T =>
    rust.copy_element_to_slice(...operands(parent, element), int(index, 'index')),
);

/** Slice `index` of `parent`. */
export const copySliceToElement = op('copySliceToElement', (parent: TensorInput, index: number): Tensor =>
  rust.copy_slice_to_element(asTensor(parent, 'parent'), int(index, 'index')),
);

/** `parent` with `element` written into the corner of slice `index`, the rest of which stays. */
export const copyElementToLargerSlice = op(
  'copyElementToLargerSlice',
  <T extends Tensor>(parent: TensorInput<T>, element: TensorInput, index: number): T =>
    rust.copy_element_to_larger_slice(...operands(parent, element), int(index, 'index')),
);
