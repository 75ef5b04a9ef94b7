// Lets attention read and write its tensors where they lie. Models transpose them all between [tokens, heads] and [heads, tokens],
// and repeat the keys and values that several heads share.
import {sameShape} from '../../core/shape.js';
import type {Parameters} from '../../generated/exports.js';
import {through} from '../graph/access.js';
import {callFor, callOf} from '../graph/calls.js';
import {
  rewrite,
  stridesFor,
  unreshaped,
  useCounts,
  type Builder,
  type CallForm,
  type Graph,
  type Node,
} from '../graph/graph.js';
import {opaque, reshape, view} from '../graph/primitives.js';
import type {Shape} from '../raw.js';

type Arguments = Parameters<Node>['attention'];

const isAttention = ({form}: Node): boolean => form.kind === 'call' && form.exported.name === 'attention';

/** The `perm` that transposes a tensor into one that has this shape and reads it with these strides, if there is one. */
function permutationFor(shape: Shape, strides: Shape): {stored: number[]; perm: number[]} | undefined {
  // An axis of length 1 may go anywhere, and is best left beside the axis after it.
  const reach = [...strides];
  for (let axis = shape.length - 1; axis >= 0; axis--)
    if (shape[axis] === 1) reach[axis] = axis === shape.length - 1 ? 1 : reach[axis + 1] * shape[axis + 1];
  const order = [...shape.keys()].sort((a, b) => reach[b] - reach[a] || +(shape[a] === 1) - +(shape[b] === 1) || a - b);
  const stored = order.map((axis) => shape[axis]);
  const isDense = stridesFor(stored).every((stride, at) => stored[at] === 1 || stride === strides[order[at]]);
  return isDense ? {stored, perm: shape.map((_, axis) => order.indexOf(axis))} : undefined;
}

/** `x` as a tensor in memory and the `perm` that makes `x` of it. */
function inPlace(builder: Builder, x: Node): [stored: Node, perm: Shape] {
  const {form, shape, inputs} = unreshaped(x);
  if (form.kind !== 'view' || form.start !== 0 || inputs[0].size !== x.size) return [x, []];
  const strides = stridesFor(x.shape).map((stride, axis) => (x.shape[axis] > 1 ? stride : 0));
  const access = through({offset: 0, strides}, x.shape, shape, {offset: 0, strides: form.strides});
  const found = access && permutationFor(x.shape, access.strides);
  return found ? [reshape(builder, inputs[0], found.stored), found.perm] : [x, []];
}

/** What `x` is made of by repeating each head a number of times in a row, or else `x`. */
function unrepeated(builder: Builder, x: Node): Node {
  const {form, shape, inputs} = unreshaped(x);
  const rank = x.shape.length;
  if (form.kind !== 'view' || rank < 3 || shape.length !== rank + 1 || form.strides[rank - 2] !== 0) return x;
  const without = (items: Shape) => items.filter((_, axis) => axis !== rank - 2);
  const merged = without(shape).map((length, axis) => (axis === rank - 3 ? length * shape[rank - 2] : length));
  return sameShape(merged, x.shape) ? view(builder, inputs[0], without(shape), form.start, without(form.strides)) : x;
}

function withOperandsInPlace(builder: Builder, args: Arguments): Arguments {
  const [q, k, v, mask, length, scale, causal, spelledOut] = args;
  const shared = [k, v].map((x) => unrepeated(builder, x));
  const operands = shared[0].shape.at(-3) === shared[1].shape.at(-3) ? [q, ...shared] : [q, k, v];
  const [[queries, qPerm], [keys, kPerm], [values, vPerm]] = operands.map((x) => inPlace(builder, x));
  return [queries, keys, values, mask, length, scale, causal, spelledOut, qPerm, kPerm, vPerm, []];
}

/** The attention that `node` only transposes, and the `perm` by which. */
function transposedAttention(node: Node, uses: Uint32Array): {source: Node; perm: number[]} | undefined {
  const {form, inputs, shape} = node;
  if (form.kind !== 'view' || form.start !== 0) return;
  const source = unreshaped(inputs[0]);
  if (!isAttention(source) || source.size !== node.size || uses[source.id] > 1 || uses[inputs[0].id] > 1) return;
  const long = [...source.shape.keys()].filter((axis) => source.shape[axis] > 1);
  const strides = stridesFor(source.shape);
  const axisFor = (at: number) =>
    long.find((axis) => strides[axis] === form.strides[at] && source.shape[axis] === shape[at]);
  const order = [...shape.keys()].filter((at) => shape[at] > 1).map(axisFor);
  if (order.includes(undefined)) return;
  const short = [...source.shape.keys()].filter((axis) => source.shape[axis] === 1);
  return {source, perm: [...short, ...(order as number[])]};
}

export function foldTransposesIntoAttention(graph: Graph): Graph {
  if (!graph.nodes.some(isAttention)) return graph;
  const uses = useCounts(graph);
  return rewrite(graph, (node, renewed, builder) => {
    const transposed = transposedAttention(node, uses);
    const source = transposed?.source ?? node;
    if (!isAttention(source)) return;
    const given = callFor({...source, inputs: source.inputs.map(renewed)}).args as Arguments;
    const args = withOperandsInPlace(builder, given);
    const perm = (args[11] = transposed?.perm ?? []);
    const shape = transposed ? perm.map((axis) => source.shape[axis]) : source.shape;
    builder.label = source.label;
    const {varying} = source.form as CallForm;
    const [result] = opaque(builder, callOf('attention', ...args), [{...source, shape}], varying);
    return reshape(builder, result, node.shape);
  });
}
