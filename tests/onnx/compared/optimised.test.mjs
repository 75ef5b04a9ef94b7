// Holds the ops that onnxruntime's optimiser and model builder write to onnxruntime-web.
import {Tensor} from 'tilewise/onnx';
import {Float, randomTensors, scalar} from '../files.mjs';
import {test} from '../support.mjs';
import {assertAgrees, assertNode} from './compare.mjs';

const {floats, wholes} = randomTensors(2);
const assertOp = (op, ...rest) => assertNode(`com.microsoft.${op}`, ...rest);
const fed = (tensor) => ({fed: tensor});
const int32s = (values, dims) => new Tensor('int32', values, dims);

test('activations', async () => {
  const [x, bias] = [floats([2, 3, 8], -4, 4), floats([8])];
  for (const op of ['Gelu', 'FastGelu', 'QuickGelu']) await assertOp(op, [x]);
  for (const op of ['BiasGelu', 'FastGelu']) await assertOp(op, [x, bias]);
});

test('norms', async () => {
  const [x, skip, gain, beta, bias] = [floats([2, 3, 8]), floats([2, 3, 8]), floats([8]), floats([8]), floats([8])];
  await assertNode('SimplifiedLayerNormalization', [x, gain], {epsilon: 0.1}, {outputs: 2});
  for (const [op, rest] of [
    ['SkipLayerNormalization', [beta, bias]],
    ['SkipSimplifiedLayerNormalization', [bias]],
  ]) {
    await assertOp(op, [x, floats([1, 3, 8]), gain]);
    await assertAgrees((graph) => {
      const outputs = graph.node(`com.microsoft.${op}`, [graph.input(x), skip, gain, ...rest], {epsilon: 0.01}, 4);
      return [outputs[0], outputs[3]];
    });
  }
  const [ids, segments] = [wholes('int32', [2, 3], 0, 9), wholes('int32', [2, 3], 0, 1)];
  const tables = [floats([10, 8]), floats([5, 8]), floats([2, 8])];
  const mask = int32s([1, 1, 0, 1, 1, 1], [2, 3]);
  await assertOp('EmbedLayerNormalization', [ids, fed(segments), ...tables, gain, beta, fed(mask)], {}, {outputs: 2});
});

test('products and convolutions with their neighbours', async () => {
  await assertOp('FusedMatMul', [floats([2, 4, 3]), floats([2, 5, 4])], {transA: 1, transB: 1, alpha: 0.5});
  await assertOp('FusedMatMul', [floats([3, 2, 6, 4]), floats([5, 2, 6, 4])], {
    transBatchA: 1,
    transBatchB: 1,
    transB: 1,
  });
  const leaky = {activation: 'LeakyRelu', activation_alpha: 0.2, transB: 1};
  await assertOp('FusedGemm', [floats([3, 4]), floats([5, 4]), floats([5])], leaky);
  const clip = {activation: 'Clip', activation_params: [new Float(0), 0.5]};
  await assertOp('FusedConv', [floats([1, 3, 5, 5]), floats([4, 3, 3, 3]), floats([4]), floats([1, 4, 3, 3])], clip);
});

test('Attention, with each kind of mask and with a past', async () => {
  const projection = [floats([2, 3, 8]), floats([8, 24]), floats([24])];
  const masks = [
    int32s([2, 3]),
    int32s([3, 2, 1, 0]),
    int32s([1, 1, 0, 0, 1, 1], [2, 3]),
    wholes('int32', [2, 3, 3], 0, 1),
  ];
  for (const mask of masks) await assertOp('Attention', [...projection, fed(mask)], {num_heads: 2}, {absolute: 2e-3});
  await assertOp('Attention', [...projection, undefined, undefined, floats([1, 2, 3, 3])], {num_heads: 2, scale: 0.3});
  await assertOp('Attention', projection, {num_heads: 2, qkv_hidden_sizes: [6, 6, 12]});
  const past = fed(floats([2, 2, 2, 5, 4]));
  await assertOp('Attention', [...projection, undefined, past], {num_heads: 2, unidirectional: 1}, {outputs: 2});
});

test('MultiHeadAttention, on itself with a past and across to ready keys', async () => {
  const [q, k, v, bias] = [floats([2, 3, 8]), fed(floats([2, 3, 8])), fed(floats([2, 3, 8])), floats([24])];
  const past = [fed(floats([2, 2, 4, 4])), fed(floats([2, 2, 4, 4]))];
  const mask = fed(int32s([1, 1, 0, 1, 1, 1, 1, 0, 1, 1, 1, 1, 1, 0], [2, 7]));
  const inputs = [q, k, v, bias, mask, floats([2, 1, 3, 7]), ...past];
  await assertOp('MultiHeadAttention', inputs, {num_heads: 2, unidirectional: 1}, {outputs: 3});
  await assertOp('MultiHeadAttention', [q, ...past, bias], {num_heads: 2});
});

test('RotaryEmbedding, of whole heads and of their first part', async () => {
  const tables = (pairs) => [floats([9, pairs]), floats([9, pairs])];
  for (const interleaved of [0, 1]) {
    await assertOp('RotaryEmbedding', [floats([2, 3, 16]), fed(wholes('int64', [2, 3], 0, 8)), ...tables(4)], {
      interleaved,
    });
    const part = {interleaved, num_heads: 2, rotary_embedding_dim: 4};
    await assertOp('RotaryEmbedding', [floats([2, 2, 3, 8]), [5], ...tables(2)], part);
  }
});

test('GroupQueryAttention on a prompt and on a step, with a growing or a fixed cache', async () => {
  const cases = [
    {tokens: 5, slots: 0, lengths: [5, 5]},
    {tokens: 1, slots: 6, lengths: [7, 7]},
    {tokens: 1, slots: 6, lengths: [4, 7]},
    {tokens: 1, slots: 9, lengths: [5, 5]},
    {tokens: 3, slots: 4, lengths: [7]},
  ];
  const variants = [
    {},
    {do_rotary: 1},
    {do_rotary: 1, rotary_interleaved: 1, scale: 0.5},
    {local_window_size: 3},
    {softcap: 1.5},
    {smooth_softmax: 1},
  ];
  for (const {tokens, slots, lengths} of cases) {
    const batch = lengths.length;
    const past = [0, 1].map(() => fed(floats([batch, 2, slots, 16])));
    const counts = [fed(int32s(lengths.map((length) => length - 1))), fed(scalar(Math.max(...lengths), 'int32'))];
    const apart = [floats([batch, tokens, 64]), fed(floats([batch, tokens, 32])), fed(floats([batch, tokens, 32]))];
    const run = (inputs, variant, more = []) => {
      const tables = variant.do_rotary ? [floats([12, 8]), floats([12, 8])] : [];
      const all = [...inputs, ...past, ...counts, ...tables, ...more];
      return assertOp('GroupQueryAttention', all, {num_heads: 4, kv_num_heads: 2, ...variant}, {outputs: 3});
    };
    for (const variant of variants) await run(apart, variant);
    await run([floats([batch, tokens, 128]), undefined, undefined], {do_rotary: 1});
    await run(apart, {do_rotary: 1}, [
      fed(wholes('int64', [batch, tokens], 0, 11)),
      floats([1, 4, tokens, Math.max(...lengths)]),
      floats([4]),
    ]);
  }
});
