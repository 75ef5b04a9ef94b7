// Holds quantised ops to onnxruntime-web.
import {Tensor} from 'tilewise/onnx';
import {modelOf, randomTensors, scalar} from '../files.mjs';
import {assertClose, outputsOf, test} from '../support.mjs';
import {assertAgrees, assertNode} from './compare.mjs';
import {ort} from './peers/reference.mjs';

const {floats, wholes} = randomTensors(3);
const assertOp = (op, ...rest) => assertNode(`com.microsoft.${op}`, ...rest);
const bytes = (dims, type = 'uint8') => (type === 'uint8' ? wholes(type, dims, 0, 255) : wholes(type, dims, -128, 127));
const scales = (dims) => floats(dims, 0.005, 0.02);
/** A scale and a zero point. */
const grid = (scale, zeroPoint, type = 'uint8') => [scalar(scale), scalar(zeroPoint, type)];
const nibbles = (type, dims) => ({type, dims, data: bytes([Math.ceil(dims.reduce((a, b) => a * b) / 2)]).data});

/** Products with quantized weights round their other operand to 14 bits. */
const ROUNDED = {absolute: 3e-3};

test('integer products and convolutions are exact, also past the integers of a float32', async () => {
  const [a, b] = [wholes('uint8', [2, 3, 2000], 200, 255), wholes('uint8', [2000, 5], 200, 255)];
  await assertNode('MatMulInteger', [a, b, scalar(1, 'uint8'), wholes('uint8', [5], 0, 9)]);
  const [x, filter] = [wholes('uint8', [1, 200, 4, 4], 200, 255), wholes('uint8', [4, 100, 3, 3], 200, 255)];
  await assertNode('ConvInteger', [x, filter, scalar(3, 'uint8'), scalar(1, 'uint8')], {group: 2, pads: [1, 1, 1, 1]});
  for (const x of [floats([9, 9], -1, 3), floats([9, 9], 0, 0), floats([9], -2, -1)])
    await assertNode('DynamicQuantizeLinear', [x], {}, {outputs: 3});
});

test('ops from bytes to bytes are within a step', async () => {
  const [x, into, near] = [[bytes([2, 4, 5, 5]), ...grid(0.02, 120)], grid(0.05, 100), {steps: 1}];
  const filter = [bytes([6, 2, 3, 3], 'int8'), scales([6]), wholes('int8', [6], 0, 0)];
  await assertNode(
    'QLinearConv',
    [...x, ...filter, ...into, wholes('int32', [6], -999, 999)],
    {group: 2, pads: [1, 1, 1, 1]},
    near,
  );
  await assertNode('QLinearMatMul', [...x, bytes([5, 3]), scales([3]), bytes([3]), ...into], {}, near);
  for (const op of ['QLinearAdd', 'QLinearMul'])
    await assertOp(op, [...x, bytes([4, 1, 1]), ...grid(0.01, 7), ...into], {}, near);
  for (const op of ['QLinearSigmoid', 'QLinearLeakyRelu']) await assertOp(op, [...x, ...into], {}, near);
  for (const channels_last of [0, 1]) {
    await assertOp('QLinearGlobalAveragePool', [...x, ...into], {channels_last}, near);
    await assertOp('QLinearAveragePool', [...x, ...into], {channels_last, kernel_shape: [2, 2]}, near);
  }
  await assertOp('QLinearSoftmax', [...x, ...grid(1 / 256, 0)], {opset: 13, axis: 1}, near);
  await assertOp('QLinearConcat', [...into, ...x, bytes([2, 1, 5, 5]), ...grid(0.01, 7)], {axis: 1}, near);
  const gemm = [
    bytes([3, 8]),
    ...grid(0.02, 120),
    bytes([5, 8], 'int8'),
    scales([5]),
    wholes('int8', [5], 0, 0),
    wholes('int32', [5], -999, 999),
  ];
  for (const result of [[], into]) await assertOp('QGemm', [...gemm, ...result], {transB: 1, alpha: 0.5}, near);
});

test('weights behind DequantizeLinear, for each consumer and with scales along each axis', async () => {
  const [x, ids] = [floats([3, 64]), wholes('int64', [2, 5], -64, 63)];
  const forms = [
    [[bytes([64, 64]), ...grid(0.01, 115)]],
    [[bytes([64, 64], 'int8'), scales([64]), wholes('int8', [64], -9, 9)], {axis: 1}],
    [[bytes([64, 64], 'int8'), scales([64])], {axis: 0}],
    [[nibbles('int4', [64, 64]), scales([2, 64])], {axis: 0, block_size: 32}],
    [[nibbles('uint4', [64, 64]), scales([64, 2]), nibbles('uint4', [64, 2])], {axis: 1, block_size: 32}],
    [[bytes([64, 64]), scales([4, 64]), bytes([4, 64])], {axis: 0, block_size: 16}],
  ];
  for (const [inputs, attributes] of forms) {
    const fill = (graph) => {
      const [weights, input] = [graph.node('DequantizeLinear', inputs, attributes), graph.input(x)];
      return [
        graph.node('MatMul', [input, weights]),
        graph.node('MatMul', [input, graph.node('Transpose', [weights])]),
        graph.node('Gemm', [input, weights, floats([64])], {transB: 1, alpha: 0.5}),
        graph.node('Gather', [weights, graph.input(ids)]),
        graph.node('Gather', [weights, [1, 2]], {axis: 1}),
      ];
    };
    await assertAgrees(fill, {label: JSON.stringify(attributes), ...ROUNDED});
  }
});

test('a table of embeddings that is also the last product', () =>
  assertAgrees((graph) => {
    const [table, steps] = [graph.constant(bytes([50, 16])), grid(0.01, 127)];
    const rows = graph.node('DequantizeLinear', [
      graph.node('Gather', [table, graph.input(wholes('int64', [1, 3], 0, 49))]),
      ...steps,
    ]);
    return [
      rows,
      graph.node('MatMul', [rows, graph.node('DequantizeLinear', [graph.node('Transpose', [table]), ...steps])]),
    ];
  }, ROUNDED));

/** Asserts that the model that `fill` writes is closer to that of `exact` here than on onnxruntime-web, which rounds more. */
async function assertFiner(fill, exact) {
  const [want] = await outputsOf(modelOf(exact), {}, ort);
  const [[ours], [theirs]] = [await outputsOf(modelOf(fill)), await outputsOf(modelOf(fill), {}, ort)];
  const theirError = theirs.data.reduce((most, value, at) => Math.max(most, Math.abs(value - want.data[at])), 0);
  assertClose(theirs, want, {absolute: 0.2});
  assertClose(ours, want, {absolute: theirError / 10});
}

test('a dynamically quantised product or convolution rounds its input more finely than onnxruntime', async () => {
  const cases = [
    ['MatMul', floats([2, 3, 40]), [bytes([40, 6], 'int8'), scales([6]), wholes('int8', [6], 0, 0)]],
    ['MatMul', floats([40]), [bytes([40, 6]), ...grid(0.01, 115)]],
    ['Conv', floats([2, 8, 19]), [bytes([6, 8, 5]), ...grid(0.01, 90)], {pads: [4, 4], dilations: [2]}],
    ['Conv', floats([2, 40, 3000]), [bytes([33, 40, 5]), ...grid(0.002, 90)], {pads: [4, 1], dilations: [3]}],
    [
      'Conv',
      floats([2, 3, 9, 8]),
      [bytes([32, 3, 2, 4]), ...grid(0.01, 150)],
      {strides: [2, 3], auto_pad: 'SAME_LOWER'},
    ],
    ['Conv', floats([1, 20, 3, 3]), [bytes([32, 20, 1, 1]), ...grid(0.01, 150)]],
    ['Conv', floats([1, 4, 7, 7]), [bytes([6, 2, 3, 3]), ...grid(0.01, 150)], {group: 2, strides: [2, 2]}],
  ];
  for (const [op, x, [weights, scale, zeroPoint], attributes] of cases) {
    const hasBias = x.dims.length === 3 && op === 'Conv';
    const bias = floats([weights.dims[0]]);
    const spelledOut = (graph) => {
      const [integers, step, zero] = graph.node('DynamicQuantizeLinear', [graph.input(x)], {}, 3);
      const steps = graph.node('Mul', [step, scale]);
      let sums = graph.node(`${op}Integer`, [integers, weights, zero, zeroPoint], attributes);
      if (hasBias) {
        const whole = graph.node('Cast', [graph.node('Floor', [graph.node('Div', [bias, steps])])], {to: 6});
        sums = graph.node('Add', [sums, graph.node('Reshape', [whole, [1, -1, 1]])]);
      }
      return graph.node('Mul', [graph.node('Cast', [sums], {to: 1}), steps]);
    };
    const exact = (graph) => {
      const inputs = [
        graph.input(x),
        graph.node('DequantizeLinear', [weights, scale, zeroPoint]),
        ...(hasBias ? [bias] : []),
      ];
      return graph.node(op, inputs, attributes);
    };
    await assertFiner(spelledOut, exact);
    if (op === 'MatMul')
      await assertFiner(
        (graph) => graph.node('com.microsoft.DynamicQuantizeMatMul', [graph.input(x), weights, scale, zeroPoint]),
        exact,
      );
  }
});

test('DynamicQuantizeLSTM is the LSTM of its weights', async () => {
  const [x, bias, attributes] = [floats([7, 2, 12]), floats([2, 64]), {direction: 'bidirectional', hidden_size: 8}];
  for (const dims of [[2], [2, 32]]) {
    const weights = [12, 8].map((depth) => [bytes([2, depth, 32], 'int8'), scales(dims), wholes('int8', dims, 0, 0)]);
    const parameters = weights.flatMap((each) => each.slice(1));
    await assertFiner(
      (graph) =>
        graph.node(
          'com.microsoft.DynamicQuantizeLSTM',
          [graph.input(x), weights[0][0], weights[1][0], bias, ...Array(4).fill(), ...parameters],
          attributes,
        ),
      (graph) => {
        const floatsOf = ([integers, scale]) =>
          graph.node('Mul', [graph.node('Cast', [integers], {to: 1}), scale.reshape([2, 1, scale.size / 2])]);
        const [w, r] = weights.map((each) => graph.node('Transpose', [floatsOf(each)], {perm: [0, 2, 1]}));
        return graph.node('LSTM', [graph.input(x), w, r, bias], attributes);
      },
    );
  }
});

test('products and attention from bytes to floats', async () => {
  const [x, weights, bias] = [bytes([2, 3, 8]), bytes([8, 24], 'int8'), floats([24])];
  const [step, zero, columns] = [...grid(0.005, 128), scales([24])];
  await assertOp('MatMulIntegerToFloat', [x, weights, step, columns, zero, undefined, bias], {}, ROUNDED);
  await assertOp(
    'QAttention',
    [x, weights, bias, step, columns, new Tensor('int32', [2, 3]), zero],
    {num_heads: 2},
    ROUNDED,
  );
});

test('MatMulNBits, with every kind of zero point and a last block that is not full', async () => {
  for (const [K, N, block_size, bits] of [
    [64, 8, 32, 4],
    [80, 7, 32, 4],
    [48, 5, 16, 4],
    [256, 6, 128, 4],
    [64, 8, 32, 8],
    [64, 8, 32, 2],
  ]) {
    const blocks = Math.ceil(K / block_size);
    const weights = [bytes([N, blocks, (block_size * bits) / 8]), floats([N * blocks], -0.1, 0.1)];
    const zeroPoints = [
      undefined,
      bytes([N * Math.ceil((blocks * bits) / 8)]),
      ...(bits === 4 ? [floats([N * blocks], 6, 9)] : []),
    ];
    for (const zeroPoint of zeroPoints) {
      const inputs = [floats([2, 3, K]), ...weights, zeroPoint, undefined, floats([N])];
      await assertOp('MatMulNBits', inputs, {K, N, bits, block_size}, {absolute: bits === 8 ? 0.03 : 3e-3});
    }
  }
  const grouped = [floats([3, 64]), bytes([8, 2, 16]), scales([16]), undefined, wholes('int32', [64], 0, 1)];
  await assertOp('MatMulNBits', grouped, {K: 64, N: 8, bits: 4, block_size: 32});
});

test("bitsandbytes's four-bit floats, and rows gathered from blocks", async () => {
  for (const quant_type of [0, 1])
    await assertOp('MatMulBnb4', [floats([3, 24]), bytes([60]), floats([8])], {
      K: 24,
      N: 5,
      block_size: 16,
      quant_type,
    });
  const tables = [
    [nibbles('int4', [9, 64]), scales([9, 2])],
    [nibbles('uint4', [9, 64]), scales([9, 2]), nibbles('uint4', [9, 2])],
    [bytes([9, 32]), scales([9, 2])],
    [bytes([9, 48]), scales([9, 3]), bytes([9, 2])],
  ];
  for (const [table, ...rest] of tables) {
    const inputs = (graph) => [table, graph.input(wholes('int64', [2, 3], -9, 8)), ...rest];
    await assertAgrees((graph) => graph.node('com.microsoft.GatherBlockQuantized', inputs(graph), {block_size: 32}));
  }
});
