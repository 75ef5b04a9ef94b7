// Runs a trace op by op, freeing each value at its last use.
import {LateRefusal, Refusal} from '../../core/errors.js';
import * as wasm from '../../generated/wasm.js';
import {callRaw, operandsOf, releaseAll} from '../raw.js';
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
}

/** The calls that must run, from the last to the first, and for each value the last of them that reads it. */
function neededCalls(trace: Trace, frame: Frame, outputs: readonly number[]) {
  const tasks: Task[] = [];
  const lastReaders = new Map<number, Entry | undefined>(outputs.map((value) => [value, undefined]));
  const isMissing = (value: number) => lastReaders.has(value) && !frame.handles[value];
  for (let at = trace.length - 1; at >= 0; at--) {
    const entry = trace[at];
    if (!isCall(entry)) continue;
    const isNeeded = entry.results.some((_, i) => isMissing(entry.firstValue + i));
    // Its refusal counts even where its result does not.
    if (!isNeeded && entry.exported.timing !== 'fallible') continue;
    const operands = operandsOf(entry);
    for (const value of operands) if (!lastReaders.has(value)) lastReaders.set(value, entry);
    tasks.push({entry, operands});
  }
  return {tasks, lastReaders};
}

/** The frame has no handle for any of `outputs`, which all differ. */
export function interpret(trace: Trace, frame: Frame, outputs: readonly number[]): Outcome {
  const {tasks, lastReaders} = neededCalls(trace, frame, outputs);
  const made = new Map<number, number>();
  const handleOf = (value: number): number => frame.handles[value] ?? made.get(value) ?? 0;
  let failure: Outcome['failure'];

  function run({entry, operands}: Task): void {
    if (failure && !operands.every(handleOf)) return;
    try {
      callRaw(callIn(frame.changes, entry), handleOf).forEach((handle, i) => {
        if (lastReaders.has(entry.firstValue + i)) made.set(entry.firstValue + i, handle);
        else wasm.release(handle);
      });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      failure ??= {entry, error: new LateRefusal(error.reason, entry.label)};
    }
  }

  try {
    for (const task of tasks.reverse()) {
      run(task);
      for (const value of task.operands) {
        if (lastReaders.get(value) !== task.entry || !made.has(value)) continue;
        wasm.release(made.get(value)!);
        made.delete(value);
      }
    }
    const handles = outputs.map(handleOf);
    for (const value of outputs) made.delete(value);
    return {handles, failure};
  } finally {
    releaseAll([...made.values()]);
  }
}
