import {sizeOf} from '../../core/shape.js';
import type {Tensor} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {zeros} from '../../ops/create/values.js';
import {add, div, maximum, mul, sub} from '../../ops/elementwise/arithmetic.js';
import {cast} from '../../ops/elementwise/cast.js';
import {equal} from '../../ops/elementwise/comparison.js';
import {ceil, exp, floor, isNaN, rsqrt, square} from '../../ops/elementwise/math.js';
import {gather} from '../../ops/indexing/gather.js';
import {broadcastTo, reshape, transpose} from '../../ops/layout/shape.js';
import {cumprod, cumsum, mean, sum} from '../../ops/reduce/reductions.js';
import {dispose, tidy} from '../../utilities/lifetimes.js';
import {stepwise, type Call, type Rule, type Rules} from '../rule.js';
import {scaled} from './elementwise.js';
import {cut, embedded, fromStart, inverseOrder} from './layout.js';
import {ofResult, passMoved} from './moves.js';
import {masked} from './rows.js';

type Ints = readonly number[];

const isAmong = (axes: Ints, axis: number, rank: number): boolean => axes.includes(axis) || axes.includes(axis - rank);

/** The result of a reduction of `x`, or its gradient, in a shape that broadcasts to that of `x`. */
function aligned(reduced: Tensor, {shape, rank}: Tensor, axes: Ints): Tensor {
  if (reduced.rank === 0 || reduced.rank === rank) return reduced;
  return reshape(
    reduced,
    shape.map((length, axis) => (isAmong(axes, axis, rank) ? 1 : length)),
  );
}

/** As in tfjs, each of several equal extremes gets the whole gradient. */
const extreme: Rule<'max'> = (call, x, axes) =>
  call.pass(x, [x, call.result], (dy, x, y) => masked(aligned(dy, x, axes), equal(x, aligned(y, x, axes))));

/** A row for each result of a reduction of `x`, and how its axes were moved for that. */
function asRows(x: Tensor, axes: Ints): {rows: Tensor; order: Ints; movedShape: Ints} {
  const kept = [...x.shape.keys()].filter((axis) => !isAmong(axes, axis, x.rank));
  const order = [...kept, ...axes];
  const moved = transpose(x, order);
  const rows = reshape(moved, [sizeOf(moved.shape.slice(0, kept.length)), sizeOf(moved.shape.slice(kept.length))]);
  return {rows, order, movedShape: moved.shape};
}

/** For each element, the product of the others that it is reduced with. Nothing is divided, as some may be 0. */
function productOfOthers(x: Tensor, axes: Ints): Tensor {
  const {rows, order, movedShape} = asRows(x, axes);
  const products = mul(cumprod(rows, 1, true), cumprod(rows, 1, true, true));
  return transpose(reshape(products, movedShape), inverseOrder(order));
}

/** The quantiles by way of a sort, which unlike a selection tells where its elements came from. */
function sortedQuantiles(x: Tensor, q: Tensor, axes: Ints, skipsNaN: boolean): Tensor {
  const [sorted] = rust.sort_rows(asRows(x, axes).rows, true);
  const skipped = skipsNaN ? sum(isNaN(sorted), 1, true) : zeros([sorted.shape[0], 1]);
  const ranks = mul(reshape(q, [-1]), maximum(sub(sorted.shape[1]! - 1, cast(skipped, 'float64')), 0));
  const [low, high] = [floor, ceil].map((round) => gather(sorted, cast(round(ranks), 'int32'), 1, 1));
  return transpose(add(low, mul(sub(ranks, floor(ranks)), sub(high, low))));
}

/**
 * The gradient for `x[i]` is the product before it times `s[i] = dy[i] + x[i + 1] * s[i + 1]`. That recurrence is solved by
 * doubling its reach in each round, with no division, as some of `x` may be 0.
 */
function cumprodGradient(dy: Tensor, x: Tensor, axis: number, exclusive: boolean, reverse: boolean): Tensor {
  const length = x.shape[axis];
  if (x.size === 0) return dy;
  const ahead = (values: Tensor, by: number) => {
    const corner = x.shape.map((_, at) => (at === axis && reverse ? by : 0));
    return embedded(cut(values, axis, reverse ? 0 : by, length - by), x.shape, corner);
  };
  let state = [exclusive ? ahead(dy, 1) : rust.share(dy), ahead(x, 1)];
  for (let reach = 1; reach < length; reach *= 2) {
    const [sums, factors] = state;
    state = tidy(() => [add(sums, mul(factors, ahead(sums, reach))), mul(factors, ahead(factors, reach))]);
    dispose([sums, factors]);
  }
  return mul(state[0], cumprod(x, axis, true, reverse));
}

const sorting = (call: Call<Tensor[]>, x: Tensor): void =>
  passMoved(ofResult(call, 0), x, [call.result[1]], (positions, indices) => gather(positions, indices, -1, x.rank - 1));

const rowMean = (x: Tensor): Tensor => mean(x, -1, true);

export const REDUCE: Rules = {
  sum: (call, x, axes) => call.pass(x, [], (dy) => broadcastTo(aligned(dy, x, axes), x.shape)),
  mean: (call, x, axes) => call.pass(x, [], (dy) => broadcastTo(div(aligned(dy, x, axes), x.size / dy.size), x.shape)),
  prod: (call, x, axes) =>
    call.pass(x, [x], (dy, x) => mul(aligned(dy, x, axes), productOfOthers(cast(x, dy.dtype), axes))),
  min: extreme,
  max: extreme,
  quantile(call, x, q, axes, _keepDims, skipsNaN) {
    const {shape, dtype} = call.result;
    if (x.size) call.sameAs([x, q], (x, q) => reshape(cast(sortedQuantiles(x, q, axes, skipsNaN), dtype), shape));
    else [x, q].forEach((input) => call.ignore(input));
  },
  arg_max: stepwise,
  arg_min: stepwise,
  top_k: sorting,
  sort_rows: sorting,
  cumsum: (call, x, axis, exclusive, reverse) => call.pass(x, [], (dy) => cumsum(dy, axis, exclusive, !reverse)),
  cumprod: (call, x, axis, ...order) =>
    call.pass(x, [x], (dy, x) => cumprodGradient(dy, cast(x, dy.dtype), fromStart(axis, x.rank), ...order)),

  normalise_rows(call, x, gain, bias, epsilon, centred) {
    const standardised = (x: Tensor) => {
      const values = cast(x, call.result.dtype);
      const offsets = centred ? sub(values, rowMean(values)) : values;
      const inverse = rsqrt(add(rowMean(square(offsets)), epsilon));
      return {normal: mul(offsets, inverse), inverse};
    };
    const shared = call.first([x], (dy, x) => ({dy, ...standardised(x)}));
    shared.pass(x, [gain], ({dy, normal, inverse}, gain) => {
      const forNormal = scaled(dy, gain);
      const across = sub(forNormal, mul(normal, rowMean(mul(forNormal, normal))));
      return mul(centred ? sub(across, rowMean(forNormal)) : across, inverse);
    });
    shared.pass(gain, [], ({dy, normal}) => mul(dy, normal));
    shared.pass(bias, [], ({dy}) => dy);
  },
  softmax: (call, logits, axis, logarithm) =>
    call.pass(logits, [call.result], (dy, y) =>
      logarithm ? sub(dy, mul(exp(y), sum(dy, axis, true))) : mul(y, sub(dy, sum(mul(dy, y), axis, true))),
    ),
};
