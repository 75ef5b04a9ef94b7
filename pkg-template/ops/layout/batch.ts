// A slice is one row of the parent along axis 0. Each op returns a new tensor.
import {int} from '../../core/arguments.js';
import {handle, wholeOperand} from '../../core/convert.js';
import {op} from '../../core/op.js';
import {adopt} from '../../core/results.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as wasm from '../../generated/wasm.js';

const operands = (parent: TensorInput, element: TensorInput) =>
  [wholeOperand(parent, 'parent', element).handle, wholeOperand(element, 'element', parent).handle] as const;

/** `parent` with slice `index` replaced by `element`, which has its dtype and as many values as a slice. */
export const copyElementToSlice = op(
  'copyElementToSlice',
  <T extends Tensor>(parent: TensorInput<T>, element: TensorInput, index: number): T =>
    adopt(wasm.copy_element_to_slice(...operands(parent, element), int(index, 'index'))),
);

/** Slice `index` of `parent`. */
export const copySliceToElement = op('copySliceToElement', (parent: TensorInput, index: number): Tensor =>
  adopt(wasm.copy_slice_to_element(handle(parent, 'parent'), int(index, 'index'))),
);

/** `parent` with `element` written into the corner of slice `index`, the rest of which stays. */
export const copyElementToLargerSlice = op(
  'copyElementToLargerSlice',
  <T extends Tensor>(parent: TensorInput<T>, element: TensorInput, index: number): T =>
    adopt(wasm.copy_element_to_larger_slice(...operands(parent, element), int(index, 'index'))),
);
