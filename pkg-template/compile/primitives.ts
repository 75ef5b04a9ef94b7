// Adds the nodes that the planner can fuse, simplifying as it goes.
import {list} from '../core/boundary.js';
import {DTYPES, dtypeCode, type DataType} from '../core/dtype.js';
import {viewOf} from '../core/heap.js';
import {sameShape, sizeOf} from '../core/shape.js';
import * as wasm from '../generated/wasm.js';
import {row} from '../ops/elementwise/rows.js';
import {callOf, type Call} from './calls.js';
import {ACTIONS, SHORT_AXIS, combinerOf, handleOf, scalarOf, stretchedStrides, stridesFor, widthOf} from './graph.js';
import type {Graph, Node, Reduction, Shape, Typed} from './graph.js';

const rowCodes = new Map<string, number>();
const rowNames: string[] = [];

export function rowCode(name: string): number {
  return rowCodes.get(name) ?? rowCodes.set(name, row(name)()).get(name)!;
}

export const rowName = (code: number): string => (rowNames[code] ??= wasm.row_name(code));

export function reshape(graph: Graph, x: Node, shape: Shape): Node {
  if (x.form.kind === 'reshape') x = x.inputs[0];
  if (sameShape(x.shape, shape)) return x;
  if (handleOf(x)) return graph.constant(wasm.reshape(handleOf(x), list(shape)));
  return graph.add({kind: 'reshape'}, {dtype: x.dtype, shape}, callOf(wasm.reshape, x, shape));
}

export function view(graph: Graph, x: Node, shape: Shape, start: number, strides: Shape, isBroadcast?: boolean): Node {
  const inOrder = stridesFor(shape).every((stride, axis) => shape[axis] === 1 || stride === strides[axis]);
  if (inOrder && sizeOf(shape) === x.size) return reshape(graph, x, shape);
  const call = callOf(wasm.strided_view, x, start, strides, shape);
  return graph.add({kind: 'view', start, strides, isBroadcast}, {dtype: x.dtype, shape}, call);
}

export function broadcast(graph: Graph, x: Node, shape: Shape): Node {
  return x.shape === shape || sameShape(x.shape, shape)
    ? x
    : view(graph, x, shape, 0, stretchedStrides(x.shape, shape), true);
}

/** `length` indices of one axis, from `start` on. */
export function cut(graph: Graph, x: Node, axis: number, start: number, length: number): Node {
  const strides = stridesFor(x.shape);
  const shape = x.shape.map((old, at) => (at === axis ? length : old));
  return view(graph, x, shape, start * strides[axis], strides);
}

/** The shape that nodes, which are not empty, broadcast to. */
function broadcastShape(nodes: readonly Node[]): Shape {
  const rank = Math.max(...nodes.map(({shape}) => shape.length));
  const lengths: number[] = Array(rank).fill(1);
  for (const {shape} of nodes)
    shape.forEach((length, axis) => length > 1 && (lengths[rank - shape.length + axis] = length));
  return lengths;
}

/** The smallest node that broadcasts to `x`. tfjs's gradients are full of tensors of ones. */
function unstretched(graph: Graph, x: Node): Node {
  const {form, size} = x;
  if (form.kind === 'view' && form.isBroadcast) return x.inputs[0];
  if (form.kind !== 'constant' || size < 2 || widthOf(x.dtype) !== 4) return x;
  const words = viewOf('int32', form.address, size);
  for (let i = 1; i < size; i++) if (words[i] !== words[0]) return x;
  return graph.constant(wasm.strided_view(form.handle, 0, list([]), list([])));
}

/**
 * An elementwise node. It is computed at the shape that its operands really fill, and then broadcast.
 * `makeCall` takes those operands.
 */
export function map(
  graph: Graph,
  name: string,
  action: number[],
  {dtype, shape}: Typed,
  operands: readonly Node[],
  makeCall: (operands: Node[]) => Call<Node>,
): Node {
  const inputs = operands.map((x) => unstretched(graph, x));
  const filled = inputs.every((x, at) => x === operands[at]) ? shape : broadcastShape(inputs);
  const node =
    simplified(graph, name, inputs, filled) ??
    graph.add({kind: 'map', name, action}, {dtype, shape: filled}, makeCall(inputs), inputs);
  return broadcast(graph, node, shape);
}

/** A row of the elementwise table, for operands of one dtype that it has a kernel for. */
export function applyRow(graph: Graph, code: number, type: Typed, operands: readonly Node[]): Node {
  const action = [ACTIONS.row, code, dtypeCode(operands[0].dtype)];
  const exported = operands.length === 1 ? wasm.unary : wasm.binary;
  return map(graph, rowName(code), action, type, operands, (inputs) => callOf(exported, code, ...inputs));
}

/** A row that keeps the dtype, by its name. Constants are computed at once. */
export function apply(graph: Graph, name: string, a: Node, b?: Node): Node {
  const code = rowCode(name);
  if (handleOf(a) && (!b || handleOf(b))) {
    return graph.constant(b ? wasm.binary(code, handleOf(a), handleOf(b)) : wasm.unary(code, handleOf(a)));
  }
  const operands = b ? [a, b] : [a];
  return applyRow(graph, code, {dtype: a.dtype, shape: broadcastShape(operands)}, operands);
}

export function cast(graph: Graph, x: Node, dtype: DataType): Node {
  if (x.dtype === dtype) return x;
  if (handleOf(x)) return graph.constant(wasm.convert(handleOf(x), dtypeCode(dtype)));
  const [from, to] = [dtypeCode(x.dtype), dtypeCode(dtype)];
  const step = wasm.cast_step(from, to);
  const type = {dtype: DTYPES[Math.abs(step)], shape: x.shape};
  const action = step < 0 ? [ACTIONS.copy, widthOf(x.dtype)] : [ACTIONS.cast, from, to];
  const next = map(graph, 'cast', action, type, [x], ([input]) => callOf(wasm.convert, input, Math.abs(step)));
  return cast(graph, next, dtype);
}

export function reductionCall<T>(reduction: Reduction, x: T, axes: Shape): Call<T> {
  const exported = {
    sum: wasm.sum,
    prod: wasm.prod,
    min: wasm.min,
    max: wasm.max,
    argMin: wasm.arg_min,
    argMax: wasm.arg_max,
  };
  return callOf(exported[reduction], x, ...(reduction.startsWith('arg') ? axes : [axes, 0]));
}

/** The result has no reduced axes. Every one of `axes` is longer than 1. */
export function reduce(graph: Graph, reduction: Reduction, x: Node, axes: Shape): Node {
  const combiner = combinerOf(reduction, x.dtype);
  const shape = x.shape.filter((_, axis) => !axes.includes(axis));
  if (axes.length === 0) return x;
  if (combiner && axes.length === 1 && x.shape[axes[0]] <= SHORT_AXIS) {
    const parts = Array.from({length: x.shape[axes[0]]}, (_, at) =>
      reshape(graph, cut(graph, x, axes[0], at, 1), shape),
    );
    return parts.reduce((total, part) => apply(graph, combiner, total, part));
  }
  const type = {dtype: combiner ? x.dtype : 'int32', shape} as const;
  return graph.add({kind: 'reduce', reduction, axes}, type, reductionCall(reduction, x, axes));
}

const isMap = ({form}: Node, name: string): boolean => form.kind === 'map' && form.name === name;

const isGate = (node: Node): boolean => isMap(node, 'sigmoid') || isMap(node, 'relu6') || isMap(node, 'clipByValue');

/** The factors of a product, or of a division by 6, down to a few levels. A number stands for a constant. */
function factorsOf(node: Node, depth: number): (Node | number)[] {
  if (depth && isMap(node, 'mul')) return node.inputs.flatMap((input) => factorsOf(input, depth - 1));
  if (depth && isMap(node, 'div') && scalarOf(node.inputs[1]) === 6)
    return [...factorsOf(node.inputs[0], depth - 1), 1 / 6];
  return [scalarOf(node) ?? node];
}

function isRelu6OfThreeMore(gate: Node, x: Node): boolean {
  const [sum, low, high] = gate.inputs;
  const isRelu6 = isMap(gate, 'relu6') || (isMap(gate, 'clipByValue') && scalarOf(low) === 0 && scalarOf(high) === 6);
  return isRelu6 && isMap(sum, 'add') && sum.inputs.includes(x) && sum.inputs.some((input) => scalarOf(input) === 3);
}

/** A quick test that one operand of the last step of `silu` or `hardSwish` passes, and few other nodes do. */
const isGated = (node: Node): boolean =>
  isGate(node) || ((isMap(node, 'mul') || isMap(node, 'div')) && node.inputs.some(isGate));

/** Drops a factor of 1, and finds the activations that models spell out, so that an epilogue can apply them. */
function simplified(graph: Graph, name: string, inputs: readonly Node[], shape: Shape): Node | undefined {
  if (name !== 'mul' && name !== 'div') return;
  const [a, b] = inputs;
  if (scalarOf(b) === 1) return reshape(graph, a, shape);
  if (name === 'mul' && scalarOf(a) === 1) return reshape(graph, b, shape);
  if (a.dtype !== 'float32' || (name === 'div' && scalarOf(b) !== 6) || !inputs.some(isGated)) return;
  for (const [x, other] of name === 'mul' ? [inputs, [b, a]] : []) {
    if (isMap(other, 'sigmoid') && other.inputs[0] === x) return apply(graph, 'silu', x);
  }
  const factors = [...factorsOf(a, 1), ...(name === 'mul' ? factorsOf(b, 1) : [1 / 6])];
  const nodes = factors.filter((factor) => typeof factor !== 'number');
  if (factors.length !== 3 || !factors.some((factor) => typeof factor === 'number' && Math.abs(6 * factor - 1) < 1e-7))
    return;
  const x = nodes.find((node) => nodes.some((gate) => isRelu6OfThreeMore(gate, node)));
  return x && reshape(graph, apply(graph, 'hardSwish', x), shape);
}
