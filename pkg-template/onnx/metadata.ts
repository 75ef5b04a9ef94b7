// What a model declares of its inputs and outputs.
import {refuse} from '../core/errors.js';
import {elementType} from './element-types.js';
import {quoted, within} from './errors.js';
import type {ValueInfoProto} from './file/model.js';
import type {TensorType} from './tensor.js';

/** An input or an output. A length that may vary is its name in the model, or `''`. */
export interface ValueMetadata {
  readonly name: string;
  readonly isTensor: true;
  readonly type: TensorType;
  readonly shape: readonly (number | string)[];
}

/** @internal */
export interface Port {
  readonly metadata: ValueMetadata;
  /** If the model does not say, `metadata.shape` is empty, as for a scalar. */
  readonly hasShape: boolean;
  readonly hasType: boolean;
}

/** @internal */
export function portOf({name = '', type: declared}: ValueInfoProto): Port {
  return within(`the input or output ${quoted(name)}`, () => {
    if (declared && !declared.tensor) refuse('it must be a tensor; sequences and maps stay within a model');
    const {type: code, shape} = declared?.tensor ?? {};
    const type = code ? elementType(code) : 'float32';
    if (type === 'bfloat16' || type === 'int4' || type === 'uint4') refuse(`only weights may be ${type}`);
    const lengths = shape?.dims?.map(({length = -1, symbol = ''}) => (length < 0 ? symbol : length)) ?? [];
    return {metadata: {name, isTensor: true, type, shape: lengths}, hasShape: !!shape, hasType: !!code};
  });
}
