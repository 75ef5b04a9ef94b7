// Computes beforehand what a function works out from its weights alone, such as a transposed matrix or a batch norm's factors.
import {fitsLiteral} from '../graph/evaluate.js';
import {isGiven, rewrite, type Graph, type Node} from '../graph/graph.js';
import {literal} from '../graph/primitives.js';

export interface Folding {
  /** A handle for a node that depends on steady inputs alone, on which the plan then relies. */
  constantFor(node: Node): number;
  /** The same for a node of one element, as a number. */
  numberFor(node: Node): number;
}

/** A node is computed op by op and without sharing, so it must come from few others. */
const MOST_STEPS = 32;
/** A larger value is kept only if it is no larger than what it is made from. */
const SMALL = 1 << 16;

/** By id: whether the node is the same in every run, and cheap to compute and to keep. */
function findFoldable({nodes, idLimit}: Graph): Uint8Array {
  const isFoldable = new Uint8Array(idLimit);
  const steps = new Float64Array(idLimit);
  const sourceSizes = new Float64Array(idLimit);
  for (const node of nodes) {
    const {id, form, inputs, size} = node;
    steps[id] = inputs.reduce((sum, input) => sum + steps[input.id], 1);
    sourceSizes[id] = isGiven(node) ? size : inputs.reduce((sum, input) => sum + sourceSizes[input.id], 0);
    const varies = (form.kind === 'input' && !form.isSteady) || (form.kind === 'call' && !!form.varying);
    const isModest = steps[id] <= MOST_STEPS && size <= Math.max(SMALL, sourceSizes[id]);
    isFoldable[id] = +(!varies && isModest && inputs.every((input) => isFoldable[input.id]));
  }
  return isFoldable;
}

const readsInPlace = ({form}: Node): boolean => form.kind !== 'product' && form.kind !== 'call';

/** The foldable nodes that other work reads. No output is folded for its own sake: a call does the work that it was asked for. */
function findWorthFolding(graph: Graph, isFoldable: Uint8Array): Set<Node> {
  const found = new Set<Node>();
  const isCalled = new Uint8Array(graph.idLimit);
  function consider(node: Node, reader: Node): void {
    const {kind} = node.form;
    const isFree = kind === 'reshape' || (kind === 'view' && readsInPlace(reader));
    const holdsList = kind === 'call' && !!node.form.results;
    if (isFree || holdsList) node.inputs.forEach((input) => consider(input, holdsList ? node : reader));
    else if (!isGiven(node)) found.add(node);
  }
  for (const node of graph.nodes) {
    const {form, inputs, id} = node;
    const isOwn = (form.kind === 'input' && !form.isSteady) || (form.kind === 'call' && !!form.varying);
    isCalled[id] = +(isOwn || inputs.some((input) => isCalled[input.id]));
    if (isCalled[id]) for (const input of inputs) if (isFoldable[input.id]) consider(input, node);
  }
  return found;
}

export function foldConstants(graph: Graph, folding: Folding): Graph {
  const folded = findWorthFolding(graph, findFoldable(graph));
  if (!folded.size) return graph;
  return rewrite(graph, (node, _, builder) => {
    if (!folded.has(node)) return;
    if (fitsLiteral(node)) return literal(builder, folding.numberFor(node), node.dtype, node.shape);
    return builder.append({kind: 'constant', handle: folding.constantFor(node)}, node, []);
  });
}
