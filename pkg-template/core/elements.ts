import type {DataType, TypedArray} from './dtype.js';

/** The part of a `Tensor` that is needed to read its values. The modules that `Tensor` itself imports take this instead. */
export interface Elements {
  readonly shape: number[];
  readonly rank: number;
  readonly size: number;
  readonly dtype: DataType;
  view(caller: string): TypedArray;
}
