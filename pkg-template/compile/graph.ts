// The recorded program, as a graph of values. Equal steps on equal values share one node.
import {list} from '../core/boundary.js';
import {STORAGE, dtypeCode, type DataType, type TypedArray} from '../core/dtype.js';
import {viewOf} from '../core/heap.js';
import {describeResult} from '../core/results.js';
import {sizeOf} from '../core/shape.js';
import * as wasm from '../generated/wasm.js';
import {tensorsOf, type Call} from './calls.js';
import type {Product} from './epilogue.js';
import {Table, sameItems} from './table.js';

export type Shape = readonly number[];

export interface Typed {
  dtype: DataType;
  shape: Shape;
}

/** In the order of `reducer` in src/ops/reduce/mod.rs. */
export const REDUCTIONS = ['sum', 'prod', 'min', 'max', 'argMin', 'argMax'] as const;
export type Reduction = (typeof REDUCTIONS)[number];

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

/** What an instruction of a fused loop does, as `action` in src/ops/fusion.rs numbers it. */
export const ACTIONS = {generated: 0, copy: 1, reduce: 2, row: 3, cast: 4, select: 5, power: 6};

/** What the planner knows about how a node is computed. */
export type Form =
  | {kind: 'input'}
  | {kind: 'constant'; handle: number; address: number; scalar?: number}
  /** A call that is replayed as it is. The node holds no value itself, but each of its results does. */
  | {kind: 'opaque'; results: Node[]}
  | {kind: 'result'}
  /** Elementwise, with broadcasting. `action` selects its kernel in a fused loop (src/ops/fusion.rs). */
  | {kind: 'map'; name: string; action: number[]}
  | {kind: 'reshape'}
  /** For each axis, a stride through the input's elements. */
  | {kind: 'view'; start: number; strides: Shape; isBroadcast?: boolean}
  | {kind: 'reduce'; reduction: Reduction; axes: Shape}
  | {kind: 'concat'; axis: number}
  /** `shape` is that of the product itself, of which the node may be a reshaping. */
  | {kind: 'product'; product: Product<Node>; shape: Shape};

/** When a value can change from one replay to the next. State is tfjs's variables. */
export const Varies = {never: 0, byState: 1, byCall: 2};

export interface Node extends Typed {
  /** Greater than that of any input. */
  id: number;
  size: number;
  form: Form;
  inputs: readonly Node[];
  /** Computes it on its own, where it is not fused. */
  call: Call<Node> | undefined;
  /** One of `Varies`: the most that any of its inputs has. */
  varies: number;
  /** The op that the user called. */
  label: string;
}

/** What a lowering knows of its call, beside the arguments. */
export interface Context {
  graph: Graph;
  /** The first result's dtype and shape. */
  result: Typed;
  results: readonly Typed[];
}

/** Adds the nodes for one export. It gives nothing where the call must stay as it is. */
export type Lowering = (context: Context, ...args: never[]) => Node | Node[] | undefined;

export const widthOf = (dtype: DataType): number => (dtype === 'complex64' ? 8 : STORAGE[dtype].BYTES_PER_ELEMENT);

export const bytesOf = ({size, dtype}: Node): number => size * widthOf(dtype);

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

/** A constant's elements. Valid until the next call into wasm. */
export const valuesOf = ({form, dtype, size}: Node): TypedArray | undefined =>
  form.kind === 'constant' ? viewOf(dtype, form.address, size) : undefined;

/** The value of a constant of one element. */
export const scalarOf = ({form}: Node): number | undefined => (form.kind === 'constant' ? form.scalar : undefined);

export const handleOf = ({form}: Node): number => (form.kind === 'constant' ? form.handle : 0);

/** How many of a constant's words find the one other constant that it is then compared with in full. */
const SAMPLES = 16;

export class Graph {
  /** Each node's id is its index. */
  readonly nodes: Node[] = [];
  /** The handles that must be released when the graph is dropped. */
  readonly handles = new Set<number>();
  /** The label of the nodes that are added next. */
  label = '';
  readonly #computed = new Table<Node>();
  readonly #constants = new Table<Node>();
  readonly #scalars = new Table<Node>();

  /** Adds a node even if an equal one exists. */
  append(form: Form, {dtype, shape}: Typed, inputs: readonly Node[] = [], call?: Call<Node>): Node {
    let varies = Varies.never;
    for (const input of inputs) varies = Math.max(varies, input.varies);
    const {length: id} = this.nodes;
    return (this.nodes[id] = {id, dtype, shape, size: sizeOf(shape), form, inputs, call, varies, label: this.label});
  }

  add(form: Form, type: Typed, call: Call<Node>, inputs: readonly Node[] = tensorsOf(call)): Node {
    const {op, args} = call;
    const key = [op.index];
    args.forEach((argument, i) => {
      const kind = op.kinds[i];
      if (kind === 'n' || kind === 't')
        return key.push(kind === 'n' ? (argument as number) : ((argument as Node)?.id ?? -1));
      key.push((argument as Shape).length);
      for (const item of argument as Shape | Node[]) key.push(typeof item === 'number' ? item : item.id);
    });
    return this.#computed.get(key, () => this.append(form, type, inputs, call));
  }

  /** Takes over the tensor that an export returned, or throws its error. */
  constant(result: number): Node {
    const {handle, address, dtype, shape} = describeResult(result);
    // Equal constants share a node, as each turn of a loop makes its own scalars, and may cast or transpose the same weights.
    const [size, width] = [sizeOf(shape), widthOf(dtype)];
    const bitsAt = (at: number) =>
      (width < 4 ? viewOf('uint8', at, size * width) : viewOf('int32', at, (size * width) / 4)) as Int32Array;
    const bits = bitsAt(address);
    const key = [dtypeCode(dtype), shape.length, ...shape];
    for (let i = 0; i < bits.length; i += Math.ceil(bits.length / SAMPLES)) key.push(bits[i]);
    const make = () => {
      const scalar = size === 1 && dtype !== 'complex64' ? Number(viewOf(dtype, address, 1)[0]) : undefined;
      return this.append({kind: 'constant', handle, address, scalar}, {dtype, shape});
    };
    let node = this.#constants.get(key, make);
    const {address: known} = node.form as {address: number};
    if (bits.length > SAMPLES && known !== address && !sameItems(bits, bitsAt(known)))
      node = this.#constants.get([...key, address], make);
    if (handleOf(node) === handle) this.handles.add(handle);
    else wasm.release(handle);
    return node;
  }

  scalar(value: number, dtype: DataType): Node {
    return this.#scalars.get([value, dtypeCode(dtype)], () => {
      const wide = this.constant(wasm.reshape(this.upload([value], 'float64').handle, list([])));
      return this.constant(wasm.convert(handleOf(wide), dtypeCode(dtype)));
    });
  }

  /** Copies `values` into a vector that the graph holds. */
  upload(values: ArrayLike<number>, dtype: DataType): {handle: number; address: number} {
    const {handle, address} = describeResult(wasm.allocate(dtypeCode(dtype), list([values.length])));
    (viewOf(dtype, address, values.length) as Float64Array).set(values);
    this.handles.add(handle);
    return {handle, address};
  }

  /** The nodes that `outputs` depend on, in order. */
  live(outputs: readonly Node[]): Node[] {
    const isLive = new Uint8Array(this.nodes.length);
    const [order, pending] = [[] as Node[], [...outputs]];
    for (let node; (node = pending.pop());) {
      if (isLive[node.id]) continue;
      isLive[node.id] = 1;
      for (const input of node.inputs) pending.push(input);
    }
    for (const node of this.nodes) if (isLive[node.id]) order.push(node);
    return order;
  }
}
