// What ONNX's and onnxruntime's kinds of attention have in common. Here tensors have the axes [batch, heads, tokens, width].
import {refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import * as tf from '../tf.js';
import {plain, reshaped, transposed} from '../values/layout.js';
import {shapeOf, type Value} from '../values/value.js';
import {cut, diagonalOffsets, joined} from './slicing.js';

/** `x` of shape `[batch, tokens, heads * width]`, by head. One of rank 4 is that already. */
export function byHead(x: Value, heads: number | undefined): Value {
  const [batch, tokens, all] = shapeOf(x, 'each of the query, key and value', 3, 4);
  if (x.shape.length === 4) return x;
  if (!heads || all % heads !== 0) refuse(`shape [${x.shape}] does not divide into ${heads} heads`);
  return transposed(reshaped(x, [batch, tokens, heads, all / heads]), [0, 2, 1, 3]);
}

export function headsJoined(x: Value): Value {
  const [batch, heads, tokens, width] = x.shape;
  return reshaped(transposed(x, [0, 2, 1, 3]), [batch, tokens, heads * width]);
}

export const afterPast = (past: Value | undefined, x: Value): Tensor => plain(past ? joined([past, x], 2) : x);

export interface Rules {
  /** By default, or if it is 0, one over the root of the width. */
  scale?: number;
  /** Unless it is 0, the scores are squashed to within this. */
  softcap?: number;
  /** Each is a bool, which is true where a query attends, or a float that is added to the scores. */
  masks?: readonly (Tensor | undefined)[];
  /** A query sees the keys from `behind` before its own place to `ahead` after it. The first query's place is `first`. */
  band?: {first: number; behind: number; ahead: number};
  /** For each head, the score of one more key, whose value is zero. */
  sinks?: Tensor;
  /** Which scores to give as well. */
  stage?: Stage;
}

export type Stage = 'scaled' | 'capped' | 'masked' | 'weights';

const masked = (scores: Tensor, mask: Tensor): Tensor =>
  mask.dtype === 'bool' ? tf.where(mask, scores, -Infinity) : tf.add(scores, mask);

function bothMasks(a: Tensor, b: Tensor): Tensor {
  if (a.dtype !== 'bool') return masked(a, b);
  return b.dtype === 'bool' ? tf.logicalAnd(a, b) : masked(b, a);
}

function bandMask({first, behind, ahead}: NonNullable<Rules['band']>, queries: number, keys: number): Tensor {
  const offsets = diagonalOffsets(queries, keys);
  return tf.logicalAnd(tf.greaterEqual(offsets, first - behind), tf.lessEqual(offsets, first + ahead));
}

/** Each step on its own, for what `tf.attention` does not offer. */
function stepByStep(q: Tensor, k: Tensor, v: Tensor, scale: number, mask: Tensor | undefined, rules: Rules): Tensor[] {
  const [[batch, heads, queries, width], [, keyHeads, keys]] = [shapeOf(q, 'Q', 4), shapeOf(k, 'K', 4)];
  const {softcap, sinks, stage} = rules;
  // The queries of all heads that share a key head are one matrix.
  const grouped = (x: Tensor, columns: number) =>
    tf.reshape(x, [batch, keyHeads, (heads / keyHeads) * queries, columns]);
  const ungrouped = (x: Tensor) => tf.reshape(x, [batch, heads, queries, x.shape[3]!]);
  const scaled = tf.mul(ungrouped(tf.matMul(grouped(q, width), k, false, true)), scale);
  const capped = softcap ? tf.mul(tf.tanh(tf.div(scaled, softcap)), softcap) : scaled;
  const scores = mask ? masked(capped, mask) : capped;
  const sink = sinks && tf.broadcastTo(tf.reshape(sinks, [-1, 1, 1]), [batch, heads, queries, 1]);
  const all = sink ? tf.concat([scores, sink], 3) : scores;
  const seesNoKey = tf.equal(tf.max(all, 3, true), -Infinity);
  const weights = plain(cut(tf.where(seesNoKey, 0, tf.softmax(all)), 3, 0, keys));
  const result = ungrouped(tf.matMul(grouped(weights, keys), v));
  return stage ? [result, {scaled, capped, masked: scores, weights}[stage]] : [result];
}

/** The result, and the scores if `rules` asks for them. */
export function attend(query: Value, k: Tensor, v: Tensor, rules: Rules): Tensor[] {
  const q = plain(query);
  const [[, , queries, width], [, , keys]] = [shapeOf(q, 'Q', 4), shapeOf(k, 'K', 4)];
  const scale = rules.scale || 1 / Math.sqrt(width);
  const {band} = rules;
  const isSpelledOut = !!(rules.softcap || rules.sinks || rules.stage);
  const causal = !isSpelledOut && !!band && band.first + band.ahead === keys - queries && band.behind >= keys - 1;
  const masks = [...(rules.masks ?? []), band && !causal ? bandMask(band, queries, keys) : undefined].flatMap(
    (each) => each ?? [],
  );
  const mask = masks.length ? masks.reduce(bothMasks) : undefined;
  return isSpelledOut ? stepByStep(q, k, v, scale, mask, rules) : [tf.attention(q, k, v, {scale, causal, mask})];
}

/** Turns pairs of the first elements of each head by the angles whose `cos` and `sin`, of shape `[batch, tokens, pairs]`, are given. */
export function rotated(x: Value, cos: Value, sin: Value, isInterleaved: boolean): Value {
  const [batch, heads, tokens, width] = x.shape;
  const pairs = shapeOf(cos, 'the cosines', 3)[2];
  if (2 * pairs > width) refuse(`${pairs} angles do not fit a head of width ${width}`);
  // As the tokens come before the heads in memory, nothing is transposed.
  const byToken = transposed(x, [0, 2, 1, 3]);
  const [c, s] = [cos, sin].map((each) => tf.expandDims(plain(each), 2));
  const pairAxis = isInterleaved ? 4 : 3;
  const shape = [batch, tokens, heads, ...(isInterleaved ? [pairs, 2] : [2, pairs])];
  const [a, b] = tf.unstack(plain(reshaped(cut(byToken, 3, 0, 2 * pairs), shape)), pairAxis);
  const turned = tf.stack([tf.sub(tf.mul(a, c), tf.mul(b, s)), tf.add(tf.mul(a, s), tf.mul(b, c))], pairAxis);
  const head = reshaped(turned, [batch, tokens, heads, 2 * pairs]);
  return transposed(2 * pairs === width ? head : joined([head, cut(byToken, 3, 2 * pairs, width)], 3), [0, 2, 1, 3]);
}
