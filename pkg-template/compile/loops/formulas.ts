// The elementwise rows that are a few SIMD instructions, and so run inside a generated loop. Each formula gives the same bits
// as its row's kernel (src/ops/elementwise). Any other row, such as `exp`, runs as that kernel on the whole tile.
import type {DataType} from '../../core/dtype.js';
import type {Reduction} from '../../generated/shared.js';
import {combinerOf, type Node} from '../graph/graph.js';
import {formulaForDividingBy, shortDivisorOf} from './division.js';

/**
 * Formulas are in postfix. `a`, `b` and `c` are the operands, a number is that constant in every lane, and any other word is
 * in `OPCODES`. A bool is a 32-bit lane of all zeros or all ones.
 */
type Formulas = Record<string, string | undefined>;

const ARITHMETIC: Formulas = {
  add: 'a b add',
  sub: 'a b sub',
  mul: 'a b mul',
  abs: 'a abs',
  neg: 'a neg',
  square: 'a a mul',
  squaredDifference: 'a b sub a b sub mul',
  relu: 'a 0 max',
  relu6: 'a 0 max 6 min',
  clipByValue: 'a b max c min',
};

/** `min` and `max` keep a NaN only in their first operand. */
const FLOATS: Formulas = {
  ...ARITHMETIC,
  div: 'a b div',
  floorDiv: 'a b div floor',
  maximum: 'a b max b b ne or',
  minimum: 'a b min b b ne or',
  prelu: 'a b mul a a 0 lt select',
  step: '1 a b a a ne select 0 a lt select',
  round: 'a nearest',
  ceil: 'a ceil',
  floor: 'a floor',
  sqrt: 'a sqrt',
  rsqrt: '1 a sqrt div',
  reciprocal: '1 a div',
};

/** These make or take bools, so they need lanes of 32 bits. */
const COMPARISONS: Formulas = {
  equal: 'a b eq',
  notEqual: 'a b ne',
  less: 'a b lt',
  lessEqual: 'a b le',
  where: 'b c a select',
  'cast bool': 'a 0 ne',
};

/** By the dtype of the last operand. A cast's name ends in the dtype that it gives. */
const FORMULAS: Partial<Record<DataType, Formulas>> = {
  float32: {...FLOATS, ...COMPARISONS, isNaN: 'a a ne', 'cast int32': 'a truncate'},
  float64: FLOATS,
  int32: {
    ...ARITHMETIC,
    ...COMPARISONS,
    maximum: 'a b max',
    minimum: 'a b min',
    bitwiseAnd: 'a b and',
    bitwiseOr: 'a b or',
    bitwiseXor: 'a b xor',
    bitwiseNot: 'a not',
    'cast float32': 'a convert',
  },
  uint8: {'cast int32': 'a', 'cast float32': 'a convert'},
  bool: {
    logicalAnd: 'a b and',
    logicalOr: 'a b or',
    logicalXor: 'a b xor',
    logicalNot: 'a not',
    where: 'b c a select',
    'cast int32': 'a neg',
    'cast float32': 'a neg convert',
  },
};

/** What follows the SIMD prefix, for lanes of float32, float64 and int32, or for any lanes. */
export const OPCODES: Record<string, number[]> = {
  abs: [0xe0, 0xec, 0xa0],
  neg: [0xe1, 0xed, 0xa1],
  add: [0xe4, 0xf0, 0xae],
  sub: [0xe5, 0xf1, 0xb1],
  mul: [0xe6, 0xf2, 0xb5],
  min: [0xea, 0xf6, 0xb6],
  max: [0xeb, 0xf7, 0xb8],
  eq: [0x41, 0x47, 0x37],
  ne: [0x42, 0x48, 0x38],
  lt: [0x43, 0x49, 0x39],
  le: [0x45, 0x4b, 0x3d],
  div: [0xe7, 0xf3],
  madd: [0x105],
  sqrt: [0xe3, 0xef],
  ceil: [0x67, 0x74],
  floor: [0x68, 0x75],
  nearest: [0x6a, 0x94],
  truncate: [0xf8],
  convert: [0xfa],
  not: [0x4d],
  and: [0x4e],
  or: [0x50],
  xor: [0x51],
  select: [0x52],
};

/** The formula that adds a value to a reduction's running result. */
function accumulatorFor(reduction: Reduction, dtype: DataType): string | undefined {
  return FORMULAS[dtype]?.[combinerOf(reduction, dtype) ?? ''];
}

/** How a generated loop computes `node`, if it can. */
export function formulaOf(node: Node): string | undefined {
  const {form, dtype, inputs} = node;
  if (form.kind === 'reduce') return accumulatorFor(form.reduction, inputs[0].dtype);
  if (form.kind !== 'map') return undefined;
  const divisor = shortDivisorOf(node);
  const quicker = divisor === undefined ? undefined : formulaForDividingBy(divisor);
  return quicker ?? FORMULAS[inputs.at(-1)!.dtype]?.[form.name === 'cast' ? `cast ${dtype}` : form.name];
}

export const hasAccumulator = (reduction: Reduction, dtype: DataType): boolean => !!accumulatorFor(reduction, dtype);

/** The running result before any value. */
export function identityOf(reduction: Reduction, dtype: DataType): number {
  if (reduction === 'sum' || reduction === 'prod') return reduction === 'sum' ? -0 : 1;
  const [lowest, highest] =
    dtype === 'bool' ? [0, -1] : dtype === 'int32' ? [-(2 ** 31), 2 ** 31 - 1] : [-Infinity, Infinity];
  return reduction === 'max' ? lowest : highest;
}
