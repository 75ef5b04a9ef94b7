// Quantised files spell a product with int8 weights as several nodes. This finds those, and adds one product in their place.
import type {Builder, Origin} from './builder.js';
import type {Block, Call, Edge, Inputs} from './nodes.js';

/** The inputs of the node that gives `edge`, if it is an `op`. */
const from = (edge: Edge | undefined, op: string): Inputs | undefined =>
  edge?.node?.op === op ? edge.node.inputs : undefined;

const bothWays = ([a, b]: Inputs = []): Inputs[] => [
  [a, b],
  [b, a],
];

/** The float bias, if `edge` is that in whole steps of `scale` and shaped to broadcast. */
function biasInSteps(edge: Edge | undefined, scale: Edge | undefined): Edge | undefined {
  const rounded = from(from(edge, 'Reshape')?.[0], 'Cast')?.[0];
  const [bias, divisor] = from(from(rounded, 'Floor')?.[0] ?? from(rounded, 'Round')?.[0], 'Div') ?? [];
  return divisor === scale && bias?.stored?.shape.length === 1 ? bias : undefined;
}

/** The integer product behind `sums`, and any bias that was added to it. */
function integerSums(sums: Edge | undefined, scale: Edge | undefined): {call?: Call; bias?: Edge} {
  for (const [product, steps] of bothWays(from(sums, 'Add'))) {
    const bias = biasInSteps(steps, scale);
    if (bias && product?.node?.op === 'ConvInteger') return {call: product.node, bias};
  }
  return {call: sums?.node};
}

/**
 * `Cast(MatMulInteger(q, weights)) * (scale * weightScale)`, or the same with `ConvInteger`, where `DynamicQuantizeLinear` made `q`
 * and its `scale`. That is the product of the floats that were quantized and those that the weights stand for.
 */
function dynamicProduct(add: (call: Call) => Edge, [floats, scale]: Inputs): Edge | undefined {
  const isToFloat = floats?.node?.attributes.to === 1;
  const {call, bias} = integerSums(isToFloat ? from(floats, 'Cast')?.[0] : undefined, scale);
  if (call?.op !== 'MatMulInteger' && call?.op !== 'ConvInteger') return undefined;
  const [quantized, weights, zeroPoint, weightZero] = call.inputs;
  const [x] = from(quantized, 'DynamicQuantizeLinear') ?? [];
  const made = quantized?.node?.outputs ?? [];
  if (!x || quantized !== made[0] || !zeroPoint || zeroPoint !== made[2] || !weights?.isConstant) return undefined;
  const weightScale = bothWays(from(scale, 'Mul')).find(([own]) => own && own === made[1])?.[1];
  const shape = weightScale?.stored?.shape;
  const isProduct = call.op === 'MatMulInteger';
  // A vector of scales lies along the last axis, which only for a product is that of the channels.
  if (!shape || shape.length > 1 || (!isProduct && shape[0] > 1)) return undefined;
  const inputs = [weights, weightScale, weightZero];
  const dequantized = add({op: 'DequantizeLinear', inputs, attributes: {axis: isProduct ? -1 : 0}});
  return add({op: isProduct ? 'MatMul' : 'Conv', inputs: [x, dequantized, bias], attributes: call.attributes});
}

/** Adds `call` to the graph, or something quicker that gives the same. */
export function addRewritten(
  builder: Builder,
  call: Call,
  origin: Origin,
  wanted: boolean[],
  blocks: Block[] = [],
): Inputs {
  const add = (part: Call) => addRewritten(builder, part, origin, [true])[0]!;
  if (call.op === 'Identity' && call.inputs[0]) return call.inputs;
  const [a, b] = bothWays(call.inputs);
  const product = call.op === 'Mul' ? (dynamicProduct(add, a) ?? dynamicProduct(add, b)) : undefined;
  return product ? [product] : builder.add(call, origin, wanted, blocks);
}
