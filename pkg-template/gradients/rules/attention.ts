// The gradients of `attention`. They compute its weights again for a block of queries at a time, so memory stays linear.
import {sizeOf} from '../../core/shape.js';
import type {Tensor} from '../../core/tensor.js';
import {range, scalar} from '../../ops/create/values.js';
import {matMul} from '../../ops/dense/matmul.js';
import {add, mul, sub} from '../../ops/elementwise/arithmetic.js';
import {cast} from '../../ops/elementwise/cast.js';
import {less, logicalAnd, notEqual} from '../../ops/elementwise/comparison.js';
import {isFinite} from '../../ops/elementwise/math.js';
import {where} from '../../ops/elementwise/select.js';
import {concat} from '../../ops/layout/join.js';
import {expandDims, reshape} from '../../ops/layout/shape.js';
import {sum} from '../../ops/reduce/reductions.js';
import {softmax} from '../../ops/reduce/softmax.js';
import {tidy} from '../../utilities/lifetimes.js';
import type {Rule} from '../rule.js';
import {cut} from './layout.js';

/** A block has about this many scores, or else the fewest queries that keep its products fast. */
const BLOCK_SCORES = 1 << 20;
const FEWEST_QUERIES = 64;

type Saved = [y: Tensor, q: Tensor, k: Tensor, v: Tensor, mask: Tensor | undefined, length: Tensor | undefined];

interface Settings {
  scale: number;
  causal: boolean;
}

/** What `count` queries from `first` on give for the scores, for their rows of `q`, and for `k` and `v`. */
function blockGradients(
  {scale, causal}: Settings,
  first: number,
  count: number,
  dy: Tensor,
  ...saved: Saved
): Tensor[] {
  const [y, q, k, v, mask, length] = saved;
  const [queries, keys, keyHeads] = [q.shape.at(-2)!, k.shape.at(-2)!, k.shape.at(-3) ?? 1];
  const block = (x: Tensor) => ((x.shape.at(-2) ?? 1) === 1 ? x : cut(x, x.rank - 2, first, count));
  // The queries of all heads that share a head of keys are one matrix.
  const heads = y.shape.at(-3) ?? 1;
  const grouped = (x: Tensor) =>
    reshape(x, [...x.shape.slice(0, -3), keyHeads, keyHeads && (heads / keyHeads) * count, x.shape.at(-1)!]);
  const byHead = (x: Tensor) => reshape(x, [...x.shape.slice(0, -3), heads, count, x.shape.at(-1)!]);
  const [scaled, dyRows] = [grouped(mul(cast(block(q), y.dtype), scale)), grouped(block(dy))];

  let scores = byHead(matMul(scaled, k, false, true));
  const counted = length ?? scalar(keys, 'int32');
  const reach = causal
    ? add(counted, expandDims(range(first + 1 - queries, first + count + 1 - queries, 1, 'int32'), 1))
    : counted;
  let isSeen = less(range(0, keys, 1, 'int32'), reach);
  if (mask) {
    const isAdded = mask.dtype !== 'bool';
    if (isAdded) scores = add(scores, cast(block(mask), y.dtype));
    isSeen = logicalAnd(isSeen, isAdded ? notEqual(block(mask), -Infinity) : block(mask));
  }
  // A hidden key or value may hold anything, and a query that sees none has a softmax of NaN.
  const weights = where(isSeen, softmax(where(isSeen, scores, -Infinity)), 0);
  const gains = sub(byHead(matMul(dyRows, v, false, true)), sum(mul(block(dy), block(y)), -1, true));
  const dScores = where(isSeen, mul(weights, gains), 0);
  return [
    dScores,
    mul(byHead(matMul(grouped(dScores), where(isFinite(k), k, 0))), scale),
    matMul(grouped(dScores), scaled, true),
    matMul(grouped(weights), dyRows, true),
  ];
}

function operandGradients(settings: Settings, dy: Tensor, ...saved: Saved): Tensor[] {
  const [queries, keys] = [dy.shape.at(-2)!, saved[2].shape.at(-2)!];
  const step = Math.max(FEWEST_QUERIES, Math.floor(BLOCK_SCORES / (keys * sizeOf(dy.shape.slice(0, -2)) || 1)));
  const dqs: Tensor[] = [];
  let totals: Tensor[] = [];
  for (let first = 0; first < (queries || 1); first += step) {
    const before = totals;
    const [dq, ...sums] = tidy(() =>
      blockGradients(settings, first, Math.min(step, queries - first), dy, ...saved)
        .slice(1)
        .map((part, i) => (first && i ? add(before[i - 1], part) : part)),
    );
    before.forEach((total) => total.dispose());
    dqs.push(dq);
    totals = sums;
  }
  return [concat(dqs, -2), ...totals];
}

/** Only `compile`, which is below the tape, uses the export's later parameters. */
export const attentionRule: Rule<'attention'> = (call, q, k, v, mask, length, scale, causal) => {
  const [settings, uses] = [{scale, causal}, [call.result, q, k, v, mask, length] as Saved];
  const shared = call.first(uses, (dy, ...saved) => ({dy, gradients: operandGradients(settings, dy, ...saved)}));
  [q, k, v].forEach((x, i) => shared.pass(x, [], ({gradients}) => gradients[i]));
  shared.pass(mask, uses, ({dy}, ...saved) => blockGradients(settings, 0, q.shape.at(-2)!, dy, ...saved)[0]);
};
