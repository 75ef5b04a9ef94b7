// Runs a trace, and gives deferred tensors their values.
import {track} from '../../core/ownership.js';
import {Tensor} from '../../core/tensor.js';
import type {Timing} from '../plan/plan.js';
import {releaseAll, shareRaw, type Sized} from '../raw.js';
import {interpret, type Outcome} from './interpret.js';
import type {KnownTrace} from './known-trace.js';
import type {Assignment} from './segment.js';
import type {Entry, Frame} from './trace.js';

/** A trace, with what one call gave it. */
export interface Run {
  readonly known: KnownTrace;
  readonly frame: Frame;
  /** As in `Segment`. */
  readonly firstNumber: number;
}

export const valueIn = ({firstNumber}: Run, {handle}: Tensor): number => ~handle - firstNumber;

const valuesIn = (run: Run, tensors: readonly Tensor[]): number[] => tensors.map((tensor) => valueIn(run, tensor));

/** Those of `values` that must be computed, each once and in order. */
export function outputsAmong(frame: Pick<Frame, 'handles'>, values: readonly number[]): number[] {
  const missing = values.filter((value) => !frame.handles[value]);
  const isInOrder = missing.every((value, at) => at === 0 || missing[at - 1] < value);
  return isInOrder ? missing : [...new Set(missing)].sort((a, b) => a - b);
}

/** A tensor that the present scope owns. */
export function tensorOf(handle: number, {shape, dtype, size}: Sized): Tensor {
  const tensor = new Tensor(shape.slice(), dtype, size, handle);
  track(tensor);
  return tensor;
}

/** The values after a run. Each taker gets a handle of its own. */
export class Values {
  readonly #isTaken: boolean[];

  /** It takes over `handles`, which are those of `outputs`. */
  constructor(
    readonly frame: Frame,
    readonly outputs: readonly number[],
    readonly handles: readonly number[],
  ) {
    this.#isTaken = handles.map(() => false);
  }

  /** 0 if a failure has left it without values. */
  take(value: number): number {
    const known = this.frame.handles[value];
    if (known) return shareRaw(known);
    const at = this.#indexOf(value);
    if (this.#isTaken[at]) return this.handles[at] && shareRaw(this.handles[at]);
    this.#isTaken[at] = true;
    return this.handles[at];
  }

  release(): void {
    if (this.#isTaken.includes(false)) releaseAll(this.handles.filter((_, at) => !this.#isTaken[at]));
  }

  #indexOf(value: number): number {
    let low = 0;
    let high = this.outputs.length - 1;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.outputs[middle] < value) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** What else a trace that runs for the first time has a bearing on. */
interface Stakes {
  /** The deferred tensors that are alive. */
  live: readonly Tensor[];
  assignments: readonly Assignment[];
  /** The values of the inputs that have been disposed of. */
  givenUp: readonly number[];
}

/**
 * Gives `tensors` their values, and returns the outputs for which it ran the trace. If a call is refused, every live tensor that
 * does not depend on it gets its values, the assignments after it are undone, and its error is thrown.
 */
export function settle(run: Run, tensors: readonly Tensor[], timings: Timing[] | undefined, stakes?: Stakes): number[] {
  const {known, frame} = run;
  const wanted = valuesIn(run, tensors);
  const outputs = outputsAmong(frame, wanted);
  // A tensor that stays deferred may need any input later, and a wanted one may be a clone of an input.
  const findSpent = () => {
    const givenUp = stakes?.live.length === tensors.length ? stakes.givenUp : [];
    return givenUp.filter((value) => !wanted.includes(value)).map((value) => frame.handles[value]!);
  };
  const planned = known.runPlan(frame, outputs, {timings, findSpent});
  const {handles, failure}: Outcome = planned ? {handles: planned} : interpret(known.trace, frame, outputs);
  if (failure) {
    releaseAll(handles);
    if (stakes) salvage(run, stakes, failure.entry);
    throw failure.error;
  }
  const values = new Values(frame, outputs, handles);
  try {
    for (const tensor of tensors) tensor.handle = values.take(valueIn(run, tensor));
  } finally {
    values.release();
  }
  return outputs;
}

function salvage(run: Run, {live, assignments}: Stakes, refused: Entry): void {
  const {known, frame} = run;
  const undone = assignments.filter(({at}) => at > refused.firstValue);
  const outputs = outputsAmong(frame, [...valuesIn(run, live), ...undone.map(({old}) => old)]);
  const values = new Values(frame, outputs, interpret(known.trace, frame, outputs).handles);
  try {
    for (const tensor of live) tensor.handle = values.take(valueIn(run, tensor)) || tensor.handle;
    // From the last to the first, so that each variable ends as it was before any of them.
    for (const {cell, old, type} of undone.reverse()) {
      const handle = cell.value && !cell.value.isDisposed ? values.take(old) : 0;
      if (handle) cell.replace(tensorOf(handle, type));
    }
  } finally {
    values.release();
  }
}
