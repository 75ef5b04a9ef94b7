// Quantised files spell a product with int8 weights as several nodes. This finds those, and adds one product in their place.
import {sizeOf} from '../../core/shape.js';
import {IntegerFilter} from '../operators/integer-filters.js';
import {flipped} from '../operators/products.js';
import {blockedFactor, quantizedFactor, rowsOf} from '../operators/quantized-weights.js';
import type {Value} from '../values/value.js';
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
function dynamicProduct(builder: Builder, origin: Origin, [floats, scale]: Inputs): Edge | undefined {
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
  const add = (part: Call) => addRewritten(builder, part, origin, [true])[0]!;
  const staysInteger =
    !isProduct && (call.attributes.group ?? 1) === 1 && IntegerFilter.suits(weights.stored?.shape ?? []);
  const right = staysInteger
    ? builder.derive(
        origin.label,
        'integer filter',
        inputs,
        (...parts: [Value, Value, Value?]) => new IntegerFilter(...parts),
      )
    : add({op: 'DequantizeLinear', inputs, attributes: {axis: isProduct ? -1 : 0}});
  return add({op: isProduct ? 'MatMul' : 'Conv', inputs: [x, right, bias], attributes: call.attributes});
}

/** A stored matrix of integers that `DequantizeLinear` makes floats of. */
interface Source {
  /** The integers, their scale and any zero point. */
  readonly inputs: Inputs;
  /** The axis of the stored integers along which the scale varies, if it does. */
  readonly axis: number | undefined;
  readonly blockSize: number;
  /** Whether they have been transposed since. */
  readonly isFlipped: boolean;
}

/** The matrix that `edge` is the transpose of. */
function flippedFrom(edge: Edge | undefined): Edge | undefined {
  return `${edge?.node?.attributes.perm ?? [1, 0]}` === '1,0' ? from(edge, 'Transpose')?.[0] : undefined;
}

function sourceOf({op, inputs: [integers, scale, zeroPoint], attributes}: Call): Source | undefined {
  const stored = flippedFrom(integers) ?? integers;
  const isMatrix = stored?.stored?.shape.length === 2 && /int[48]$/.test(stored.stored.type);
  if (!op.endsWith('DequantizeLinear') || !isMatrix || !scale?.stored || zeroPoint?.isConstant === false)
    return undefined;
  const [inputs, isFlipped] = [[stored, scale, zeroPoint], stored !== integers];
  if (sizeOf(scale.stored.shape) === 1) return {inputs, axis: undefined, blockSize: 0, isFlipped};
  const {axis = 1, block_size: blockSize = 0} = attributes as Record<string, number | undefined>;
  return isFlipped ? undefined : {inputs, axis: axis & 1, blockSize, isFlipped};
}

function sourceBehind(edge: Edge | undefined): Source | undefined {
  const unflipped = flippedFrom(edge);
  const call = (unflipped ?? edge)?.node;
  const source = call && sourceOf(call);
  return source && unflipped ? {...source, isFlipped: !source.isFlipped} : source;
}

/** The factor whose columns are the stored integers' `channels`, if their scales allow one. Its values are not rounded again. */
function factorOf(
  builder: Builder,
  {label}: Origin,
  {inputs, axis, blockSize: size}: Source,
  channels: number,
): Edge | undefined {
  const {type} = inputs[0]!.stored!;
  if (!size) {
    if (axis !== undefined && axis !== channels) return undefined;
    return builder.derive(label, `factor ${channels}`, inputs, (values: Value, scale: Value, zeroPoint?: Value) =>
      quantizedFactor(values, scale, zeroPoint, channels),
    );
  }
  if (axis === channels || !type.endsWith('4')) return undefined;
  return builder.derive(label, `blocks ${channels} ${size}`, inputs, (...stored: Value[]) => {
    const [values, scales, zeroPoints] = stored.map((x) => x && (channels === 0 ? x : flipped(x)));
    return blockedFactor({values, middle: type === 'int4' ? 0 : 8, size, scales, zeroPoints});
  });
}

/** The same product with its weights left in integers. */
function withIntegerWeights(builder: Builder, origin: Origin, call: Call): Call | undefined {
  const [a, b, ...rest] = call.inputs;
  const source = sourceBehind(b);
  const factor = source && factorOf(builder, origin, source, source.isFlipped === !!call.attributes.transB ? 1 : 0);
  return factor && {...call, inputs: [a, factor, ...rest]};
}

/** Rows of a table, gathered before or after it is dequantized. They come from the factor that a product with the table would share. */
function gatheredRows(builder: Builder, origin: Origin, call: Call): Edge | undefined {
  const gathering = call.op === 'Gather' ? call : call.inputs[0]?.node;
  if (gathering?.op !== 'Gather' || gathering.attributes.axis) return undefined;
  const [table, indices] = gathering.inputs;
  const source =
    gathering === call ? sourceBehind(table) : sourceOf({...call, inputs: [table, ...call.inputs.slice(1)]});
  if (!source || !indices || source.isFlipped || (gathering !== call && source.axis !== undefined)) return undefined;
  const factor = factorOf(builder, origin, source, 0);
  return factor && builder.derive(origin.label, 'rows', [factor, indices], rowsOf);
}

/** Adds `call` to the graph, or something quicker that gives the same. */
export function addRewritten(
  builder: Builder,
  call: Call,
  origin: Origin,
  wanted: boolean[],
  blocks: Block[] = [],
): Inputs {
  const {op, inputs} = call;
  if (op === 'Identity' && inputs[0]) return inputs;
  let replacement: Edge | undefined;
  if (op === 'Mul') {
    for (const operands of bothWays(inputs)) replacement ??= dynamicProduct(builder, origin, operands);
  } else if (op === 'Gather' || op.endsWith('DequantizeLinear')) {
    replacement = gatheredRows(builder, origin, call);
  }
  if (replacement) return [replacement];
  const product = op === 'MatMul' || op === 'Gemm' ? withIntegerWeights(builder, origin, call) : undefined;
  return builder.add(product ?? call, origin, wanted, blocks);
}
