// What a model declares of its inputs and outputs.
import {refuse} from '../core/errors.js';
import {elementType} from './element-types.js';
import {quoted, within} from './errors.js';
import type {ValueInfoProto} from './file/model.js';
import type {TensorType} from './tensor.js';

/** An input or an output. A length that may vary is its name in the model, or `''`. An unknown shape is empty. */
export interface ValueMetadata {
  readonly name: string;
  readonly isTensor: true;
  readonly type: TensorType;
  readonly shape: readonly (number | string)[];
}

/** @internal */
export function metadataOf({name = '', type: declared}: ValueInfoProto): ValueMetadata {
  return within(`the input or output ${quoted(name)}`, () => {
    if (declared && !declared.tensor) refuse('it must be a tensor; sequences and maps stay within a model');
    const {type: code, shape} = declared?.tensor ?? {};
    const type = code ? elementType(code) : 'float32';
    if (type === 'bfloat16' || type === 'int4' || type === 'uint4') refuse(`only weights may be ${type}`);
    const lengths = shape?.dims?.map(({length = -1, symbol = ''}) => (length < 0 ? symbol : length)) ?? [];
    return {name, isTensor: true, type, shape: lengths};
  });
}
