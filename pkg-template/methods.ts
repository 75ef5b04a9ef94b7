// Gives tensors their chained methods.
import {asTensor, asTensors, partnerAmong, wholeOperand} from './core/convert.js';
import type {DataType} from './core/dtype.js';
import {expected} from './core/errors.js';
import {op} from './core/op.js';
import {Tensor, type TensorInput} from './core/tensor.js';
import {buffer, type TensorBuffer} from './ops/buffer.js';
import {resizeBilinear, resizeNearestNeighbor} from './namespaces/image.js';
import * as chainable from './ops/chainable.js';
import {cast, reshape} from './ops/layout.js';
import {concat, stack} from './ops/lists.js';
import {where} from './ops/select.js';

/** `join` as a method, whose list leaves out the tensor that it is called on. */
const joining = (name: string, join: typeof concat) =>
  op(name, (x: Tensor, others: Tensor | readonly TensorInput[], axis?: number): Tensor => {
    const read: typeof wholeOperand = (value, item, partner) => wholeOperand(value, item, partnerAmong([x, partner]));
    return join([x, ...asTensors(Array.isArray(others) ? others : [others], 'others', read)], axis);
  });

/** The methods that are not simply an op with the tensor as its first argument. */
const adapted = {
  /** `where(condition, this, other)`. */
  where: (x: Tensor, condition: TensorInput, other: TensorInput): Tensor => where(condition, x, other),
  /** `concat([this, ...others], axis)`. */
  concat: joining('concat', concat),
  /** `stack([this, ...others], axis)`. */
  stack: joining('stack', stack),
  /** `reshape` to the shape of `other`. */
  reshapeAs: op('reshapeAs', (x: Tensor, other: Tensor): Tensor =>
    reshape(x, other instanceof Tensor ? other.shape : expected('other', 'a tensor', other)),
  ),
  /** `reshape` to rank 1. */
  flatten: (x: Tensor): Tensor => reshape(x, [x.size]),
  /** `reshape` to rank 0. */
  asScalar: (x: Tensor): Tensor => reshape(x, []),
  /** `reshape` to rank 1. */
  as1D: (x: Tensor): Tensor => reshape(x, [x.size]),
  /** `reshape` to rank 2. */
  as2D: (x: Tensor, ...shape: [number, number]): Tensor => reshape(x, shape),
  /** `reshape` to rank 3. */
  as3D: (x: Tensor, ...shape: [number, number, number]): Tensor => reshape(x, shape),
  /** `reshape` to rank 4. */
  as4D: (x: Tensor, ...shape: [number, number, number, number]): Tensor => reshape(x, shape),
  /** `reshape` to rank 5. */
  as5D: (x: Tensor, ...shape: [number, number, number, number, number]): Tensor => reshape(x, shape),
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

const bufferSync = op('bufferSync', (x: Tensor) => buffer<DataType>(x.shape, x.dtype, asTensor(x, 'x').dataSync()));
/** These are generic, so they are declared by hand below. */
const buffers = {bufferSync, buffer: async (x: Tensor) => bufferSync(x)};

type Methods<Ops> = {
  [Name in keyof Ops]: Ops[Name] extends (x: Tensor, ...rest: infer Rest) => infer Result
    ? (...rest: Rest) => Result
    : never;
};

declare module './core/tensor.js' {
  interface Tensor extends Methods<typeof chainable>, Methods<typeof adapted> {
    /** A mutable copy of the elements. */
    bufferSync<D extends DataType = 'float32'>(): TensorBuffer<D>;
    /** Like `bufferSync`, as a promise. */
    buffer<D extends DataType = 'float32'>(): Promise<TensorBuffer<D>>;
  }
}

for (const [name, apply] of Object.entries({...chainable, ...adapted, ...buffers})) {
  Object.defineProperty(Tensor.prototype, name, {
    value(this: Tensor, ...rest: unknown[]) {
      return (apply as (...args: unknown[]) => unknown)(this, ...rest);
    },
    writable: true,
    configurable: true,
  });
}
