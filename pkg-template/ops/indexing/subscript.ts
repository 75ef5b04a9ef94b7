// NumPy's `x[...]`, to read and to write. Each kind of selection becomes the cheapest op that does its work.
import {intArray} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {dtypeCode, holds, isComplex, isInteger, type DataType} from '../../core/dtype.js';
import {expected, refuse} from '../../core/errors.js';
import {everyLeaf} from '../../core/infer.js';
import {op} from '../../core/op.js';
import {sameShape, sizeOf} from '../../core/shape.js';
import type {Tensor, TensorInput} from '../../core/tensor.js';
import * as rust from '../../generated/exports.js';
import {add} from '../elementwise/arithmetic.js';
import {intTensor} from '../layout/arguments.js';
import {isWhole, sliceSpans, wholeSpan} from '../layout/spans.js';
import {isMask, selectionOf, type Index, type Selection} from './selection.js';

type Shape = readonly number[];

const shaped = (x: Tensor, shape: Shape): Tensor => (sameShape(x.shape, shape) ? x : rust.reshape(x, shape));

/** `items` with `inserted` in place of `count` of them. */
function spliced<T>(items: readonly T[], start: number, count: number, inserted: readonly T[]): T[] {
  // Loops are several times as quick as spreading or `splice`, which shows beside a small gather.
  const result = [];
  for (let at = 0; at < start; at++) result.push(items[at]);
  for (const item of inserted) result.push(item);
  for (let at = start + count; at < items.length; at++) result.push(items[at]);
  return result;
}

const resultShape = ({shape, listsAt}: Selection, listShape: Shape): Shape => spliced(shape, listsAt, 0, listShape);

const isSliced = ({source, spans}: Selection): boolean => !spans.every((span, axis) => isWhole(span, source[axis]));

/** The mask, if it is all that narrows the selection. */
function loneMask(selection: Selection): Tensor | undefined {
  const {lists} = selection;
  return lists.length === 1 && isMask(lists[0]) && !isSliced(selection) ? lists[0] : undefined;
}

/** A list as integers, which for a mask are its true positions. */
const integersOf = (list: Tensor): Tensor =>
  isMask(list) ? rust.reshape(rust.true_points(shaped(list, [list.size])), [-1]) : list;

/** The distance between neighbours on `axis`, counted in *rows*: what is left of the source below its first `depth` axes. */
const strideOf = (source: Shape, axis: number, depth: number): number => sizeOf(source.slice(axis + 1, depth));

/** How many rows along the lists' axes each of their points lies. */
function offsetsOf({source, lists, listAxes}: Selection, depth: number): Tensor {
  const lengths = listAxes.map((axis) => source[axis]);
  const strides = listAxes.map((axis) => strideOf(source, axis, depth));
  return rust.list_offsets(lists.map(integersOf), lengths, strides);
}

/** Any selection as the `rows` that it takes, in order, from the source in the shape `merged`, and the `shape` that they fill. */
function asRows(selection: Selection): {merged: Shape; rows: Tensor; shape: Shape} {
  const {source, spans, lists, listAxes, isScattered} = selection;
  const depth = 1 + spans.findLastIndex((span, axis) => listAxes.includes(axis) || !isWhole(span, source[axis]));
  const terms: Tensor[] = [];
  for (let axis = 0; axis < depth; axis++) {
    if (listAxes.includes(axis)) continue;
    const {start, step, length} = spans[axis];
    const stride = strideOf(source, axis, depth);
    terms.push(rust.arithmetic_sequence(start * stride, step * stride, length, dtypeCode('int32')));
  }
  const offsets = lists.length ? offsetsOf(selection, depth) : undefined;
  if (offsets) terms.splice(isScattered ? 0 : listAxes[0], 0, offsets);
  const rows = terms.reduce((outer, inner) => add(shaped(outer, [outer.size, 1]), shaped(inner, [inner.size])));
  return {
    merged: spliced(source, 0, depth, [sizeOf(source.slice(0, depth))]),
    rows: shaped(rows, [rows.size]),
    shape: resultShape(selection, offsets?.shape ?? []),
  };
}

/** For lists that stand side by side, whose axes are gathered from as one. */
function gatherAndSlice(x: Tensor, selection: Selection): Tensor {
  const {source, spans, lists, listAxes} = selection;
  const [axis, count] = [listAxes[0], lists.length];
  const picks = count === 1 ? integersOf(lists[0]) : offsetsOf(selection, axis + count);
  const length = listAxes.reduce((size, each) => size * source[each], 1);
  const merged = shaped(x, count === 1 ? source : spliced(source, axis, count, [length]));
  const shape = resultShape(selection, picks.shape);
  if (!isSliced(selection)) return shaped(rust.take(merged, picks, axis, 0), shape);
  const spansAround = (lengths: Shape) => spliced(spans, axis, count, lengths.map(wholeSpan));

  // Whichever step leaves less goes first.
  const slicedSize = spans.reduce((size, span) => size * span.length, 1);
  if (slicedSize * length < x.size * picks.size) {
    return shaped(rust.take(sliceSpans(merged, spansAround([length])), picks, axis, 0), shape);
  }
  return shaped(sliceSpans(rust.take(merged, picks, axis, 0), spansAround(picks.shape)), shape);
}

/**
 * NumPy's `x[...indices]`. An integer takes one place and drops the axis, counting from the end if it is negative. A slice is
 * text, such as '1:-1', '::-1' or ':'. '...' stands for the axes that are not named, and null adds one of length 1. Tensors or
 * lists of integers pick points, and broadcast together; one of bools picks where it is true.
 * @example
 * const x = tf.tensor([[1, 2, 3], [4, 5, 6]]);
 * x.at(-1, '::2').print(); // → [4, 6]
 * x.at([0, 1], [2, 0]).print(); // → [3, 4]
 * x.at(x.greater(4)).print(); // → [5, 6]
 */
export const at = op(
  'at',
  (tensor: Tensor, ...indices: Index[]): Tensor => {
    const x = asTensor(tensor, 'x');
    const selection = selectionOf(x.shape, indices);
    const {spans, listAxes, isScattered} = selection;
    if (listAxes.length === 0) return shaped(sliceSpans(x, spans), selection.shape);
    const [axis, mask] = [listAxes[0], loneMask(selection)];
    if (mask?.rank && !isScattered) {
      const picked = rust.boolean_mask(x, mask, axis);
      return shaped(picked, resultShape(selection, [picked.shape[axis]]));
    }
    if (!isScattered && listAxes.every((each, i) => each === axis + i)) return gatherAndSlice(x, selection);
    const {merged, rows, shape} = asRows(selection);
    return shaped(rust.take(shaped(x, merged), rows, 0, 0), shape);
  },
  true,
);

/** `value` in the dtype of the tensor that it is written into. As in NumPy, a plain number must be within its range. */
function written(value: unknown, dtype: DataType): Tensor {
  const values = asTensor(value, 'value', isComplex(dtype) ? 'float64' : dtype);
  if (isComplex(values.dtype) && !isComplex(dtype)) refuse(`value is ${values.dtype}, which ${dtype} cannot hold`);
  const fits = (leaf: unknown) =>
    typeof leaf === 'number' ? holds(dtype, Math.trunc(leaf)) : typeof leaf !== 'bigint' || holds(dtype, leaf);
  if (isInteger(dtype) && !everyLeaf(value, fits)) expected('value', `within the range of ${dtype}`, value);
  return values.dtype === dtype ? values : rust.convert(values, dtypeCode(dtype));
}

/** `values` broadcast to `shape`. As in NumPy, they may have more axes, if those have length 1. */
function stretched(values: Tensor, shape: Shape): Tensor {
  if (sameShape(values.shape, shape)) return values;
  const extra = values.rank - shape.length;
  if (values.shape.some((length, axis) => length !== 1 && length !== shape[axis - extra])) {
    refuse(`value of shape [${values.shape}] does not broadcast to the shape [${shape}] that the indices select`);
  }
  return rust.broadcast_to(extra > 0 ? rust.reshape(values, values.shape.slice(extra)) : values, shape);
}

/** The indices of `with`. A list stands for several, unless it holds only bools, which are a mask. */
function severalIndices(indices: unknown): readonly unknown[] {
  if (!Array.isArray(indices)) return [indices];
  for (const index of indices) if (typeof index !== 'boolean') return indices;
  return indices.length ? [indices] : [];
}

/** The method `with`, whose name no variable can have. */
export const withValue = op('with', (tensor: Tensor, indices: Index | readonly Index[], value: TensorInput): Tensor => {
  const x = asTensor(tensor, 'x');
  const selection = selectionOf(x.shape, severalIndices(indices));
  const {source, spans, lists, listAxes} = selection;
  const values = written(value, x.dtype);
  if (lists.length === 0 && spans.every(({step}) => step === 1)) {
    const [starts, lengths] = [spans.map(({start}) => start), spans.map(({length}) => length)];
    return rust.slice_update(x, shaped(stretched(values, selection.shape), lengths), intTensor(starts, 'indices'));
  }
  const mask = loneMask(selection);
  const rest = source.slice(listAxes[0] + 1);
  // With the same values for each true place there is no need to count those, which would end a compiled trace.
  if (mask && (values.rank === 0 || isSameForEach(values, selection, rest))) {
    const condition = rest.length ? rust.reshape(mask, [...mask.shape, ...rest.map(() => 1)]) : mask;
    return rust.select(condition, values, x);
  }
  const {merged, rows, shape} = asRows(selection);
  const updates = shaped(stretched(values, shape), spliced(merged, 0, 1, [rows.size]));
  return shaped(rust.tensor_scatter_update(shaped(x, merged), rows, updates), x.shape);
});

/** Whether `values` broadcast to the axes after a lone mask, whose lengths are `rest` both in `x` and in the selection. */
function isSameForEach(values: Tensor, {shape, listsAt}: Selection, rest: Shape): boolean {
  const fits = (length: number, axis: number) => length === 1 || length === rest.at(axis - values.rank);
  return values.rank <= rest.length && sameShape(shape.slice(listsAt), rest) && values.shape.every(fits);
}

/** One element as `item` gives it. A complex number is its real and imaginary parts. */
export type Item = number | bigint | boolean | string | [number, number];

export const item = op('item', (tensor: Tensor, ...position: number[]): Item => {
  const x = asTensor(tensor, 'x');
  if (position.length === 0 && x.size !== 1) refuse(`x must have one element, got shape [${x.shape}]`);
  if (position.length > 1 && position.length !== x.rank) {
    expected('position', `one index, or one for each axis of shape [${x.shape}]`, position);
  }
  const from = position.length === 1 ? shaped(x, [x.size]) : x;
  const element = position.length ? at(from, ...intArray(position, 'position')) : x;
  const [value, imaginary] = element.dataSync();
  if (isComplex(x.dtype)) return [value, imaginary];
  return x.dtype === 'bool' ? value === 1 : value;
});
