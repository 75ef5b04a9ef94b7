// What a queue's elements must look like, and how they are stacked. These run within an op.
import {asTensor} from '../core/convert.js';
import {dtypeCode, type DataType} from '../core/dtype.js';
import {expected, refuse} from '../core/errors.js';
import {Tensor} from '../core/tensor.js';
import {upload} from '../core/upload.js';
import {checkHeld} from '../data/checks.js';
import {lengthsOf} from '../data/collate.js';
import {share} from '../data/element.js';
import {zeros} from '../ops/create/values.js';
import {paddedStack, stack} from '../ops/layout/join.js';

/** One for each component. A length of -1 is free, and without a shape so is the rank. */
export type Signature = readonly {dtype: DataType; shape?: readonly number[]}[];

export function signatureOf(dtypes: unknown, shapes: unknown, padded: boolean): Signature {
  if (!Array.isArray(dtypes)) expected('dtypes', 'a list with a dtype for each component', dtypes);
  if ((padded || shapes != null) && (!Array.isArray(shapes) || shapes.length !== dtypes.length)) {
    expected('shapes', `a list with a shape for each of the ${dtypes.length} dtypes`, shapes);
  }
  return Array.from(dtypes, (dtype: DataType, i) => {
    dtypeCode(dtype, `dtypes[${i}]`);
    if (!Array.isArray(shapes)) return {dtype};
    const shape = lengthsOf(shapes[i], `shapes[${i}]`);
    if (shape.some((length) => length < (padded ? -1 : 0))) {
      expected(
        `shapes[${i}]`,
        padded ? 'made of sizes and -1' : 'fully known, except in a PaddingFIFOQueue',
        shapes[i],
      );
    }
    return {dtype, shape};
  });
}

/** New tensors for the components of `element`, which have one more axis in front if it is `batched`. */
export function checkedElement(signature: Signature, element: unknown, batched: boolean): Tensor[] {
  const values = element instanceof Tensor ? [element] : element;
  if (!Array.isArray(values) || values.length !== signature.length) {
    expected('element', `a list of ${signature.length} components`, element);
  }
  return signature.map(({dtype, shape}, i) => {
    const name = `element[${i}]`;
    const tensor =
      values[i] instanceof Tensor ? share(asTensor(values[i], name)) : upload(values[i], null, dtype, name);
    if (tensor.dtype !== dtype) refuse(`${name} must have dtype ${dtype}, got ${tensor.dtype}`);
    checkHeld(values[i], dtype, name);
    const wanted = shape && batched ? [-1, ...shape] : shape;
    const fits = (length: number, axis: number): boolean => length < 0 || length === tensor.shape[axis];
    if (wanted && (wanted.length !== tensor.rank || !wanted.every(fits))) {
      refuse(`${name} must have shape [${wanted}], got [${tensor.shape}]`);
    }
    return tensor;
  });
}

/** One batch of `elements`, for a signature that has shapes. */
export function stackElements(signature: Signature, elements: Tensor[][]): Tensor[] {
  return signature.map(({dtype, shape = []}, i) => {
    if (!elements.length) return zeros([0, ...shape.map((length) => Math.max(0, length))], dtype);
    const column = elements.map((element) => element[i]);
    return shape.includes(-1) ? paddedStack(column, shape) : stack(column);
  });
}
