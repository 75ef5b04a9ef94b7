// Finds `softmax(q kᵀ * scale + mask) v` where it is spelled out, and gives it to the kernel that builds no scores.
import {sameShape, sizeOf} from '../../core/shape.js';
import {callFor, callOf, productOf} from '../graph/calls.js';
import {isMap, literalOf, rewrite, unreshaped, useCounts, type Builder, type Graph, type Node} from '../graph/graph.js';
import {apply, opaque, reshape, swapLastAxes} from '../graph/primitives.js';
import type {Shape} from '../raw.js';

/** How scores come from the product of queries and keys. */
interface Scores {
  product: Node;
  scale: number;
  /** `shape` is that of the scores where it is applied. A bool mask `isInverted` if it is true where a key is hidden. */
  mask?: {node: Node; shape: Shape; isInverted: boolean};
}

/** Batches of tiny matrices are quicker as plain products. */
const LEAST_KEYS = 4;

const isMatMul = ({form}: Node): boolean => form.kind === 'product' && form.product.kind === 'matMul';
const batchOf = ({shape}: Node): Shape => shape.slice(0, -2);
const matrixOf = ({shape}: Node): Shape => shape.slice(-2);

class Matcher {
  constructor(readonly uses: Uint32Array) {}

  /** The scores that the matrix product `node` takes the softmax of, if nothing else reads them or their softmax. */
  match(node: Node): Scores | undefined {
    const product = isMatMul(node) && productOf(node)!;
    const weights = product && !product.geometry[0] && this.#source(product.x);
    if (!weights || weights.form.kind !== 'call' || weights.form.exported.name !== 'softmax') return;
    const [logits, axis, isLogarithm] = callFor(weights).args as [Node, number, boolean];
    const isLastAxis = axis === -1 || axis === logits.shape.length - 1;
    if (isLogarithm || !isLastAxis || logits.dtype !== 'float32' || logits.shape.at(-1)! < LEAST_KEYS) return;
    return this.#masked(logits) ?? this.#scaled(logits);
  }

  /** `node`, or what it regroups the batch axes of, if that has no other reader. */
  #source(node: Node): Node | undefined {
    if (this.uses[node.id] > 1) return;
    if (node.form.kind !== 'reshape') return node;
    return sameShape(matrixOf(node), matrixOf(node.inputs[0])) ? this.#source(node.inputs[0]) : undefined;
  }

  #masked(given: Node): Scores | undefined {
    const node = this.#source(given);
    if (!node) return;
    const {inputs, shape} = node;
    const candidates: [scores: Node, mask: Node, isInverted: boolean][] = [];
    if (isMap(node, 'add')) candidates.push([inputs[0], inputs[1], false], [inputs[1], inputs[0], false]);
    if (isMap(node, 'where') && literalOf(inputs[2]) === -Infinity) candidates.push([inputs[1], inputs[0], false]);
    if (isMap(node, 'where') && literalOf(inputs[1]) === -Infinity) candidates.push([inputs[2], inputs[0], true]);
    for (const [scores, mask, isInverted] of candidates) {
      const found = sameShape(scores.shape, shape) && this.#scaled(scores);
      if (found) return {...found, mask: {node: mask, shape, isInverted}};
    }
  }

  #scaled(given: Node): Scores | undefined {
    const node = this.#source(given);
    if (!node || isMatMul(node)) return node && {product: node, scale: 1};
    const [a, b] = node.inputs;
    const candidates: [scores: Node, scale: number | undefined][] = [];
    if (isMap(node, 'mul')) candidates.push([a, literalOf(b)], [b, literalOf(a)]);
    if (isMap(node, 'div')) candidates.push([a, 1 / (literalOf(b) ?? NaN)]);
    for (const [scores, scale = NaN] of candidates) {
      const product = scale > 0 && scale <= 1 && sameShape(scores.shape, node.shape) && this.#source(scores);
      if (product && isMatMul(product)) return {product, scale};
    }
  }
}

/** The one call that does the work of `node`, unless an operand is stretched along a batch axis. */
function attention(builder: Builder, node: Node, scores: Scores, renewed: (old: Node) => Node): Node | undefined {
  const [first, second] = [productOf(scores.product)!, productOf(node)!];
  // Models merge the batch with the heads just for the products. Kept apart, they let the transposes around those be seen.
  const queries = sameShape(matrixOf(unreshaped(first.x)), matrixOf(first.x)) ? unreshaped(first.x) : node;
  const batch = (scores.mask?.shape ?? queries.shape).slice(0, -2);
  const operands = [first.x, first.weights, second.weights];
  const batches = [...operands, scores.product, node].map(batchOf);
  if (batches.some((lengths) => sizeOf(lengths) !== sizeOf(batch))) return;
  const isSwapped = [first.geometry[0], !first.geometry[1], second.geometry[1]];
  const [q, k, v] = operands.map((operand, at) => {
    const regrouped = reshape(builder, renewed(operand), [...batch, ...matrixOf(operand)]);
    return isSwapped[at] ? swapLastAxes(builder, regrouped) : regrouped;
  });
  let mask = scores.mask && renewed(scores.mask.node);
  if (scores.mask?.isInverted) mask = apply(builder, 'logicalNot', mask!);
  const call = callOf('attention', q, k, v, mask, undefined, scores.scale, false, true, [], [], [], []);
  builder.label = 'attention';
  const [result] = opaque(builder, call, [{dtype: 'float32', shape: [...batch, ...matrixOf(node)], size: node.size}]);
  return reshape(builder, result, node.shape);
}

export function findAttention(graph: Graph): Graph {
  if (!graph.nodes.some(({form}) => form.kind === 'call' && form.exported.name === 'softmax')) return graph;
  const matcher = new Matcher(useCounts(graph));
  const found = new Map(graph.nodes.filter(isMatMul).map((node) => [node, matcher.match(node)]));
  if (![...found.values()].some(Boolean)) return graph;
  return rewrite(graph, (node, renewed, builder) => {
    const scores = found.get(node);
    return scores && attention(builder, node, scores, renewed);
  });
}
