// Ops along axes. A reduction takes one axis, a list of them or none for all; `keepDims` leaves each in place with size 1.
import {int, oneAxis} from '../../core/arguments.js';
import {axesOf, type Axes} from '../../core/axes.js';
import {asTensor} from '../../core/convert.js';
import {isComplex, type DataType} from '../../core/dtype.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {partwise} from '../elementwise/complex-math.js';
import {complexCumprod, complexProd} from './complex-products.js';

/* @__NO_SIDE_EFFECTS__ */
function reduction(name: string, reduce: typeof rust.sum, plain?: DataType) {
  return op(name, <T extends Tensor>(x: TensorInput, axis?: Axes, keepDims: boolean = false): T => {
    const input = asTensor(x, 'x', plain);
    return reduce(input, axesOf(input, axis), !!keepDims);
  });
}

/**
 * Adds up along the axes. Long float sums do not drift. Bools and int32 give int32, which wraps, and other integers 64 bits.
 * @example
 * tf.sum([[1, 2], [3, 4]], 1).print();
 */
export const sum = reduction('sum', rust.sum);
/**
 * Multiplies along the axes, with the dtype of `sum`.
 * @example
 * tf.prod([2, 3, 4]).print(); // → 24
 */
export const prod = reduction('prod', (x, ...options) => (isComplex(x.dtype) ? complexProd : rust.prod)(x, ...options));
/**
 * The average along the axes, as floats.
 * @example
 * tf.mean(tf.ones([1, 7, 7, 3]), [1, 2]).print();
 */
export const mean = reduction('mean', rust.mean);
/**
 * The smallest element along the axes, or NaN if there is one.
 * @example
 * tf.min([[1, 5], [4, 2]], 0).print(); // → [1, 2]
 */
export const min = reduction('min', rust.min);
/**
 * The largest element along the axes, or NaN if there is one.
 * @example
 * tf.max([[1, 5], [4, 2]], 1, true).print(); // → [[5], [4]]
 */
export const max = reduction('max', rust.max);
/**
 * Whether every bool along the axes is true.
 * @example
 * tf.all([true, false]).print(); // → false
 */
export const all = reduction('all', rust.all, 'bool');
/**
 * Whether some bool along the axes is true.
 * @example
 * tf.any([true, false]).print(); // → true
 */
export const any = reduction('any', rust.any, 'bool');

/**
 * The int32 index of the first largest element along `axis`. As in tfjs, NaN is passed over.
 * @example
 * tf.argMax([[1, 9, 3], [7, 2, 7]], 1).print();
 */
export const argMax = op('argMax', <T extends Tensor>(x: TensorInput, axis: number = 0): T =>
  rust.arg_max(asTensor(x, 'x'), oneAxis(axis)),
);

/**
 * The int32 index of the first smallest element along `axis`. As in tfjs, NaN is passed over.
 * @example
 * tf.argMin([3, 1, 2]).print(); // → 1
 */
export const argMin = op('argMin', <T extends Tensor>(x: TensorInput, axis: number = 0): T =>
  rust.arg_min(asTensor(x, 'x'), oneAxis(axis)),
);

/**
 * The `k` largest elements along the last axis, and their int32 indices. NaN counts as the largest, and the earlier of two
 * equal elements comes first. The result is in falling order whatever `sorted` says.
 * @example
 * tf.topk([1, 9, 3, 7], 2).indices.print();
 */
export const topk = op<<T extends Tensor>(x: TensorInput<T>, k?: number, sorted?: boolean) => {values: T; indices: T}>(
  'topk',
  <T extends Tensor>(x: TensorInput<T>, k = 1) => {
    const [values, indices] = rust.top_k<T>(asTensor(x, 'x'), int(k, 'k'));
    return {values, indices};
  },
);

/* @__NO_SIDE_EFFECTS__ */
function scan(name: string, run: typeof rust.cumsum) {
  return op(
    name,
    <T extends Tensor>(x: TensorInput, axis: number = 0, exclusive: boolean = false, reverse: boolean = false): T =>
      run(asTensor(x, 'x'), oneAxis(axis), !!exclusive, !!reverse),
  );
}

/**
 * Running sums along `axis`, with the dtype of `sum`. `exclusive` leaves each element out of its own sum, and `reverse`
 * starts from the end.
 * @example
 * tf.cumsum([1, 2, 3, 4]).print();
 */
export const cumsum = scan('cumsum', (x, ...options) =>
  isComplex(x.dtype) ? partwise(x, (part) => rust.cumsum(part, ...options)) : rust.cumsum(x, ...options),
);
/** Running products along `axis`, with the options of `cumsum`. */
export const cumprod = scan('cumprod', (x, ...options) =>
  (isComplex(x.dtype) ? complexCumprod : rust.cumprod)(x, ...options),
);
