// Makes ops of the rows of Rust's elementwise tables (src/ops/elementwise/), which go by the same names.
import {asTensor, constant, operand} from '../../core/convert.js';
import {dtypeCode, isComplex, type DataType} from '../../core/dtype.js';
import {op} from '../../core/op.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';

export type UnaryOp = <T extends Tensor>(x: TensorInput<T>) => T;
export type BinaryOp = <T extends Tensor>(a: TensorInput, b: TensorInput) => T;

/** Gives the code of the row `name`, which it looks up on first use. */
/* @__NO_SIDE_EFFECTS__ */
export function row(name: string): () => number {
  let code = -1;
  return () => (code < 0 ? (code = rust.find_elementwise(name)) : code);
}

/** `plain` is the dtype in which plain values are read. `onComplex` stands in for a row that takes only real numbers. */
/* @__NO_SIDE_EFFECTS__ */
export function unary(name: string, plain?: DataType, onComplex?: (z: Tensor) => Tensor): UnaryOp {
  const code = row(name);
  return op<UnaryOp>(name, <T extends Tensor>(x: TensorInput<T>) => {
    const input = asTensor(x, 'x', plain);
    return onComplex && isComplex(input.dtype) ? (onComplex(input) as T) : rust.unary<T>(code(), input);
  });
}

interface BinaryOptions {
  /** The dtype in which plain values are read, unless they follow the other operand. */
  plain?: DataType;
  /** See `operand`. */
  exact?: boolean;
  /** The name of a row that computes this op with the operands swapped. */
  mirrorOf?: string;
  /** Turns string operands into numbers that the row can take. */
  strings?: (a: Tensor, b: Tensor) => [Tensor, Tensor];
}

const less = row('less');

/** Operands that compare as `a` and `b` do. Promotion to a float could make different numbers equal. */
function comparedExactly(a: Tensor, b: Tensor): [Tensor, Tensor] {
  const dtypes = [a.dtype, b.dtype];
  if (dtypes.includes('int32') && dtypes.includes('float32')) {
    // The op itself then converts the larger, in parts.
    const widened = (x: Tensor) => rust.convert(x, dtypeCode('float64'));
    return a.size < b.size ? [widened(a), b] : [a, widened(b)];
  }
  if (b.dtype === 'uint64' && a.dtype.startsWith('int')) return comparedExactly(b, a).reverse() as [Tensor, Tensor];
  if (a.dtype !== 'uint64' || !b.dtype.startsWith('int')) return [a, b];
  // A negative number is below every uint64, as 0 is below 1.
  const [zero, one] = [0, 1].map((value) => constant(value, 'a bound', 'uint64'));
  const isNegative = rust.binary(less(), b, zero);
  return [rust.select(isNegative, one, a), rust.select(isNegative, zero, rust.convert(b, dtypeCode('uint64')))];
}

/* @__NO_SIDE_EFFECTS__ */
export function binary(name: string, {plain, exact, mirrorOf, strings}: BinaryOptions = {}): BinaryOp {
  const code = row(mirrorOf ?? name);
  const read = (value: unknown, argument: string, partner: unknown): Tensor => {
    const follows = !plain || (plain !== 'bool' && (partner as Tensor | undefined)?.handle);
    return follows ? operand(value, argument, partner, exact) : asTensor(value, argument, plain);
  };
  return op<BinaryOp>(name, (a, b) => {
    let first = read(a, 'a', b);
    let second = read(b, 'b', a);
    if (strings && first.dtype === 'string') [first, second] = strings(first, second);
    if (exact && !plain && first.dtype !== second.dtype) [first, second] = comparedExactly(first, second);
    return rust.binary(code(), mirrorOf ? second : first, mirrorOf ? first : second);
  });
}
