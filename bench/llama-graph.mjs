// Writes a Llama as ONNX for onnxruntime-web, with the fused operators that onnxruntime's own model builder uses. Like our example,
// it gives the logits of the last token alone.
import * as tf from '../pkg/node/index.js';
import {openSafetensors} from '../pkg/node/safetensors.js';
import {Float, modelOf} from '../tests/onnx/files.mjs';

const stored = (x) => ({type: x.dtype, dims: x.shape, data: x.dataSync()});

/** The bytes of a float32 model for prompts of up to `context` tokens. Its inputs are `ids`, `length` and `last`, which is one less. */
export async function llamaGraph({config, shards}, context) {
  const file = await openSafetensors(shards);
  const weights = {};
  for (const name of Object.keys(file.entries)) weights[name] = await file.load(name);
  const {num_attention_heads: heads, num_key_value_heads: keyHeads, rope_theta: base} = config;
  const epsilon = new Float(config.rms_norm_eps);

  function fill(graph) {
    const weight = (name) => weights[`model.${name}.weight`];
    const linear = (x, name) => graph.node('MatMul', [x, tf.tidy(() => stored(weight(name).transpose()))]);
    const norm = (x, name) => graph.node('SimplifiedLayerNormalization', [x, stored(weight(name))], {epsilon});
    const ids = graph.input({type: 'int32'}, [1, 'tokens'], 'ids');
    const counts = [graph.input({type: 'int32'}, [1], 'last'), graph.input({type: 'int32'}, [], 'length')];
    const pairs = config.hidden_size / heads / 2;
    const angles = tf.outerProduct(tf.range(0, context), tf.pow(base, tf.range(0, pairs).div(-pairs)));
    const tables = [angles.cos(), angles.sin()].map((table) => graph.constant(stored(table)));

    let x = graph.node('Gather', [stored(weight('embed_tokens')), ids]);
    for (let i = 0; i < config.num_hidden_layers; i++) {
      const dense = (x, name) => linear(x, `layers.${i}.${name}_proj`);
      const input = norm(x, `layers.${i}.input_layernorm`);
      const operands = [
        ...Array.from('qkv', (name) => dense(input, `self_attn.${name}`)),
        '',
        '',
        ...counts,
        ...tables,
      ];
      const settings = {num_heads: heads, kv_num_heads: keyHeads, do_rotary: 1};
      const [mixed] = graph.node('com.microsoft.GroupQueryAttention', operands, settings, 3);
      x = graph.node('Add', [x, dense(mixed, 'self_attn.o')]);
      const y = norm(x, `layers.${i}.post_attention_layernorm`);
      const gate = graph.node('com.microsoft.QuickGelu', [dense(y, 'mlp.gate')], {alpha: new Float(1)});
      x = graph.node('Add', [x, dense(graph.node('Mul', [gate, dense(y, 'mlp.up')]), 'mlp.down')]);
    }
    return linear(norm(graph.node('Gather', [x, counts[0]], {axis: 1}), 'norm'), 'embed_tokens');
  }

  const {bytes} = tf.tidy(() => modelOf(fill));
  tf.dispose(weights);
  return bytes;
}
