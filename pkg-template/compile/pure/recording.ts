// What a pure function does for one signature. Once two calls have agreed on it, it is replayed without the function.
import type {Argument, Ints} from '../../core/calls.js';
import {closeScope, openScope} from '../../core/scope.js';
import type {Tensor} from '../../core/tensor.js';
import * as wasm from '../../generated/wasm.js';
import {isUnseeded, stateFor} from '../../ops/random/seed.js';
import type {Host, HostTensor} from '../host.js';
import type {Timing} from '../plan/plan.js';
import {bytesOf, releaseAll} from '../raw.js';
import {isContainer, mapLeaves} from '../structure.js';
import {interpret} from '../tracing/interpret.js';
import type {KnownTrace} from '../tracing/known-trace.js';
import {Values, outputsAmong, tensorOf} from '../tracing/settle.js';
import {callIn, differences, isCall, sameType, type CallEntry, type Changes, type Frame} from '../tracing/trace.js';
import type {Part} from '../tracing/tracer.js';
import {Hole, type Observation} from './observer.js';
import {common, find, releaseUploads, type Source} from './source.js';

function sameTemplate(a: unknown, b: unknown): boolean {
  if (a instanceof Hole && b instanceof Hole) return a.value === b.value && sameType(a.hostType, b.hostType);
  if (!isContainer(a) || !isContainer(b)) return Object.is(a, b);
  const [first, second] = [Object.entries(a), Object.entries(b)];
  const isAlike = Array.isArray(a) === Array.isArray(b) && first.length === second.length;
  return isAlike && first.every(([key, item], at) => key === second[at][0] && sameTemplate(item, second[at][1]));
}

/** The arguments with each unseeded generator in a new state, if there is one. */
function redrawn(entry: CallEntry, changes: Changes | undefined): Argument<number>[] {
  const isState = (at: number) => entry.exported.randomStates & (1 << at);
  return callIn(changes, entry).args.map((each, at) => (isState(at) ? stateFor(undefined) : each));
}

function drawsAfresh(entry: CallEntry, changes: Changes | undefined): boolean {
  const {randomStates} = entry.exported;
  return callIn(changes, entry).args.some((each, at) => randomStates & (1 << at) && isUnseeded(each as Ints));
}

export class Recording<T extends HostTensor> {
  isConfirmed = false;
  readonly uploadedBytes: number;
  readonly parts: readonly Part[];
  readonly #outputs: number[];
  readonly #draws: CallEntry[];
  #observation: Observation;

  /** Takes over the observation's uploads. */
  constructor(
    readonly host: Host<T>,
    readonly known: KnownTrace,
    observation: Observation,
  ) {
    const {sources, holes, writes, changes} = (this.#observation = observation);
    const handles: number[] = [];
    for (const {value, uploaded} of sources) {
      handles[value] = 1;
      if (uploaded) wasm.give_to_plan(uploaded.handle, false);
    }
    this.uploadedBytes = sources.reduce((sum, {uploaded}) => sum + (uploaded ? bytesOf(uploaded) : 0), 0);
    const wanted = [...holes, ...writes].map(({value}) => value);
    this.#outputs = outputsAmong({handles}, wanted);
    this.#draws = known.trace.filter(isCall).filter((entry) => drawsAfresh(entry, changes));
    this.parts = [{known, outputs: this.#outputs}];
  }

  /** Whether another call has done the same. If so, it narrows down where the inputs come from. */
  confirm(known: KnownTrace, next: Observation): boolean {
    const old = this.#observation;
    const sameWrites =
      old.writes.length === next.writes.length &&
      old.writes.every(({cell, value}, at) => cell === next.writes[at].cell && value === next.writes[at].value);
    if (known !== this.known || !sameWrites || !sameTemplate(old.template, next.template)) return false;
    const isDraw = (entry: unknown) => this.#draws.includes(entry as CallEntry);
    if (!differences(old.changes, next.changes).every(isDraw)) return false;
    const sources = old.sources.map((source, at) => common(source, next.sources[at]));
    if (!sources.every((source) => !!source)) return false;
    this.#observation = {...old, sources, trainable: next.trainable};
    this.isConfirmed = true;
    return true;
  }

  /** Nothing has changed where it gives no result, and the function itself must then run. */
  replay(
    argumentValues: readonly (Tensor | undefined)[],
    timings: Timing[] | undefined,
  ): {result: unknown} | undefined {
    const frame = this.known.isDisposed ? undefined : this.#frameFor(argumentValues);
    if (!frame || !this.#areVariablesAsSeen()) return;
    const planned = this.known.runPlan(frame, this.#outputs, {timings, findSpent: () => this.#spentIn(frame)});
    const {handles, failure} = planned ? {handles: planned} : interpret(this.known.trace, frame, this.#outputs);
    if (!failure) return {result: this.#deliver(new Values(frame, this.#outputs, handles))};
    releaseAll(handles);
  }

  dispose(): void {
    releaseUploads(this.#observation.sources);
  }

  #areVariablesAsSeen(): boolean {
    const {writes, trainable} = this.#observation;
    const areAlive = writes.every(({cell}) => cell.value?.isDisposed === false);
    return areAlive && trainable.every(([cell, was]) => cell.trainable === was);
  }

  #frameFor(argumentValues: readonly (Tensor | undefined)[]): Frame | undefined {
    const {sources, steady} = this.#observation;
    const [inputs, handles]: [Tensor[], number[]] = [[], []];
    for (const source of sources) {
      const input = find(source, argumentValues);
      if (!input) return;
      inputs[source.value] = input;
      handles[source.value] = input.handle;
    }
    return {inputs, handles, changes: this.#changes(), isSteady: (value) => steady.has(value)};
  }

  /** The handles of the old values of the variables that it assigns, unless it hands those on. */
  #spentIn({inputs}: Frame): number[] {
    const {sources, holes, writes} = this.#observation;
    const handedOn = new Set([...holes, ...writes].map(({value}) => value));
    const assigned = new Set(writes.map(({cell}) => cell));
    const isSpent = ({value, cells}: Source) => !handedOn.has(value) && cells.length === 1 && assigned.has(cells[0]);
    return sources.filter(isSpent).map(({value}) => inputs[value]!.handle);
  }

  #changes(): Changes | undefined {
    const {changes} = this.#observation;
    if (!this.#draws.length) return changes;
    return new Map([...(changes ?? []), ...this.#draws.map((entry) => [entry, redrawn(entry, changes)] as const)]);
  }

  #deliver(values: Values): unknown {
    const {template, holes, writes} = this.#observation;
    const outer = openScope();
    let result: unknown;
    try {
      // Every handle is taken first, as one may be that of a variable which is about to be replaced.
      const results = holes.map(({value, type}) => tensorOf(values.take(value), type));
      const written = writes.map(({value, type}) => tensorOf(values.take(value), type));
      writes.forEach(({cell}, at) => cell.replace(written[at]));
      let next = 0;
      const fill = (leaf: unknown) => (leaf instanceof Hole ? this.host.wrap(results[next++], leaf.hostType) : leaf);
      return (result = template instanceof Hole ? fill(template) : mapLeaves(template, fill, true));
    } finally {
      values.release();
      closeScope(outer, result);
    }
  }
}
