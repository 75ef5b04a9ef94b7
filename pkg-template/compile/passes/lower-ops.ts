// Lowers elementwise ops, views and reductions. Each lowering takes the parameters of its export in src/bindings.
import {DTYPES, dtypeCode, type DataType} from '../../core/dtype.js';
import {sizeOf} from '../../core/shape.js';
import {ActionKind, type Reduction} from '../../generated/shared.js';
import * as wasm from '../../generated/wasm.js';
import {bitsOf, callOf} from '../graph/calls.js';
import {evaluateLiteral, fitsLiteral} from '../graph/evaluate.js';
import {SHORT_AXIS, literalOf, stridesFor, type Node} from '../graph/graph.js';
import {
  apply,
  applyRow,
  broadcast,
  cast,
  cut,
  literal,
  map,
  opaque,
  reduce,
  reshape,
  rowCode,
  singleIndices,
  view,
} from '../graph/primitives.js';
import type {Shape} from '../raw.js';
import type {Context, Lowerings} from './lowering.js';

/** From this many elements on, not building an operand matters more than using the op's own kernel on it. */
const HUGE = 1 << 24;

const wrap = (axis: number, rank: number): number => (axis < 0 ? axis + rank : axis);

function elementwise({builder, result}: Context, code: number, ...operands: Node[]): Node | undefined {
  const dtype = DTYPES[wasm.kernel_dtype(code, dtypeCode(operands[0].dtype), dtypeCode(operands.at(-1)!.dtype))];
  const converted = dtype && operands.map((x) => cast(builder, x, dtype));
  return converted && applyRow(builder, code, result, converted);
}

function power(context: Context, base: Node, exponent: Node): Node | undefined {
  const {builder, result} = context;
  if (exponent.size === 1 && exponent.shape.length <= base.shape.length) {
    // The op picks its kernel by such an exponent's value.
    const value = literalOf(cast(builder, exponent, result.dtype));
    if (value === undefined && base.size < HUGE) return;
    const x = cast(builder, base, result.dtype);
    if (value === 1) return x;
    if (value === 2) return elementwise(context, rowCode('square'), x);
    if (value !== undefined && result.dtype === 'float32' && wasm.has_power_kernel(value))
      return map(builder, 'pow', [ActionKind.power, bitsOf(value)], result, [x]);
  }
  return elementwise(context, rowCode('pow'), base, exponent);
}

function clip({builder, result}: Context, x: Node, low: number, high: number): Node | undefined {
  const [code, dtype] = [rowCode('clipByValue'), dtypeCode(x.dtype)];
  const one = {dtype: x.dtype, shape: [], size: 1};
  if (wasm.kernel_dtype(code, dtype, dtype) !== dtype || !fitsLiteral(one)) return;
  // Clipping anything to one bound gives that bound as the op rounds it.
  const bounds = [low, high].map((bound) => {
    const [clipped] = opaque(builder, callOf('clip_by_value', literal(builder, 1, x.dtype), bound, bound), [one]);
    return literal(builder, evaluateLiteral(clipped), x.dtype);
  });
  return applyRow(builder, code, result, [x, ...bounds]);
}

/** Each run finds the bounds by clipping the two infinities. */
function clipToVarying({builder, result, varying}: Context, x: Node, low: number, high: number): Node | undefined {
  if (!x.dtype.startsWith('float')) return;
  const one = {dtype: x.dtype, shape: [], size: 1};
  const bounds = [-Infinity, Infinity].flatMap((extreme) =>
    opaque(builder, callOf('clip_by_value', literal(builder, extreme, x.dtype), low, high), [one], varying),
  );
  return applyRow(builder, rowCode('clipByValue'), result, [x, ...bounds]);
}

/** The dtypes that a tile's reductions have kernels for, beside bool for an extremum. */
const REDUCIBLE: DataType[] = ['float32', 'float64', 'int32'];

function reduction(kind: Reduction) {
  return ({builder, result}: Context, x: Node, given: Shape | number): Node | undefined => {
    const isIndex = typeof given === 'number';
    const dtype = isIndex ? x.dtype : result.dtype;
    const axes = [given].flat().map((axis) => wrap(axis, x.shape.length));
    const long = axes.filter((axis) => x.shape[axis] > 1).sort((a, b) => a - b);
    if (!(REDUCIBLE.includes(dtype) || (dtype === 'bool' && !isIndex)) || (isIndex && long.length === 0)) return;
    return reshape(builder, reduce(builder, kind, cast(builder, x, dtype), long), result.shape);
  };
}

function mean(context: Context, x: Node, axes: Shape): Node | undefined {
  const {builder, result} = context;
  // The op sums int32 in float64.
  if (x.dtype === 'int32' && x.size < HUGE) return;
  const dtype = x.dtype === 'int32' ? 'float64' : result.dtype;
  const total = reduction('sum')({...context, result: {...result, dtype}}, x, axes);
  const quotient = total && apply(builder, 'div', total, literal(builder, x.size / total.size, dtype));
  return quotient && cast(builder, quotient, result.dtype);
}

/** In another order, a product of floats could overflow where the op's does not. Along one short axis the order is the same. */
function prod(context: Context, x: Node, axes: Shape): Node | undefined {
  const isShort = axes.length === 1 && x.size <= SHORT_AXIS * context.result.size;
  return isShort || !x.dtype.startsWith('float') ? reduction('prod')(context, x, axes) : undefined;
}

function pieces({builder, results}: Context, x: Node, given: number): Node[] {
  const axis = wrap(given, x.shape.length);
  let start = 0;
  return results.map(({shape}) => {
    const length = (sizeOf(shape) * x.shape[axis]) / x.size;
    const piece = cut(builder, x, axis, start, length);
    start += length;
    return reshape(builder, piece, shape);
  });
}

function concat({builder, result}: Context, parts: readonly Node[], given: number): Node {
  if (parts.length === 1) return parts[0];
  const axis = wrap(given, result.shape.length);
  const inputs = parts.map((part) => cast(builder, part, result.dtype));
  // A loop can join only equal parts, so colours and an alpha are joined channel by channel.
  const isOfChannels = axis === result.shape.length - 1 && result.shape[axis] <= SHORT_AXIS;
  const isUneven = inputs.some(({size}) => size !== inputs[0].size);
  const joined = isOfChannels && isUneven ? inputs.flatMap((part) => singleIndices(builder, part, axis)) : inputs;
  return builder.add({kind: 'concat', axis}, result, joined);
}

/** Folds the statistics as the op does, so that a convolution before it can take them on. */
function batchNorm(
  {builder, result}: Context,
  x: Node,
  ...rest: [Node, Node, Node | undefined, Node | undefined, number]
): Node | undefined {
  const [centre, variance, offset, scale, epsilon] = rest;
  const given = [x, centre, variance, offset, scale];
  if (given.some((node) => node && (node.dtype !== 'float32' || node.shape.length > result.shape.length))) return;
  const scalar = (value: number) => literal(builder, value, 'float32');
  const deviation = apply(builder, 'sqrt', apply(builder, 'add', variance, scalar(epsilon)));
  const factor = apply(builder, 'div', scale ?? scalar(1), deviation);
  const shift = apply(builder, 'sub', offset ?? scalar(0), apply(builder, 'mul', centre, factor));
  return apply(builder, 'add', apply(builder, 'mul', x, factor), shift);
}

const reshaping = ({builder, result}: Context, x: Node): Node => reshape(builder, x, result.shape);

export const OP_LOWERINGS: Lowerings = {
  scalar: ({builder, result}, value) => (fitsLiteral(result) ? literal(builder, value, result.dtype) : undefined),
  unary: elementwise,
  binary: elementwise,
  power,
  clip_by_value: clip,
  convert: ({builder, result}, x: Node) => cast(builder, x, result.dtype),
  select({builder, result}, condition: Node, ...choices: Node[]) {
    const operands = [condition, ...choices.map((x) => cast(builder, x, result.dtype))];
    return map(builder, 'where', [ActionKind.select, dtypeCode(result.dtype)], result, operands);
  },
  normalise_batch: batchNorm,

  reshape: reshaping,
  expand_dims: reshaping,
  squeeze: reshaping,
  broadcast_to: ({builder, result}, x: Node) => broadcast(builder, x, result.shape),
  tile: ({builder, result}, x: Node, counts: Shape) =>
    counts.every((count, axis) => count === 1 || x.shape[axis] === 1) ? broadcast(builder, x, result.shape) : undefined,
  transpose({builder, result}, x: Node, order: Shape) {
    const strides = order.map((axis) => stridesFor(x.shape).at(axis)!);
    return view(builder, x, result.shape, 0, strides);
  },
  reverse({builder}, x: Node, axes: Shape) {
    const strides = stridesFor(x.shape);
    let start = 0;
    for (const axis of axes.map((given) => wrap(given, strides.length))) {
      start += (x.shape[axis] - 1) * strides[axis];
      strides[axis] *= -1;
    }
    return view(builder, x, x.shape, start, strides);
  },
  slice({builder, result}, x: Node, begin: Shape) {
    const strides = stridesFor(x.shape);
    const start = begin.reduce((sum, index, axis) => sum + index * strides[axis], 0);
    return view(builder, x, result.shape, start, strides);
  },
  split: (context, x: Node, _sizes: Shape, axis: number) => pieces(context, x, axis),
  split_evenly: (context, x: Node, _count: number, axis: number) => pieces(context, x, axis),
  unstack: pieces,
  concat,
  stack(context, parts: readonly Node[], given: number) {
    const {builder, result} = context;
    const shape = result.shape.map((length, axis) => (axis === wrap(given, result.shape.length) ? 1 : length));
    const slices = parts.map((part) => reshape(builder, part, shape));
    return concat(context, slices, given);
  },

  sum: reduction('sum'),
  prod,
  min: reduction('min'),
  max: reduction('max'),
  all: reduction('min'),
  any: reduction('max'),
  arg_min: reduction('argMin'),
  arg_max: reduction('argMax'),
  mean,
};

/** For calls whose loose arguments change from run to run. */
export const VARYING_LOWERINGS: Lowerings = {clip_by_value: clipToVarying};
