// Where an input of a pure function's trace is found without running the function.
import {viewOf} from '../../core/heap.js';
import {Tensor} from '../../core/tensor.js';
import * as wasm from '../../generated/wasm.js';
import type {Cell} from '../host.js';
import {bytesOf, shareRaw, type Sized} from '../raw.js';
import {sameType} from '../tracing/trace.js';

/**
 * Every place that has held the input in each call so far. One tensor can be an argument, a variable's value and captured all at
 * once, and a trace does not say which the function meant. So a replay needs them all to agree.
 */
export interface Source {
  value: number;
  type: Sized;
  /** Indices among the tensor arguments. */
  argumentIndices: number[];
  cells: Cell[];
  /** The tensor itself, if it has been the same each time. */
  captured: Tensor | undefined;
  /** Values that the function uploads, with a handle of their own. */
  uploaded: Tensor | undefined;
}

export const holdUpload = (handle: number, {shape, dtype, size}: Sized): Tensor =>
  new Tensor([...shape], dtype, size, shareRaw(handle));

export function releaseUploads(sources: readonly Source[]): void {
  for (const {uploaded} of sources) if (uploaded) wasm.release(uploaded.handle);
}

function sameBytes(a: Tensor, b: Tensor): boolean {
  const [first, second] = [a, b].map((each) => viewOf('uint8', wasm.address_of(each.handle), bytesOf(each)));
  for (let i = 0; i < first.length; i++) if (first[i] !== second[i]) return false;
  return true;
}

/** The places that `old` and `next` share, with the upload of `old`, if there are any. */
export function common(old: Source, next: Source): Source | undefined {
  if (old.uploaded || next.uploaded)
    return old.uploaded && next.uploaded && sameBytes(old.uploaded, next.uploaded) ? old : undefined;
  const argumentIndices = old.argumentIndices.filter((index) => next.argumentIndices.includes(index));
  const cells = old.cells.filter((cell) => next.cells.includes(cell));
  const captured = old.captured === next.captured ? old.captured : undefined;
  return argumentIndices.length || cells.length || captured ? {...old, argumentIndices, cells, captured} : undefined;
}

/** The input for a call whose tensor arguments have these values, unless its places disagree. */
export function find(source: Source, argumentValues: readonly (Tensor | undefined)[]): Tensor | undefined {
  const {argumentIndices, cells, captured, uploaded} = source;
  const input = uploaded ?? captured ?? (cells.length ? cells[0].value : argumentValues[argumentIndices[0]]);
  for (const index of argumentIndices) if (argumentValues[index] !== input) return;
  for (const cell of cells) if (cell.value !== input) return;
  return input && !input.isDisposed && sameType(input, source.type) ? input : undefined;
}
