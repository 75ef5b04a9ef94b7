import {sizeOf} from '../../core/shape.js';
import type {Tensor} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {diagonal} from '../../ops/dense/diagonal.js';
import {zeros} from '../../ops/create/values.js';
import {concat, stack} from '../../ops/layout/join.js';
import {pad} from '../../ops/layout/pad.js';
import {expandDims, reshape, slice, transpose} from '../../ops/layout/shape.js';
import {sum} from '../../ops/reduce/reductions.js';
import {unchanged, type Call, type Rules} from '../rule.js';
import {passMoved} from './moves.js';

type Ints = readonly number[];

export const fromStart = (axis: number, rank: number): number => (axis < 0 ? axis + rank : axis);

export function inverseOrder(order: Ints): number[] {
  const axes = order.map((axis) => fromStart(axis, order.length));
  return axes.map((_, axis) => axes.indexOf(axis));
}

/** `length` indices of one axis, from `start` on. */
export function cut(x: Tensor, axis: number, start: number, length: number): Tensor {
  const only = (value: number, otherwise: number) => x.shape.map((_, at) => (at === axis ? value : otherwise));
  return slice(x, only(start, 0), only(length, -1));
}

/** `block` at `corner`, among zeros that fill `shape`. */
export function embedded(block: Tensor, shape: Ints, corner: Ints): Tensor {
  const margins = shape.map((length, axis): [number, number] => {
    const before = corner[axis] ?? 0;
    return [before, length - before - block.shape[axis]];
  });
  return margins.length ? pad(block, margins) : block;
}

/** The corner of slice `index` of a batch that `element` was copied into. */
const inSlice = (dy: Tensor, index: number, element: Tensor): Tensor =>
  reshape(slice(dy, [index], [1, ...element.shape]), element.shape);

const reshaping = (call: Call, x: Tensor): void => call.pass(x, [], (dy) => reshape(dy, x.shape));

const splitting = (call: Call<Tensor[]>, x: Tensor, _parts: unknown, axis: number): void =>
  call.pass(x, [], (dys) => concat(dys, axis));

function sumOfTiles(dy: Tensor, shape: Ints, reps: Ints): Tensor {
  let total = dy;
  reps.forEach((count, axis) => {
    if (count === 1) return;
    const [before, after] = [shape.slice(0, axis), dy.shape.slice(axis + 1)];
    total = sum(reshape(total, [sizeOf(before), count, shape[axis] * sizeOf(after)]), 1);
  });
  return reshape(total, shape);
}

export const LAYOUT: Rules = {
  share: (call, x) => call.pass(x, [], unchanged),
  broadcast_to: (call, x) => call.pass(x, [], unchanged),
  tile: (call, x, reps) => call.pass(x, [], (dy) => sumOfTiles(dy, x.shape, reps)),
  diag: (call, x) => call.pass(x, [], (dy) => reshape(diagonal(reshape(dy, [x.size, x.size])), x.shape)),

  reshape: reshaping,
  expand_dims: reshaping,
  squeeze: reshaping,
  transpose: (call, x, order) => call.pass(x, [], (dy) => transpose(dy, inverseOrder(order))),
  reverse: (call, x, axes) => call.pass(x, [], (dy) => rust.reverse(dy, axes)),
  slice: (call, x, begin) => call.pass(x, [], (dy) => embedded(dy, x.shape, begin)),
  slice_at: (call, x, begin) =>
    call.pass(x, [begin], (dy, begin) => rust.slice_update(zeros(x.shape, dy.dtype), dy, begin)),
  slice_update(call, x, update, begin) {
    call.pass(x, [begin], (dy, begin) => rust.slice_update(dy, zeros(update.shape, dy.dtype), begin));
    call.pass(update, [begin], (dy, begin) => rust.slice_at(dy, begin, update.shape));
  },

  concat(call, tensors, given) {
    const axis = fromStart(given, call.result.rank);
    let end = 0;
    for (const x of tensors) {
      const [start, length] = [end, x.shape[axis]];
      call.pass(x, [], (dy) => (tensors.length > 1 ? cut(dy, axis, start, length) : dy));
      end += length;
    }
  },
  stack(call, tensors, given) {
    const axis = fromStart(given, call.result.rank);
    tensors.forEach((x, at) => call.pass(x, [], (dy) => reshape(cut(dy, axis, at, 1), x.shape)));
  },
  split: splitting,
  split_evenly: splitting,
  unstack: (call, x, axis) => call.pass(x, [], (dys) => stack(dys, axis)),

  pad(call, x, paddings) {
    const corner = paddings.filter((_, at) => at % 2 === 0);
    call.pass(x, [], (dy) => (x.rank ? slice(dy, corner, x.shape) : dy));
  },
  mirror_pad: (call, x, ...rest) => passMoved(call, x, [], (positions) => rust.mirror_pad(positions, ...rest)),
  pad_with: (call, x, ...rest) => passMoved(call, x, [], (positions) => rust.pad_with(positions, ...rest)),
  band_part: (call, x, ...band) => call.pass(x, [], (dy) => rust.band_part(dy, ...band)),

  copy_element_to_slice(call, parent, element, index) {
    call.pass(parent, [], (dy) => rust.copy_element_to_slice(dy, zeros(element.shape, dy.dtype), index));
    call.pass(element, [], (dy) => reshape(cut(dy, 0, index, 1), element.shape));
  },
  copy_element_to_larger_slice(call, parent, element, index) {
    call.pass(parent, [], (dy) => rust.copy_element_to_larger_slice(dy, zeros(element.shape, dy.dtype), index));
    call.pass(element, [], (dy) => inSlice(dy, index, element));
  },
  copy_slice_to_element: (call, parent, index) =>
    call.pass(parent, [], (dy) => embedded(expandDims(dy), parent.shape, [index])),
  padded_stack: (call, tensors) => tensors.forEach((x, at) => call.pass(x, [], (dy) => inSlice(dy, at, x))),

  strided_slice: (call, x, ...rest) => passMoved(call, x, [], (positions) => rust.strided_slice(positions, ...rest)),
  space_to_batch: (call, x, ...rest) => call.pass(x, [], (dy) => rust.batch_to_space(dy, ...rest)),
  batch_to_space: (call, x, ...rest) => call.pass(x, [], (dy) => rust.space_to_batch(dy, ...rest)),
  depth_to_space: (call, x, ...rest) => passMoved(call, x, [], (positions) => rust.depth_to_space(positions, ...rest)),
};
