// Makes ops of the rows of Rust's elementwise tables (src/ops/elementwise/), which go by the same names.
import {asTensor, operand} from '../../core/convert.js';
import {dtypeCode, type DataType} from '../../core/dtype.js';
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

/** `plain` is the dtype in which plain values are read. */
/* @__NO_SIDE_EFFECTS__ */
export function unary(name: string, plain?: DataType): UnaryOp {
  const code = row(name);
  return op<UnaryOp>(name, (x) => rust.unary(code(), asTensor(x, 'x', plain)));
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

/** Promotion would round an int32 to its partner's float32, and so make different numbers compare as equal. */
const losslessBeside = (x: Tensor, partner: Tensor): Tensor =>
  x.dtype === 'int32' && partner.dtype === 'float32' ? rust.convert(x, dtypeCode('float64')) : x;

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
    if (exact && !plain && first.dtype !== second.dtype) {
      first = losslessBeside(first, second);
      second = losslessBeside(second, first);
    }
    return rust.binary(code(), mirrorOf ? second : first, mirrorOf ? first : second);
  });
}
