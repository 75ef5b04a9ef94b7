// Finds the activations that models spell out, so that a product's epilogue can apply them. Each becomes a row that does the same
// steps in the same order.
import {isMap, literalOf, rewrite, type Graph, type Node} from '../graph/graph.js';
import {apply, reshape} from '../graph/primitives.js';

/** The pairs of a product's factors, in both orders. */
const factorsOf = (node: Node): (readonly Node[])[] =>
  isMap(node, 'mul') ? [node.inputs, [node.inputs[1], node.inputs[0]]] : [];

/** What `node` is a sixth of. */
function sixthOf(node: Node): Node | undefined {
  if (isMap(node, 'div')) return literalOf(node.inputs[1]) === 6 ? node.inputs[0] : undefined;
  return factorsOf(node).find(([, factor]) => literalOf(factor) === Math.fround(1 / 6))?.[0];
}

/** Whether `gate` is `relu6(x + 3)`. */
function isGateOf(gate: Node | undefined, x: Node | undefined): boolean {
  if (!gate || !x) return false;
  const [sum, low, high] = gate.inputs;
  const isRelu6 = isMap(gate, 'relu6') || (isMap(gate, 'clipByValue') && literalOf(low) === 0 && literalOf(high) === 6);
  return isRelu6 && isMap(sum, 'add') && sum.inputs.includes(x) && sum.inputs.some((input) => literalOf(input) === 3);
}

/** The row that `node` spells out, and its operand. */
function activationIn(node: Node): [row: string, x: Node] | undefined {
  for (const [x, other] of factorsOf(node)) {
    if (isMap(other, 'sigmoid') && other.inputs[0] === x) return ['timesSigmoid', x];
    if (isGateOf(sixthOf(other), x)) return ['timesHardSigmoid', x];
    if (isGateOf(other, sixthOf(x))) return ['sixthTimesGate', sixthOf(x)!];
  }
  const gated = sixthOf(node);
  for (const [x, gate] of gated ? factorsOf(gated) : []) if (isGateOf(gate, x)) return ['hardSwish', x];
}

export function findActivations(graph: Graph): Graph {
  const found = new Map<Node, [string, Node]>();
  for (const node of graph.nodes) {
    const activation = node.dtype === 'float32' && node.form.kind === 'map' && activationIn(node);
    if (activation) found.set(node, activation);
  }
  if (!found.size) return graph;
  return rewrite(graph, (node, renewed, builder) => {
    const [row, x] = found.get(node) ?? [];
    return x && reshape(builder, apply(builder, row!, renewed(x)), node.shape);
  });
}
