// Runs a trace op by op, freeing each value at its last use.
import {LateRefusal, Refusal} from '../../core/errors.js';
import * as wasm from '../../generated/wasm.js';
import {callRaw, operandsOf} from '../raw.js';
import {callIn, isCall, type CallEntry, type Entry, type Frame, type Trace} from './trace.js';

export interface Outcome {
  /** A new handle for each output, or 0 for one that a failure has left without values. */
  handles: number[];
  /** The first call that was refused. Those that do not depend on it have run. */
  failure?: {entry: Entry; error: LateRefusal};
}

interface Task {
  entry: CallEntry;
  operands: number[];
  /** The values that it is the last to read. */
  spent: number[];
}

const NOT_NEEDED = -1;

/** By value, a handle that the run owns: 0 while it has none. Values that nothing reads, or that the frame has, are not needed. */
class Made {
  readonly #first: number;
  readonly #handles: Int32Array;

  constructor(trace: Trace) {
    const last = trace.at(-1);
    this.#first = trace[0]?.firstValue ?? 0;
    const count = last ? last.firstValue + last.results.length - this.#first : 0;
    this.#handles = new Int32Array(count).fill(NOT_NEEDED);
  }

  get(value: number): number {
    return this.#handles[value - this.#first];
  }

  set(value: number, handle: number): void {
    this.#handles[value - this.#first] = handle;
  }

  /** Gives the value's handle to the caller. */
  take(value: number): number {
    const handle = this.get(value);
    this.set(value, 0);
    return handle;
  }

  release(): void {
    for (const handle of this.#handles) if (handle > 0) wasm.release(handle);
  }
}

/** The calls that must run, in order. It marks their operands as needed. */
function neededCalls(trace: Trace, frame: Frame, made: Made): Task[] {
  const tasks: Task[] = [];
  for (let at = trace.length - 1; at >= 0; at--) {
    const entry = trace[at];
    if (!isCall(entry)) continue;
    const isNeeded = entry.results.some((_, i) => made.get(entry.firstValue + i) !== NOT_NEEDED);
    // Its refusal counts even where its result does not.
    if (!isNeeded && entry.exported.timing !== 'fallible') continue;
    const operands = operandsOf(entry);
    const spent = operands.filter((value) => !frame.handles[value] && made.get(value) === NOT_NEEDED);
    for (const value of spent) made.set(value, 0);
    tasks.push({entry, operands, spent});
  }
  return tasks.reverse();
}

/** The frame has no handle for any of `outputs`, which all differ. */
export function interpret(trace: Trace, frame: Frame, outputs: readonly number[]): Outcome {
  const made = new Made(trace);
  for (const value of outputs) made.set(value, 0);
  const handleOf = (value: number): number => frame.handles[value] ?? made.get(value);
  let failure: Outcome['failure'];

  function run({entry, operands}: Task): void {
    if (failure && !operands.every(handleOf)) return;
    try {
      callRaw(callIn(frame.changes, entry), handleOf).forEach((handle, i) => {
        if (made.get(entry.firstValue + i) === NOT_NEEDED) wasm.release(handle);
        else made.set(entry.firstValue + i, handle);
      });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      failure ??= {entry, error: new LateRefusal(error.reason, entry.label)};
    }
  }

  try {
    for (const task of neededCalls(trace, frame, made)) {
      run(task);
      for (const value of task.spent) if (made.get(value)) wasm.release(made.take(value));
    }
    return {handles: outputs.map((value) => made.take(value)), failure};
  } finally {
    made.release();
  }
}
