// A trace as a graph of values. Nodes never change: each pass builds a new graph from the last.
import type {Argument, Export} from '../../core/calls.js';
import {dtypeCode, type DataType} from '../../core/dtype.js';
import {sizeOf} from '../../core/shape.js';
import {Reduction} from '../../generated/shared.js';
import type {Shape, Sized, Typed} from '../raw.js';
import type {Entry} from '../tracing/trace.js';
import type {Product} from './epilogue.js';
import {Table} from './table.js';

/** Axes up to this long are unrolled, so that vectors lie across another axis. */
export const SHORT_AXIS = 4;

const COMBINERS: Partial<Record<Reduction, [numbers: string, bools?: string]>> = {
  sum: ['add'],
  prod: ['mul'],
  min: ['minimum', 'logicalAnd'],
  max: ['maximum', 'logicalOr'],
};

/** The elementwise row that a reduction repeats, unless it finds an index. */
export const combinerOf = (reduction: Reduction, dtype: DataType): string | undefined =>
  COMBINERS[reduction]?.[+(dtype === 'bool')];

/** A call that is replayed as it is. It names each tensor by its index among the node's inputs. */
export interface CallForm {
  kind: 'call';
  exported: Export;
  args: readonly Argument<number>[];
  /** For an export that gives a list. The node then holds no value itself, and each `result` node holds one. */
  results?: readonly Sized[];
  /** The entry that gives its loose arguments anew on each run. */
  varying?: Entry;
}

/** How a node is computed from its inputs. */
export type Form =
  /** The trace's input with this value. */
  | {kind: 'input'; value: number; isSteady: boolean}
  /** One element that is known. */
  | {kind: 'literal'; value: number}
  /** Computed while planning. */
  | {kind: 'constant'; handle: number}
  | CallForm
  | {kind: 'result'; index: number}
  /** Elementwise, with broadcasting. `action` selects its kernel in a fused loop (src/ops/fusion.rs). */
  | {kind: 'map'; name: string; action: readonly number[]}
  | {kind: 'reshape'}
  /** For each axis, a stride through the input's elements. */
  | {kind: 'view'; start: number; strides: Shape; isBroadcast?: boolean}
  | {kind: 'reduce'; reduction: Reduction; axes: Shape}
  | {kind: 'concat'; axis: number}
  /** It names its operands by their indices. `shape` is that of the product itself, of which the node may be a reshaping. */
  | {kind: 'product'; product: Product<number>; shape: Shape};

export interface Node extends Sized {
  /** Its place in the order of work, after all its inputs. */
  readonly id: number;
  readonly form: Form;
  readonly inputs: readonly Node[];
  /** The op that the user called. */
  readonly label: string;
}

export interface Graph {
  /** Those that the outputs depend on, in order. */
  readonly nodes: readonly Node[];
  readonly outputs: readonly Node[];
  /** Greater than every id. */
  readonly idLimit: number;
}

/** The row-major stride of every axis. */
export function stridesFor(shape: Shape): number[] {
  const strides = shape.slice();
  for (let axis = shape.length - 1, stride = 1; axis >= 0; stride *= shape[axis--]) strides[axis] = stride;
  return strides;
}

/** The strides that stretch a row-major tensor of shape `from` to the rank of `to`. */
export function stretchedStrides(from: Shape, to: Shape): number[] {
  const [strides, added] = [stridesFor(from), to.length - from.length];
  return to.map((_, axis) => (from[axis - added] > 1 ? strides[axis - added] : 0));
}

export const literalOf = (node: Node | undefined): number | undefined =>
  node?.form.kind === 'literal' ? node.form.value : undefined;

export const isMap = ({form}: Node, name: string): boolean => form.kind === 'map' && form.name === name;

/** Whether it is in memory before any step runs. */
export const isGiven = ({form: {kind}}: Node): boolean => kind === 'input' || kind === 'literal' || kind === 'constant';

const KINDS = 'input literal constant call result map reshape view reduce concat product'.split(' ');

function pushArguments(key: number[], args: readonly Argument<number>[]): void {
  for (const argument of args) {
    if (typeof argument === 'object') key.push(argument.length, ...argument);
    else if (typeof argument === 'string') key.push(argument.length, ...Array.from(argument, (c) => c.charCodeAt(0)));
    else key.push(Number(argument ?? -1));
  }
}

/** Numbers that are the same for two nodes only if they do the same to their inputs. */
export function keyOf(form: Form, {dtype, shape}: Typed): number[] {
  const key = [KINDS.indexOf(form.kind), dtypeCode(dtype), shape.length, ...shape];
  switch (form.kind) {
    case 'input':
    case 'literal':
      key.push(form.value);
      break;
    case 'constant':
      key.push(form.handle);
      break;
    case 'call':
      key.push(form.exported.index, form.varying?.firstValue ?? -1);
      pushArguments(key, form.args);
      break;
    case 'result':
      key.push(form.index);
      break;
    case 'map':
      key.push(...form.action);
      break;
    case 'view':
      key.push(form.start, ...form.strides);
      break;
    case 'reduce':
      key.push(Reduction[form.reduction], form.axes.length, ...form.axes);
      break;
    case 'concat':
      key.push(form.axis);
      break;
    case 'product':
      pushArguments(key, [JSON.stringify(form, (_, value) => (typeof value === 'number' ? `${value}` : value))]);
  }
  return key;
}

export class Builder {
  /** The label of the nodes that are added next. */
  label = '';
  readonly #nodes: Node[] = [];
  readonly #added = new Table<Node>();

  /** Equal steps on equal values share one node. */
  add(form: Form, type: Typed, inputs: readonly Node[] = []): Node {
    const key = keyOf(form, type);
    for (const {id} of inputs) key.push(id);
    return this.#added.get(key, () => this.append(form, type, inputs));
  }

  /** Adds a node without looking for an equal one. */
  append(form: Form, {dtype, shape}: Typed, inputs: readonly Node[]): Node {
    const node = {id: this.#nodes.length, dtype, shape, size: sizeOf(shape), form, inputs, label: this.label};
    this.#nodes.push(node);
    return node;
  }

  finish(outputs: readonly Node[]): Graph {
    const isLive = new Uint8Array(this.#nodes.length);
    for (const {id} of outputs) isLive[id] = 1;
    for (let id = isLive.length - 1; id >= 0; id--) {
      if (isLive[id]) for (const input of this.#nodes[id].inputs) isLive[input.id] = 1;
    }
    return {nodes: this.#nodes.filter(({id}) => isLive[id]), outputs, idLimit: isLive.length};
  }
}

/** Gives the node of the new graph that stands for `node`, or nothing to copy it. `renewed` gives that for any earlier node. */
export type Rule = (node: Node, renewed: (old: Node) => Node, builder: Builder) => Node | undefined;

/** `node` without any reshape at its end. No reshape reads another. */
export const unreshaped = (node: Node): Node => (node.form.kind === 'reshape' ? node.inputs[0] : node);

function copy(node: Node, inputs: Node[], builder: Builder): Node {
  return builder.append(node.form, node, node.form.kind === 'reshape' ? inputs.map(unreshaped) : inputs);
}

export function rewrite({nodes, outputs}: Graph, rule: Rule): Graph {
  const builder = new Builder();
  const replacements: Node[] = [];
  const renewed = ({id}: Node) => replacements[id];
  for (const node of nodes) {
    builder.label = node.label;
    replacements[node.id] = rule(node, renewed, builder) ?? copy(node, node.inputs.map(renewed), builder);
  }
  return builder.finish(outputs.map(renewed));
}

/** By id: how many nodes and outputs read it. */
export function useCounts({nodes, outputs, idLimit}: Graph): Uint32Array {
  const uses = new Uint32Array(idLimit);
  for (const {inputs} of nodes) for (const {id} of inputs) uses[id]++;
  for (const {id} of outputs) uses[id]++;
  return uses;
}
