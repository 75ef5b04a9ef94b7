// Lets matrix products and convolutions do the steps around them: a `pad` before, and what their epilogues can do after.
import {withMoreMargins} from '../../core/window.js';
import {ActionKind} from '../../generated/shared.js';
import {callFor, productOf} from '../graph/calls.js';
import {fold, followerOf, type Follower, type Product} from '../graph/epilogue.js';
import {literalOf, rewrite, useCounts, type Builder, type Graph, type Node} from '../graph/graph.js';
import {literal, product} from '../graph/primitives.js';
import type {Shape} from '../raw.js';

/** Whether every element of the node is known to be finite, on which the plan then relies. */
export type FiniteTest = (node: Node) => boolean;

/** Lets the window do the work of a `pad` with zeros before it. A window skips its padding, so no weight may be infinite. */
function withoutPad(given: Product<Node>, isFinite: FiniteTest): Product<Node> | undefined {
  const {kind, x: padded, weights} = given;
  const isPad = padded.form.kind === 'call' && padded.form.exported.name === 'pad';
  if (!isPad || (kind !== 'conv2d' && kind !== 'depthwiseConv2d')) return;
  const [x, margins, filler] = callFor(padded).args as [Node, Shape, Node];
  const isSpatial = margins.length === 8 && [0, 1, 6, 7].every((at) => margins[at] === 0);
  if (!isSpatial || x.size === 0 || literalOf(filler) !== 0) return;
  const geometry = withMoreMargins(given.geometry, margins.slice(2, 6));
  return geometry && isFinite(weights) ? {...given, x, geometry} : undefined;
}

/** What an elementwise node, with these inputs, does to the one with the index `side`. */
function followerAt(builder: Builder, {form}: Node, inputs: readonly Node[], side: number): Follower<Node> | undefined {
  if (form.kind !== 'map' || form.action[0] !== ActionKind.row) return;
  const {name} = form;
  const other = inputs[1 - side];
  if (name === 'clipByValue') {
    const [low, high] = [literalOf(inputs[1]), literalOf(inputs[2])];
    return side === 0 && low !== undefined && high !== undefined ? {clamp: [low, high]} : undefined;
  }
  if (side === 1 && (name === 'sub' || name === 'prelu')) return;
  const subtracted = name === 'sub' ? literalOf(other) : undefined;
  if (subtracted !== undefined) return {add: literal(builder, -subtracted, 'float32')};
  return followerOf(name, other, literalOf) ?? (other ? undefined : {row: form.action[1]});
}

/** Of two products that are added, the later takes the earlier as its residual, so that neither waits long. */
function sidesOf({form, inputs}: Node): number[] {
  if (form.kind !== 'map' && form.kind !== 'reshape') return [];
  if (inputs.length !== 2) return [0];
  return inputs[1].id > inputs[0].id ? [1, 0] : [0, 1];
}

export function foldEpilogues(graph: Graph, isFinite: FiniteTest): Graph {
  if (!graph.nodes.some(({form}) => form.kind === 'product')) return graph;
  const uses = useCounts(graph);
  return rewrite(graph, (node, renewed, builder) => {
    if (node.form.kind === 'product') {
      const bare = productOf({...node, inputs: node.inputs.map(renewed)})!;
      const unpadded = withoutPad(bare, isFinite);
      return unpadded && product(builder, unpadded, node.form.shape, node.shape);
    }
    for (const side of sidesOf(node)) {
      const source = renewed(node.inputs[side]);
      const {form, size, shape} = source;
      const keepsLayout = size === node.size && shape.at(-1) === node.shape.at(-1) && node.dtype === 'float32';
      if (form.kind !== 'product' || uses[node.inputs[side].id] > 1 || !keepsLayout) continue;
      const next = followerAt(builder, node, node.inputs.map(renewed), side);
      const folded =
        node.form.kind === 'reshape' ? productOf(source) : next && fold(productOf(source)!, node.shape, next);
      if (!folded) continue;
      builder.label = source.label;
      return product(builder, folded, form.shape, node.shape);
    }
  });
}
