// When a function reads a value, most tensors that it has made so far are still alive, only because no `tidy` has ended. Computing
// them all would leave nothing to fuse. So a trace learns which of them the function goes on to use, and computes only those. The
// others stay *dormant*: should one be needed after all, the trace runs again.
import type {Tensor} from '../../core/tensor.js';
import type {Timing} from '../plan/plan.js';
import {bytesOf, releaseAll, shareRaw} from '../raw.js';
import type {KnownTrace} from './known-trace.js';
import type {Segment} from './segment.js';
import {settle, valueIn, type Run} from './settle.js';

/** A larger tensor is not computed on a guess, unless the trace's inputs are as large. */
const MOST_GUESSED_BYTES = 8 << 20;

/** A trace that has run, with handles of its own for its inputs, and the tensors that it left dormant. */
interface Leftover extends Run {
  tensors: Tensor[];
  handles: number[];
}

const isDeferred = ({handle}: Tensor): boolean => handle < 0;
const totalBytes = (tensors: readonly Tensor[]): number => tensors.reduce((sum, each) => sum + bytesOf(each), 0);

function guessLimit({frame}: Run): number {
  return Math.max(MOST_GUESSED_BYTES, totalBytes(frame.inputs.filter((input) => !!input)));
}

export class Leftovers {
  /** Oldest first. */
  #leftovers: Leftover[] = [];
  /** Where each tensor that outlived a read came from, until it is used. */
  readonly #origins = new Map<Tensor, {known: KnownTrace; value: number}>();

  constructor(readonly timings: Timing[] | undefined) {}

  /** Those of the segment's `live` tensors to compute now, when the function needs the tensors `wanted`. */
  choose(run: Run, segment: Segment, live: readonly Tensor[], wanted: readonly Tensor[]): readonly Tensor[] {
    const {known, frame} = run;
    const needed = new Set([...wanted, ...segment.assignments.map(({cell}) => cell.value)]);
    const limit = known.runs === 0 ? guessLimit(run) : -1;
    const isChosen = (tensor: Tensor) => {
      const value = valueIn(run, tensor);
      return needed.has(tensor) || known.usedLater.has(value) || !!frame.handles[value] || bytesOf(tensor) <= limit;
    };
    for (const tensor of live) this.#origins.set(tensor, {known, value: valueIn(run, tensor)});
    // Dormant tensors keep the inputs alive, which must not take more room than they themselves would.
    return segment.givenUpBytes > totalBytes(live.filter((tensor) => !isChosen(tensor))) ? live : live.filter(isChosen);
  }

  /** Keeps what it takes to compute those of `live` that are still without values. */
  keep(run: Run, segment: Segment, live: readonly Tensor[]): void {
    this.#dropUnneeded();
    const tensors = live.filter(isDeferred);
    if (!tensors.length) return;
    const byValue: number[] = [];
    const frame = {inputs: segment.inputs, handles: byValue, changes: segment.changes, isSteady: () => false};
    const leftover: Leftover = {...run, frame, tensors, handles: []};
    this.#leftovers.push(leftover);
    for (const value of segment.known) {
      byValue[value] = shareRaw(segment.handles[value]!);
      leftover.handles.push(byValue[value]);
    }
  }

  /** The function uses `tensor`, which is from before the open segment. */
  use(tensor: Tensor): void {
    if (!this.#origins.size) return;
    const origin = this.#origins.get(tensor);
    origin?.known.usedLater.add(origin.value);
    this.#origins.delete(tensor);
    if (!isDeferred(tensor)) return;
    const leftover = this.#leftovers.findLast(({firstNumber}) => firstNumber <= ~tensor.handle)!;
    // Others are likely to be needed too, and running the trace again for each would take quadratic time.
    const limit = guessLimit(leftover);
    const woken = leftover.tensors.filter((each) => isDeferred(each) && (each === tensor || bytesOf(each) <= limit));
    settle(leftover, woken, this.timings);
  }

  /** The call is over, so every tensor that is still alive needs its values. */
  wakeAll(): void {
    for (const [tensor, {known, value}] of this.#origins) if (!tensor.isDisposed) known.usedLater.add(value);
    for (const leftover of this.#leftovers) {
      const tensors = leftover.tensors.filter(isDeferred);
      if (tensors.length) settle(leftover, tensors, this.timings);
    }
  }

  /** Disposes of any tensor that a lack of memory has left without values. */
  release(): void {
    for (const {tensors} of this.#leftovers) for (const tensor of tensors.filter(isDeferred)) tensor.dispose();
    this.#dropUnneeded();
  }

  #dropUnneeded(): void {
    this.#leftovers = this.#leftovers.filter(({tensors, handles}) => {
      const isNeeded = tensors.some(isDeferred);
      if (!isNeeded) releaseAll(handles);
      return isNeeded;
    });
  }
}
