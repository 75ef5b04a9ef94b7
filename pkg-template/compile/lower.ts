// Turns a recorded call into nodes that can be fused, where its op and dtypes allow. The call has run, so its arguments are
// valid and its results' shapes are known. Each lowering takes the parameters of its export in src/bindings.
import {DTYPES, dtypeCode, type DataType} from '../core/dtype.js';
import {sizeOf} from '../core/shape.js';
import * as wasm from '../generated/wasm.js';
import {callOf, tensorsOf, type Call, type ExportName} from './calls.js';
import {ACTIONS, Varies, handleOf, scalarOf, stridesFor} from './graph.js';
import type {Context, Graph, Lowering, Node, Reduction, Shape, Typed} from './graph.js';
import {apply, applyRow, broadcast, cast, cut, map, reduce, reshape, rowCode, view} from './primitives.js';
import {PRODUCT_LOWERINGS} from './products.js';

const wrap = (axis: number, rank: number): number => (axis < 0 ? axis + rank : axis);

function elementwise({graph, result}: Context, code: number, ...operands: Node[]): Node | undefined {
  const dtype = DTYPES[wasm.kernel_dtype(code, dtypeCode(operands[0].dtype), dtypeCode(operands.at(-1)!.dtype))];
  const converted = dtype && operands.map((x) => cast(graph, x, dtype));
  return converted && applyRow(graph, code, result, converted);
}

function power(context: Context, base: Node, exponent: Node): Node | undefined {
  const {graph, result} = context;
  if (exponent.size === 1 && exponent.shape.length <= base.shape.length) {
    // The op picks its kernel by such an exponent's value.
    const value = scalarOf(cast(graph, exponent, result.dtype));
    if (value === undefined) return;
    const x = cast(graph, base, result.dtype);
    if (value === 1) return x;
    if (value === 2) return elementwise(context, rowCode('square'), x);
    if (result.dtype === 'float32' && wasm.has_power_kernel(value)) {
      const action = [ACTIONS.power, new Int32Array(Float32Array.of(value).buffer)[0]];
      return map(graph, 'pow', action, result, [x], ([input]) =>
        callOf(wasm.power, input, graph.scalar(value, 'float32')),
      );
    }
  }
  return elementwise(context, rowCode('pow'), base, exponent);
}

function clip({graph, result}: Context, x: Node, low: number, high: number): Node | undefined {
  const [code, dtype] = [rowCode('clipByValue'), dtypeCode(x.dtype)];
  if (wasm.kernel_dtype(code, dtype, dtype) !== dtype) return;
  // Clipping anything to one bound gives that bound as the op rounds it.
  const bounds = [low, high].map((bound) =>
    graph.constant(wasm.clip_by_value(handleOf(graph.scalar(1, x.dtype)), bound, bound)),
  );
  const makeCall = ([input]: Node[]) => callOf(wasm.clip_by_value, input, low, high);
  return map(graph, 'clipByValue', [ACTIONS.row, code, dtype], result, [x, ...bounds], makeCall);
}

/** The dtypes that a tile's reductions have kernels for, beside bool for an extremum. */
const REDUCIBLE: DataType[] = ['float32', 'float64', 'int32'];

function reduction(kind: Reduction) {
  return ({graph, result}: Context, x: Node, given: Shape | number): Node | undefined => {
    const isIndex = typeof given === 'number';
    const dtype = isIndex ? x.dtype : result.dtype;
    const axes = [given].flat().map((axis) => wrap(axis, x.shape.length));
    const long = axes.filter((axis) => x.shape[axis] > 1).sort((a, b) => a - b);
    if (!(REDUCIBLE.includes(dtype) || (dtype === 'bool' && !isIndex)) || (isIndex && long.length === 0)) return;
    return reshape(graph, reduce(graph, kind, cast(graph, x, dtype), long), result.shape);
  };
}

function mean(context: Context, x: Node, axes: Shape): Node | undefined {
  const {graph, result} = context;
  // The op sums int32 in float64.
  const total = x.dtype !== 'int32' && reduction('sum')(context, x, axes);
  return total ? apply(graph, 'div', total, graph.scalar(x.size / total.size, result.dtype)) : undefined;
}

function pieces({graph, results}: Context, x: Node, given: number): Node[] {
  const axis = wrap(given, x.shape.length);
  let end = 0;
  return results.map(({shape}) => {
    const length = (sizeOf(shape) * x.shape[axis]) / x.size;
    return reshape(graph, cut(graph, x, axis, (end += length) - length, length), shape);
  });
}

function concat({graph, result}: Context, parts: Node[], given: number): Node {
  if (parts.length === 1) return parts[0];
  const [axis, inputs] = [wrap(given, result.shape.length), parts.map((part) => cast(graph, part, result.dtype))];
  return graph.add({kind: 'concat', axis}, result, callOf(wasm.concat, inputs, axis));
}

/** Folds the statistics as the op does, so that a convolution before it can take them on. */
function batchNorm({graph, result}: Context, x: Node, ...rest: [Node, Node, Node?, Node?, number?]): Node | undefined {
  const [centre, variance, offset, scale, epsilon] = rest;
  const given = [x, centre, variance, offset, scale];
  if (given.some((node) => node && (node.dtype !== 'float32' || node.shape.length > result.shape.length))) return;
  const scalar = (value: number) => graph.scalar(value, 'float32');
  const deviation = apply(graph, 'sqrt', apply(graph, 'add', variance, scalar(epsilon!)));
  const factor = apply(graph, 'div', scale ?? scalar(1), deviation);
  const shift = apply(graph, 'sub', offset ?? scalar(0), apply(graph, 'mul', centre, factor));
  return apply(graph, 'add', apply(graph, 'mul', x, factor), shift);
}

const reshaping = ({graph, result}: Context, x: Node): Node => reshape(graph, x, result.shape);

const LOWERINGS: Partial<Record<ExportName, Lowering>> = {
  unary: elementwise,
  binary: elementwise,
  power,
  clip_by_value: clip,
  convert: ({graph, result}, x: Node) => cast(graph, x, result.dtype),
  select({graph, result}, condition: Node, ...choices: Node[]) {
    const operands = [condition, ...choices.map((x) => cast(graph, x, result.dtype))];
    const action = [ACTIONS.select, dtypeCode(result.dtype)];
    return map(graph, 'where', action, result, operands, (inputs) => callOf(wasm.select, ...inputs));
  },
  normalise_batch: batchNorm,

  share: reshaping,
  reshape: reshaping,
  expand_dims: reshaping,
  squeeze: reshaping,
  broadcast_to: ({graph, result}, x: Node) => broadcast(graph, x, result.shape),
  tile: ({graph, result}, x: Node, counts: Shape) =>
    counts.every((count, axis) => count === 1 || x.shape[axis] === 1) ? broadcast(graph, x, result.shape) : undefined,
  transpose({graph, result}, x: Node, order: Shape) {
    const strides = order.map((axis) => stridesFor(x.shape).at(axis)!);
    return view(graph, x, result.shape, 0, strides);
  },
  reverse({graph}, x: Node, axes: Shape) {
    const strides = stridesFor(x.shape);
    let start = 0;
    for (const axis of axes.map((given) => wrap(given, strides.length))) {
      start += (x.shape[axis] - 1) * strides[axis];
      strides[axis] *= -1;
    }
    return view(graph, x, x.shape, start, strides);
  },
  slice({graph, result}, x: Node, begin: Shape) {
    const strides = stridesFor(x.shape);
    const start = begin.reduce((sum, index, axis) => sum + index * strides[axis], 0);
    return view(graph, x, result.shape, start, strides);
  },
  split: (context, x: Node, _sizes: Shape, axis: number) => pieces(context, x, axis),
  split_evenly: (context, x: Node, _count: number, axis: number) => pieces(context, x, axis),
  unstack: pieces,
  concat,
  stack(context, parts: Node[], given: number) {
    const {graph, result} = context;
    const shape = result.shape.map((length, axis) => (axis === wrap(given, result.shape.length) ? 1 : length));
    const slices = parts.map((part) => reshape(graph, part, shape));
    return concat(context, slices, given);
  },

  sum: reduction('sum'),
  prod: reduction('prod'),
  min: reduction('min'),
  max: reduction('max'),
  all: reduction('min'),
  any: reduction('max'),
  arg_min: reduction('argMin'),
  arg_max: reduction('argMax'),
  mean,
};

/** The nodes of a call's results. A call that `isFresh` draws random numbers, and so equals no other. */
export function lower(graph: Graph, call: Call<Node>, results: readonly Typed[], isFresh: boolean): Node[] {
  const inputs = tensorsOf(call);
  // No loop runs over an empty tensor, so there is nothing to gain.
  const isEmpty = inputs.some(({size}) => size === 0) || results.some(({shape}) => shape.includes(0));
  const lowering = isEmpty ? undefined : (LOWERINGS[call.op.name] ?? PRODUCT_LOWERINGS[call.op.name]);
  const nodes = lowering?.({graph, result: results[0], results}, ...(call.args as never[]));
  if (nodes) return Array.isArray(nodes) ? nodes : [nodes];

  const type = {dtype: results[0].dtype, shape: [0]};
  const fresh = {kind: 'opaque' as const, results: []};
  const node = isFresh ? graph.append(fresh, type, inputs, call) : graph.add(fresh, type, call, inputs);
  if (isFresh) node.varies = Varies.byCall;
  const form = node.form as {results: Node[]};
  if (form === fresh) form.results = results.map((result) => graph.append({kind: 'result'}, result, [node]));
  return form.results;
}
