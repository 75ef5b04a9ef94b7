// Adds the nodes that the planner can fuse, simplifying as it goes.
import {DTYPES, dtypeCode, type DataType} from '../../core/dtype.js';
import {sameShape, sizeOf} from '../../core/shape.js';
import * as rust from '../../generated/exports.js';
import {ActionKind, type Reduction} from '../../generated/shared.js';
import * as wasm from '../../generated/wasm.js';
import {mapOperands, type Call, type Shape, type Sized, type Typed} from '../raw.js';
import type {Entry} from '../tracing/trace.js';
import {through} from './access.js';
import {mapProduct, type Product} from './epilogue.js';
import {evaluateLiteral, fitsLiteral} from './evaluate.js';
import {
  SHORT_AXIS,
  combinerOf,
  literalOf,
  stretchedStrides,
  stridesFor,
  unreshaped,
  type Builder,
  type Node,
} from './graph.js';

const rowCodes = new Map<string, number>();
const rowNames: string[] = [];

export function rowCode(name: string): number {
  if (!rowCodes.has(name)) rowCodes.set(name, rust.find_elementwise(name));
  return rowCodes.get(name)!;
}

export const rowName = (code: number): string => (rowNames[code] ??= wasm.row_name(code));

export function literal(builder: Builder, value: number, dtype: DataType, shape: Shape = []): Node {
  return builder.add({kind: 'literal', value: dtype === 'float32' ? Math.fround(value) : value}, {dtype, shape});
}

/** The nodes of the results of a call that is replayed as it is. */
export function opaque(builder: Builder, call: Call<Node>, results: readonly Sized[], varying?: Entry): Node[] {
  const {exported} = call;
  const inputs: Node[] = [];
  const args = mapOperands(call, (operand) => inputs.push(operand) - 1);
  if (!exported.givesList) return [builder.add({kind: 'call', exported, args, varying}, results[0], inputs)];
  const list = builder.add({kind: 'call', exported, args, results, varying}, {dtype: 'bool', shape: [0]}, inputs);
  return results.map((type, index) => builder.add({kind: 'result', index}, type, [list]));
}

/** `own` is the shape of the product itself, of which `shape` may be a reshaping. */
export function product(builder: Builder, given: Product<Node>, own: Shape, shape = own): Node {
  const inputs: Node[] = [];
  const indexed = mapProduct(given, (operand) => inputs.push(operand) - 1);
  return builder.add({kind: 'product', product: indexed, shape: own}, {dtype: 'float32', shape}, inputs);
}

export function reshape(builder: Builder, x: Node, shape: Shape): Node {
  if (sameShape(x.shape, shape)) return x;
  const {form, dtype} = x;
  if (form.kind === 'reshape') return reshape(builder, x.inputs[0], shape);
  if (form.kind === 'literal') return literal(builder, form.value, dtype, shape);
  // One value that is stretched stays that, which lets the steps that read it see the value.
  if (form.kind === 'view' && x.inputs[0].size === 1) return filled(builder, x.inputs[0], shape);
  return builder.add({kind: 'reshape'}, {dtype, shape}, [x]);
}

/** The one element of `x` in every place. */
function filled(builder: Builder, x: Node, shape: Shape): Node {
  if (sizeOf(shape) === 1) return reshape(builder, x, shape);
  const form = {kind: 'view', start: 0, strides: shape.map(() => 0), isBroadcast: true} as const;
  return builder.add(form, {dtype: x.dtype, shape}, [reshape(builder, x, [])]);
}

export function view(builder: Builder, x: Node, shape: Shape, start: number, strides: Shape): Node {
  if (x.size === 1) return filled(builder, x, shape);
  const inOrder = stridesFor(shape).every((stride, axis) => shape[axis] === 1 || stride === strides[axis]);
  if (inOrder && sizeOf(shape) === x.size) return reshape(builder, x, shape);
  // A view of a view reads the source itself, so transposes that cancel leave nothing.
  const inner = unreshaped(x);
  if (inner.form.kind === 'view') {
    const access = {offset: start, strides: strides.map((stride, axis) => (shape[axis] > 1 ? stride : 0))};
    const direct = through(access, shape, inner.shape, {offset: inner.form.start, strides: inner.form.strides});
    if (direct) return view(builder, inner.inputs[0], shape, direct.offset, direct.strides);
  }
  const stretched = start === 0 && x.shape.length <= shape.length && stretchedStrides(x.shape, shape);
  const fits = x.shape.every((length, axis) => length === 1 || length === shape[shape.length - x.shape.length + axis]);
  const isBroadcast =
    !!stretched && fits && stretched.every((each, axis) => shape[axis] === 1 || each === strides[axis]);
  return builder.add({kind: 'view', start, strides, isBroadcast}, {dtype: x.dtype, shape}, [x]);
}

export function broadcast(builder: Builder, x: Node, shape: Shape): Node {
  return x.shape === shape || sameShape(x.shape, shape)
    ? x
    : view(builder, x, shape, 0, stretchedStrides(x.shape, shape));
}

export function swapLastAxes(builder: Builder, x: Node): Node {
  const swapped = (items: Shape) => [...items.slice(0, -2), items.at(-1)!, items.at(-2)!];
  return view(builder, x, swapped(x.shape), 0, swapped(stridesFor(x.shape)));
}

/** `length` indices of one axis, from `start` on. */
export function cut(builder: Builder, x: Node, axis: number, start: number, length: number): Node {
  const strides = stridesFor(x.shape);
  const shape = x.shape.map((old, at) => (at === axis ? length : old));
  return view(builder, x, shape, start * strides[axis], strides);
}

/** A view of each index of one axis. */
export function singleIndices(builder: Builder, x: Node, axis: number): Node[] {
  return Array.from({length: x.shape[axis]}, (_, at) => cut(builder, x, axis, at, 1));
}

/** The shape that nodes, which are not empty, broadcast to. */
function broadcastShape(nodes: readonly Node[]): Shape {
  const rank = Math.max(...nodes.map(({shape}) => shape.length));
  const lengths: number[] = Array(rank).fill(1);
  for (const {shape} of nodes) {
    shape.forEach((length, axis) => {
      if (length > 1) lengths[rank - shape.length + axis] = length;
    });
  }
  return lengths;
}

/** The smallest node that broadcasts to `x`. tfjs's gradients are full of tensors of ones. */
const unstretched = (x: Node): Node => (x.form.kind === 'view' && x.form.isBroadcast ? x.inputs[0] : x);

/** The other operand, where a step multiplies or divides by 1. */
function withoutFactorOfOne(name: string, [a, b]: readonly Node[]): Node | undefined {
  if ((name === 'mul' || name === 'div') && literalOf(b) === 1) return a;
  if (name === 'mul' && literalOf(a) === 1) return b;
}

/** An elementwise node. It is computed at the shape that its operands really fill, and then broadcast. */
export function map(builder: Builder, name: string, action: number[], type: Typed, operands: readonly Node[]): Node {
  const {dtype} = type;
  const inputs = operands.map(unstretched);
  const shape = inputs.every((x, at) => x === operands[at]) ? type.shape : broadcastShape(inputs);
  const same = withoutFactorOfOne(name, inputs);
  let node = same ? reshape(builder, same, shape) : builder.add({kind: 'map', name, action}, {dtype, shape}, inputs);
  if (!same && fitsLiteral(node) && inputs.every(({form}) => form.kind === 'literal'))
    node = literal(builder, evaluateLiteral(node), dtype, shape);
  return broadcast(builder, node, type.shape);
}

/** A row of the elementwise table, for operands of one dtype that it has a kernel for. */
export function applyRow(builder: Builder, code: number, type: Typed, operands: readonly Node[]): Node {
  return map(builder, rowName(code), [ActionKind.row, code, dtypeCode(operands[0].dtype)], type, operands);
}

/** A row that keeps the dtype, by its name. */
export function apply(builder: Builder, name: string, ...operands: Node[]): Node {
  return applyRow(builder, rowCode(name), {dtype: operands[0].dtype, shape: broadcastShape(operands)}, operands);
}

export function cast(builder: Builder, x: Node, dtype: DataType): Node {
  if (x.dtype === dtype) return x;
  const [from, to] = [dtypeCode(x.dtype), dtypeCode(dtype)];
  const step = wasm.cast_step(from, to);
  const type = {dtype: DTYPES[Math.abs(step)], shape: x.shape};
  const action = step < 0 ? [ActionKind.copy] : [ActionKind.cast, from, to];
  return cast(builder, map(builder, 'cast', action, type, [x]), dtype);
}

/** The result has no reduced axes. Every one of `axes` is longer than 1. */
export function reduce(builder: Builder, reduction: Reduction, x: Node, axes: Shape): Node {
  const combiner = combinerOf(reduction, x.dtype);
  const shape = x.shape.filter((_, axis) => !axes.includes(axis));
  if (axes.length === 0) return x;
  if (combiner && axes.length === 1 && x.shape[axes[0]] <= SHORT_AXIS) {
    const parts = singleIndices(builder, x, axes[0]).map((part) => reshape(builder, part, shape));
    return parts.reduce((total, part) => apply(builder, combiner, total, part));
  }
  return builder.add({kind: 'reduce', reduction, axes}, {dtype: combiner ? x.dtype : 'int32', shape}, [x]);
}
