// ONNX's attention and rotary embedding, and the kinds that onnxruntime's optimiser and model builder write.
import {refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import * as tf from '../tf.js';
import {plain, plainIfAny, reshaped, withRank} from '../values/layout.js';
import {numberIn, wholesIn} from '../values/reading.js';
import {shapeOf, upTo, type Value} from '../values/value.js';
import {afterPast, attend, byHead, headsJoined, rotated, type Rules} from './attending.js';
import {gathered} from './indexing.js';
import {COUNT, IGNORED, INTS, oneOf, operator, optional, type Settings} from './operator.js';
import {plusAny, product, type Factor} from './products.js';
import {dequantized, prepareFactor} from './quantized-weights.js';
import {cut, joined, padded, split} from './slicing.js';

const causalFrom = (first: number): Rules['band'] => ({first, behind: Infinity, ahead: 0});
const pastLength = (past: Value | undefined): number => past?.shape[2] ?? 0;

/** For each of the batch, whether each key lies before its end in `ends`. */
const keysBefore = (ends: Value, keys: number): Tensor =>
  tf.less(tf.range(0, keys, 1, ends.dtype), plain(reshaped(ends, [ends.size, 1, 1, 1])));

const STAGES = ['scaled', 'capped', 'masked', 'weights'] as const;

const Attention = operator(
  'Q K V attn_mask? past_key? past_value? nonpad_kv_seqlen?',
  {
    is_causal: 0,
    kv_num_heads: optional(COUNT),
    left_window_size: oneOf(-1),
    q_num_heads: optional(COUNT),
    right_window_size: oneOf(-1),
    qk_matmul_output_mode: oneOf(0, 1, 2, 3),
    scale: 0,
    softcap: 0,
    softmax_precision: IGNORED,
  },
  (p, node) => {
    const stage = node.wants(3) ? STAGES[p.qk_matmul_output_mode] : undefined;
    return (q, k, v, given, pastKeys, pastValues, lengths) => {
      const keys = afterPast(pastKeys, byHead(k, p.kv_num_heads));
      const values = afterPast(pastValues, byHead(v, p.kv_num_heads));
      // A mask may leave out the last keys, which are then hidden.
      const missing = given && given.shape.at(-1) !== 1 ? keys.shape[2]! - given.shape.at(-1)! : 0;
      const hidden = given?.dtype === 'bool' ? 0 : -Infinity;
      const mask = missing > 0 ? padded(given, [0, missing], [given.shape.length - 1], 'constant', hidden) : given;
      const [result, scores] = attend(byHead(q, p.q_num_heads), keys, values, {
        scale: p.scale,
        softcap: p.softcap,
        masks: [plainIfAny(mask), lengths && keysBefore(lengths, keys.shape[2]!)],
        band: p.is_causal ? causalFrom(pastLength(pastKeys)) : undefined,
        stage,
      });
      return [q.shape.length === 3 ? headsJoined(result) : result, keys, values, scores];
    };
  },
);

const MULTI_HEAD = {mask_filter_value: -10000, num_heads: COUNT, scale: 0, unidirectional: 0};

/** What to add to the scores for onnxruntime's `mask`: the end of each sequence, those and then their starts, or 0 for each hidden key. */
function paddingBias(mask: Value, batch: number, keys: number, filler: number): Tensor {
  const rank = shapeOf(mask, 'the mask', 1, 3).length;
  if (rank > 1)
    return tf.where(tf.greater(plain(reshaped(mask, [batch, 1, mask.size / batch / keys, keys])), 0), 0, filler);
  const bias = tf.where(keysBefore(cut(mask, 0, 0, batch), keys), 0, filler);
  return mask.size === 2 * batch ? tf.where(keysBefore(cut(mask, 0, batch, 2 * batch), keys), filler, bias) : bias;
}

/** Gives the result, all keys and values, and the scores if `stage` asks for them. */
function multiHead(
  p: Settings<typeof MULTI_HEAD>,
  inputs: Value[],
  past: Value[],
  mask?: Value,
  bias?: Value,
  stage?: 'masked',
) {
  const [q, k, v] = inputs.map((x) => byHead(x, p.num_heads));
  const [keys, values] = [afterPast(past[0], k), afterPast(past[1], v)];
  const [result, scores] = attend(q, keys, values, {
    scale: p.scale,
    masks: [plainIfAny(bias), mask && paddingBias(mask, q.shape[0], keys.shape[2]!, p.mask_filter_value)],
    band: p.unidirectional && q.shape[2]! > 1 ? causalFrom(pastLength(past[0])) : undefined,
    stage,
  });
  return [headsJoined(result), keys, values, scores];
}

const MultiHeadAttention = operator(
  'query key value bias? key_padding_mask? attention_bias? past_key? past_value?',
  MULTI_HEAD,
  (p, node) => {
    const stage = node.wants(3) ? 'masked' : undefined;
    return (q, k, v, bias, mask, scoreBias, ...past) => {
      const width = shapeOf(q, 'query', 3)[2];
      const biases = bias ? split(bias, 0, [width, width, bias.size - 2 * width]) : [];
      // Keys and values that come by head have their bias already.
      const inputs = [q, k, v].map((x, at) => (x.shape.length === 3 ? plusAny(x, biases[at]) : x));
      return multiHead(p, inputs, past, mask, scoreBias, stage);
    };
  },
);

const PROJECTING = {
  ...MULTI_HEAD,
  do_rotary: oneOf(0),
  past_present_share_buffer: oneOf(0),
  qkv_hidden_sizes: optional(INTS),
  rotary_embedding_dim: IGNORED,
};

/** Attention with its first product, and with keys and values stacked in one tensor. */
function projecting(p: Settings<typeof PROJECTING>, wantsPresent: boolean) {
  return (x: Value, weights: Factor, bias?: Value, mask?: Value, past?: Value, scoreBias?: Value) => {
    const all = plusAny(product(x, weights), bias);
    const inputs = split(all, 2, p.qkv_hidden_sizes ?? Array(3).fill(shapeOf(all, 'input', 3)[2] / 3));
    const [result, ...present] = multiHead(p, inputs, past ? tf.unstack(plain(past)) : [], mask, scoreBias);
    return wantsPresent ? [result, tf.stack(present.slice(0, 2).map(plain))] : result;
  };
}

/** The rows of the `tables` of cosines and sines for `positions`, or for `tokens` in a row from one position on. */
function anglesAt(tables: Value[], positions: Value | number, tokens: number): Value[] {
  if (typeof positions !== 'number' && positions.size > 1)
    return tables.map((table) => withRank(gathered(table, positions, 0), 3));
  const first = typeof positions === 'number' ? positions : numberIn(positions, 'position_ids');
  if (first < 0 || first + tokens > tables[0].shape[0])
    refuse(`positions ${first} to ${first + tokens - 1} are outside a cos_cache of shape [${tables[0].shape}]`);
  // Unlike a slice's start, the indices are no part of a compiled plan.
  const places = tf.tensor(upTo(first + tokens, first), [1, tokens], 'int32');
  return tables.map((table) => tf.gather(plain(table), places));
}

const ROTARY = {interleaved: 0, num_heads: 0, rotary_embedding_dim: 0};

function rotaryEmbedding(p: Settings<typeof ROTARY>, x: Value, tables: Value[], positions?: Value): Value {
  const input = byHead(x, p.num_heads || x.shape[2]! / (2 * tables[0].shape.at(-1)!));
  const angles = positions ? anglesAt(tables, positions, input.shape[2]!) : tables;
  const [cos, sin] = angles.map((each) => cut(each, -1, 0, (p.rotary_embedding_dim || input.shape[3]!) / 2));
  const result = rotated(input, cos, sin, !!p.interleaved);
  return x.shape.length === 3 ? headsJoined(result) : result;
}

const GROUP_QUERY = {
  causal: oneOf(1),
  k_quant_type: oneOf('NONE'),
  qk_norm_epsilon: IGNORED,
  sliding_window_cache: oneOf(0),
  v_quant_type: oneOf('NONE'),
  do_rotary: 0,
  kv_num_heads: COUNT,
  local_window_size: -1,
  num_heads: COUNT,
  qk_output: oneOf(0),
  rotary_interleaved: 0,
  scale: 0,
  smooth_softmax: -1,
  softcap: 0,
};

const GroupQueryAttention = operator(
  'query key? value? past_key? past_value? seqlens_k total_sequence_length cos_cache? sin_cache? position_ids? attention_bias? head_sink?',
  GROUP_QUERY,
  (p) => (query, key, value, pastKeys, pastValues, lastPlaces, total, cos, sin, positions, bias, sinks) => {
    const counts = [p.num_heads, p.kv_num_heads, p.kv_num_heads];
    const inputs = key?.size
      ? [query, key, value ?? refuse('value is missing')].map((x, at) => byHead(x, counts[at]))
      : split(byHead(query, p.num_heads + 2 * p.kv_num_heads), 1, counts);
    const [batch, , tokens] = inputs[0].shape;
    const longest = numberIn(total, 'total_sequence_length');
    const slots = Math.max(longest, pastLength(pastKeys));
    const lengths = wholesIn(lastPlaces, 'seqlens_k').map((last) => last + 1);
    if (lengths.length !== batch) refuse(`seqlens_k must have a length for each of ${batch} sequences`);
    if (p.do_rotary && !(cos && sin)) refuse('do_rotary needs cos_cache and sin_cache');

    /** The result and the caches for the sequences from `start` up to `end`, which are equally long. */
    const run = (start: number, end: number): Value[] => {
      const own = (x: Value) => (x.shape[0] === batch ? cut(x, 0, start, end) : x);
      const before = longest === tokens ? 0 : lengths[start] - tokens;
      if (before < 0 || before > pastLength(pastKeys) || before + tokens > slots)
        refuse(
          `seqlens_k holds ${lengths[start] - 1}, which does not fit ${pastLength(pastKeys)} past and ${tokens} new tokens`,
        );
      const [q, k, v] = inputs.map(own);
      // A prompt's positions run on from the first that is given.
      const places = !positions
        ? before
        : longest === tokens
          ? cut(reshaped(positions, [positions.size]), 0, 0, 1)
          : own(positions);
      const angles = p.do_rotary ? anglesAt([cos, sin], places, tokens) : undefined;
      const turned = (x: Value) => (angles ? rotated(x, angles[0], angles[1], !!p.rotary_interleaved) : x);
      const used = (past?: Value) => past && cut(own(past), 2, 0, before);
      const caches = [afterPast(used(pastKeys), turned(k)), afterPast(used(pastValues), v)];
      const [keys, values] = caches.map((cache) => plain(cut(cache, 2, 0, lengths[start])));
      const [result] = attend(turned(q), keys, values, {
        scale: p.scale,
        softcap: p.softcap,
        masks: [bias && plain(cut(own(bias), 3, 0, keys.shape[2]!))],
        band: {first: before, behind: p.local_window_size > 0 ? p.local_window_size - 1 : Infinity, ahead: 0},
        sinks: sinks ? plain(sinks) : p.smooth_softmax === 1 ? tf.zeros([1], query.dtype) : undefined,
      });
      return [headsJoined(result), ...caches.map((cache) => padded(cache, [0, slots - before - tokens], [2]))];
    };

    if (lengths.every((length) => length === lengths[0])) return run(0, batch);
    const results = upTo(batch).map((sequence) => run(sequence, sequence + 1));
    return upTo(3).map((output) =>
      joined(
        results.map((each) => each[output]),
        0,
      ),
    );
  },
);

export const ATTENTION = {
  Attention,
  RotaryEmbedding: operator(
    'X cos_cache sin_cache position_ids?',
    ROTARY,
    (p) => (x, cos, sin, positions) => rotaryEmbedding(p, x, [cos, sin], positions),
  ),
  'com.microsoft.Attention': operator('input weights bias? mask_index? past? attention_bias?', PROJECTING, (p, node) =>
    projecting(p, node.wants(1)),
  ),
  'com.microsoft.QAttention': operator(
    'input weight bias input_scale weight_scale mask_index? input_zero_point? weight_zero_point? past?',
    PROJECTING,
    (p, node) => {
      prepareFactor(node, [1, 4, 7]);
      const run = projecting(p, node.wants(1));
      return (x: Value, weights: Factor, ...[bias, scale, , mask, zeroPoint, , past]: Value[]) =>
        run(dequantized(x, scale, zeroPoint), weights, bias, mask, past);
    },
  ),
  'com.microsoft.MultiHeadAttention': MultiHeadAttention,
  'com.microsoft.GroupQueryAttention': GroupQueryAttention,
  'com.microsoft.RotaryEmbedding': operator(
    'input position_ids cos_cache sin_cache',
    {...ROTARY, is_packed_batching: oneOf(0), scale: oneOf(1)},
    (p) => (x, positions, cos, sin) => rotaryEmbedding(p, x, [cos, sin], positions),
  ),
};
