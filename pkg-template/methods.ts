// Gives tensors their chained methods.
import {asTensor, asTensors, partnerAmong, wholeOperand} from './core/convert.js';
import type {DataType} from './core/dtype.js';
import {expected} from './core/errors.js';
import {op} from './core/op.js';
import type {Rank} from './core/rank.js';
import {
  Tensor,
  type Scalar,
  type Tensor1D,
  type Tensor2D,
  type Tensor3D,
  type Tensor4D,
  type Tensor5D,
  type TensorInput,
} from './core/tensor.js';
import {variable, type Variable} from './core/variable.js';
import * as chainable from './ops/chainable.js';
import {buffer, type TensorBuffer} from './ops/create/buffer.js';
import {cast} from './ops/elementwise/cast.js';
import type * as math from './ops/elementwise/math.js';
import {where} from './ops/elementwise/select.js';
import {resizeBilinear, resizeNearestNeighbor} from './ops/image/geometry.js';
import {at, item, withValue, type Item} from './ops/indexing/subscript.js';
import {concat, stack} from './ops/layout/join.js';
import {reshape, transpose} from './ops/layout/shape.js';

/** An op as a method, whose list leaves out the tensor that it is called on. */
const joining = (name: 'concat' | 'stack') =>
  op(name, (x: Tensor, others: Tensor | readonly TensorInput[], axis?: number): Tensor => {
    const read: typeof wholeOperand = (value, item, partner) => wholeOperand(value, item, partnerAmong([x, partner]));
    const join = name === 'concat' ? concat : stack;
    return join([x, ...asTensors(Array.isArray(others) ? others : [others], 'others', read)], axis);
  });

/** The methods that are not simply an op with the tensor as its first argument. */
const adapted = {
  at,
  /**
   * A new tensor that is `x` after NumPy's `x[...indices] = value`. `indices` is a list of what `at` takes, or one index that is
   * not a list of numbers. `value` is cast to the dtype of `x`, and broadcast. Of several values for one place, the last stays.
   * @example
   * const x = tf.tensor([[1, 2], [3, 4]]);
   * x.with([':', 0], 9).print(); // → [[9, 2], [9, 4]]
   * x.with(x.greater(2), 0).print(); // → [[1, 2], [0, 0]]
   */
  with: withValue,
  /** `where(condition, this, other)`. */
  where: (x: Tensor, condition: TensorInput, other: TensorInput): Tensor => where(condition, x, other),
  /** `concat([this, ...others], axis)`. */
  concat: joining('concat'),
  /** `stack([this, ...others], axis)`. */
  stack: joining('stack'),
  /** `reshape` to rank 1. */
  flatten: (x: Tensor): Tensor1D => reshape(x, [x.size]),
  /** `reshape` to rank 0. */
  asScalar: (x: Tensor): Scalar => reshape(x, []),
  /** `reshape` to rank 1. */
  as1D: (x: Tensor): Tensor1D => reshape(x, [x.size]),
  /** `reshape` to rank 2. */
  as2D: (x: Tensor, ...shape: [number, number]): Tensor2D => reshape(x, shape),
  /** `reshape` to rank 3. */
  as3D: (x: Tensor, ...shape: [number, number, number]): Tensor3D => reshape(x, shape),
  /** `reshape` to rank 4. */
  as4D: (x: Tensor, ...shape: [number, number, number, number]): Tensor4D => reshape(x, shape),
  /** `reshape` to rank 5. */
  as5D: (x: Tensor, ...shape: [number, number, number, number, number]): Tensor5D => reshape(x, shape),
  /** `image.resizeBilinear`. */
  resizeBilinear,
  /** `image.resizeNearestNeighbor`. */
  resizeNearestNeighbor,
  /** Another name for `cast`. */
  asType: (x: Tensor, dtype: DataType): Tensor => cast(x, dtype),
  /** `cast` to float32. */
  toFloat: (x: Tensor): Tensor => cast(x, 'float32'),
  /** `cast` to int32. */
  toInt: (x: Tensor): Tensor => cast(x, 'int32'),
  /** `cast` to bool. */
  toBool: (x: Tensor): Tensor => cast(x, 'bool'),
};

const reshapeAs = op('reshapeAs', (x: Tensor, other: Tensor): Tensor =>
  reshape(x, other instanceof Tensor ? other.shape : expected('other', 'a tensor', other)),
);
const bufferSync = op('bufferSync', (x: Tensor) =>
  buffer<Rank, DataType>(x.shape, x.dtype, asTensor(x, 'x').dataSync()),
);
/** These have type parameters of their own, so they are declared by hand below. */
const generic = {variable, item, reshapeAs, bufferSync, buffer: async (x: Tensor) => bufferSync(x)};

/** The methods whose result, as in tfjs, has the type of their tensor. The others leave its type to the caller. */
type Preserving =
  | Exclude<keyof typeof math, 'atan2' | 'pow' | 'clipByValue'>
  | ('sigmoid' | 'logSigmoid' | 'softplus' | 'step' | 'softmax' | 'logSoftmax' | 'batchNorm')
  | ('gelu' | 'silu' | 'layerNorm' | 'rmsNorm' | 'attention' | 'rotary' | 'sliceUpdate')
  | ('clone' | 'zerosLike' | 'onesLike' | 'asType' | 'toFloat' | 'toInt' | 'toBool')
  | ('reverse' | 'slice' | 'gather' | 'with' | 'topk' | 'unique' | 'unsortedSegmentSum');

/** `Result` with `T` for each tensor in it whose rank is open. */
type Retyped<Result, T> = Tensor extends Result
  ? T
  : Result extends Tensor
    ? Result
    : {[Key in keyof Result]: Retyped<Result[Key], T>};

type Methods<Ops> = {
  [Name in keyof Ops]: Ops[Name] extends (x: never, ...rest: infer Rest) => infer Result
    ? Name extends Preserving
      ? <T extends Tensor>(this: T, ...rest: Rest) => Retyped<Result, T>
      : <T extends Tensor>(...rest: Rest) => Retyped<Result, T>
    : never;
};

declare module './core/tensor.js' {
  interface Tensor<R extends Rank> extends Methods<typeof chainable>, Methods<typeof adapted> {
    /** `transpose(this)`: a new tensor with the axes in reverse order. */
    readonly T: Tensor<R>;
    /**
     * The only element, or the one at `position`, which is a flat index or an index for each axis. A bool is a boolean, a 64-bit
     * integer a BigInt, and a complex number `[real, imaginary]`.
     * @example
     * console.log(tf.tensor([1, 2]).sum().item()); // → 3
     */
    item<T extends Item = number>(...position: number[]): T;
    /** A variable that starts with these values. */
    variable(trainable?: boolean, name?: string, dtype?: DataType): Variable<R>;
    /** `reshape` to the shape of `other`. */
    reshapeAs<T extends Tensor>(other: T): T;
    /** A mutable copy of the elements. */
    bufferSync<D extends DataType = 'float32'>(): TensorBuffer<R, D>;
    /** Like `bufferSync`, as a promise. */
    buffer<D extends DataType = 'float32'>(): Promise<TensorBuffer<R, D>>;
  }
}

for (const [name, apply] of Object.entries({...chainable, ...adapted, ...generic})) {
  Object.defineProperty(Tensor.prototype, name, {
    value(this: Tensor, ...rest: unknown[]) {
      return (apply as (...args: unknown[]) => unknown)(this, ...rest);
    },
    writable: true,
    configurable: true,
  });
}

Object.defineProperty(Tensor.prototype, 'T', {
  get(this: Tensor) {
    return transpose(this);
  },
  configurable: true,
});
