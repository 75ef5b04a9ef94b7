// Reads the indices of NumPy's `x[...]`. A *list* is an index that is a tensor: integers, or a mask.
import {intArray} from '../../core/arguments.js';
import {asTensor} from '../../core/convert.js';
import {expected, refuse} from '../../core/errors.js';
import {firstDtype} from '../../core/infer.js';
import {sameShape, sizeOf} from '../../core/shape.js';
import {Tensor, type TensorLike} from '../../core/tensor.js';
import {spanOf, wholeSpan, type Span} from '../layout/spans.js';

/** An integer, a slice such as '1:-1' or '::2', '...', null for a new axis, or a tensor or list of integers or bools. */
export type Index = number | string | null | Tensor | TensorLike;

export interface Selection {
  /** The shape of `x`, with the axes under each mask merged into one. */
  source: number[];
  /** One for each axis of `source`. That of an integer has length 1, and that of a list is whole. */
  spans: Span[];
  lists: Tensor[];
  /** The axis of `source` that each list indexes. */
  listAxes: number[];
  /** The shape of the result, without the axes that the lists broadcast to. */
  shape: number[];
  /** Where in `shape` those axes go. */
  listsAt: number;
  /** Whether they go first, because a slice, '...' or null stands between two lists or integers. */
  isScattered: boolean;
}

const SLICE = /^ *(?:([+-]?\d+) *)?: *(?:([+-]?\d+) *)?(?:: *(?:([+-]?\d+) *)?)?$/;

const refuseIndex = (index: unknown): never =>
  expected('each index', "an integer, one slice such as '1:-1' or '::2', '...', null, or integers or bools", index);

interface Slice {
  start: number | undefined;
  stop: number | undefined;
  step: number;
}

/** Reading the text takes as long as a small slice does, and most programs use a few over and over. */
const knownSlices = new Map<string, Slice>();
const MOST_KNOWN = 256;

function parseSlice(text: string): Slice {
  const [, start, stop, step = 1] = SLICE.exec(text) ?? refuseIndex(text);
  if (+step === 0) expected('the step of a slice', 'other than 0', text);
  return {start: start ? +start : undefined, stop: stop ? +stop : undefined, step: +step};
}

function sliceOf(text: string, size: number): Span {
  let slice = knownSlices.get(text);
  if (!slice) {
    slice = parseSlice(text);
    if (knownSlices.size === MOST_KNOWN) knownSlices.clear();
    knownSlices.set(text, slice);
  }
  return spanOf(size, slice.start, slice.stop, slice.step);
}

function positionOf(index: number | bigint, shape: readonly number[], axis: number): Span {
  const [position, size] = [Number(index), shape[axis]];
  if (!Number.isInteger(position)) refuseIndex(index);
  if (position < -size || position >= size) {
    refuse(`index ${index} is out of range for axis ${axis} of shape [${shape}]`);
  }
  return {start: position < 0 ? position + size : position, step: 1, length: 1};
}

function listOf(index: unknown): Tensor {
  if (typeof index !== 'object' && typeof index !== 'boolean') refuseIndex(index);
  if (!Array.isArray(index) || firstDtype(index) !== 'float32') return asTensor(index, 'an index');
  const list = asTensor(index, 'an index', 'int32');
  checkWhole(index);
  return list;
}

/** Storing evenly nested numbers as int32 would hide a fraction, or one that is too large. */
function checkWhole(numbers: unknown[]): void {
  if (Array.isArray(numbers[0])) (numbers as unknown[][]).forEach(checkWhole);
  else intArray(numbers, 'an index');
}

const isBasic = (index: unknown): index is number | bigint | string | null =>
  index === null || typeof index === 'string' || typeof index === 'number' || typeof index === 'bigint';

export const isMask = (index: unknown): index is Tensor & {dtype: 'bool'} =>
  index instanceof Tensor && index.dtype === 'bool';

/** `given` with its lists as tensors and with one '...', and how many axes are left for that. */
function completed(whole: readonly number[], given: readonly unknown[]) {
  const indices = [];
  let [named, ellipses] = [0, 0];
  for (const each of given) {
    const index = isBasic(each) ? each : listOf(each);
    indices.push(index);
    if (index === '...') ellipses++;
    else if (index !== null) named += isMask(index) ? index.rank : 1;
  }
  if (named > whole.length) refuse(`the indices name ${named} axes, but x has shape [${whole}]`);
  if (ellipses > 1) refuse(`only one index may be '...', got ${ellipses}`);
  if (ellipses === 0) indices.push('...');
  return {indices, unnamed: whole.length - named};
}

/** What `given` selects from a tensor of shape `whole`. */
export function selectionOf(whole: readonly number[], given: readonly unknown[]): Selection {
  const {indices, unnamed} = completed(whole, given);
  const selection: Selection = {
    source: [],
    spans: [],
    lists: [],
    listAxes: [],
    shape: [],
    listsAt: 0,
    isScattered: false,
  };
  const {source, spans, lists, listAxes, shape} = selection;
  let axis = 0;
  const cover = (span: Span) => {
    source.push(whole[axis++]);
    spans.push(span);
    return span.length;
  };
  let latestPick = -1;
  for (let at = 0; at < indices.length; at++) {
    const index = indices[at];
    if (index === null) {
      shape.push(1);
    } else if (index === '...') {
      for (let i = 0; i < unnamed; i++) shape.push(cover(wholeSpan(whole[axis])));
    } else if (typeof index === 'string') {
      shape.push(cover(sliceOf(index, whole[axis])));
    } else {
      selection.isScattered ||= latestPick >= 0 && latestPick < at - 1;
      selection.listsAt = selection.isScattered ? 0 : shape.length;
      latestPick = at;
      if (index instanceof Tensor) {
        const lengths = whole.slice(axis, axis + (isMask(index) ? index.rank : 1));
        if (isMask(index) && !sameShape(index.shape, lengths)) {
          refuse(`a mask of shape [${index.shape}] does not match shape [${whole}] from axis ${axis} on`);
        }
        lists.push(index);
        listAxes.push(source.length);
        const size = sizeOf(lengths);
        source.push(size);
        spans.push(wholeSpan(size));
        axis += lengths.length;
      } else {
        cover(positionOf(index, whole, axis));
      }
    }
  }
  return selection;
}
