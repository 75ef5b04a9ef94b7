// A trace as steps that run in one call into wasm.
import type {Ints} from '../../core/calls.js';
import {viewOf} from '../../core/heap.js';
import {EXPORTS} from '../../generated/exports.js';
import * as wasm from '../../generated/wasm.js';
import {callbacks} from '../../runtime/callbacks.js';
import {Modules} from '../loops/module.js';
import {optimise} from '../passes/index.js';
import {callRaw, releaseAll, uploadRaw} from '../raw.js';
import {callIn, type Entry, type Frame, type Trace} from '../tracing/trace.js';
import {encode, type Patch} from './encode.js';
import {explain, nameOf} from './explain.js';
import {Reliance} from './folded.js';
import {Literals} from './literals.js';
import {stepsFor, type Step} from './steps.js';

/** One step of a call that was profiled. */
export interface Timing {
  /** As `explain` lists it. */
  name: string;
  milliseconds: number;
}

/** What a run needs to know beside its frame. */
export interface Occasion {
  /** If present, the steps are timed and added to it. */
  timings: Timing[] | undefined;
  /** Gives the handles of the inputs that nothing will read after this run, and that may therefore be overwritten. */
  findSpent?(): number[];
}

export class Plan {
  readonly #reliance = new Reliance();
  readonly #modules = new Modules();
  readonly #literals = new Literals();
  /** The handles of its numbers and its lists. */
  readonly #program: number[] = [];
  readonly #steps: readonly Step[];
  /** The values of the inputs that it takes, in order. */
  readonly #inputs: readonly number[];
  readonly #patches: readonly Patch[];
  readonly #writesInPlace: boolean;
  readonly #peakBytes: number;

  /** It serves any frame whose loose arguments are those of `frame`, apart from the entries that are `varying`. */
  constructor(
    trace: Trace,
    readonly outputs: readonly number[],
    frame: Frame,
    varying: ReadonlySet<Entry>,
  ) {
    try {
      const {changes, isSteady} = frame;
      const graph = optimise(trace, outputs, {changes, varying, isSteady, ...this.#reliance.on(frame)});
      this.#steps = stepsFor(graph, this.#modules);
      const encoded = encode(this.#steps, graph.outputs, (node) => this.#literals.handleOf(node));
      this.#program.push(uploadRaw(encoded.numbers, 'float64'));
      this.#program.push(uploadRaw(encoded.lists, 'int32'));
      this.#inputs = encoded.inputs;
      this.#patches = encoded.patches;
      this.#writesInPlace = encoded.writesInPlace;
      this.#peakBytes = encoded.peakBytes;
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  /** The inputs from which it has computed something beforehand. */
  get foldedInputs(): number[] {
    return this.#reliance.inputs;
  }

  /** Whether the heap has taken some of that back. */
  get isEvicted(): boolean {
    return this.#reliance.isEvicted;
  }

  /** Those of the folded inputs that are other tensors in this frame, if there are any. */
  changedInputs(frame: Frame): number[] | undefined {
    return this.#reliance.changedIn(frame);
  }

  /** New handles for the outputs. If it fails, the inputs are as they were. */
  run(frame: Frame, {timings, findSpent}: Occasion): number[] {
    if (this.#patches.length) this.#patch(frame);
    const [numbers, lists] = this.#program;
    const inputs = this.#inputs.map((value) => frame.handles[value]!);
    const spent = (this.#writesInPlace && findSpent?.()) || [];
    const ends = timings && [performance.now()];
    if (ends) callbacks.stepEnded = () => void ends.push(performance.now());
    let handles: number[] | undefined;
    try {
      handles = callRaw(
        {exported: ends ? EXPORTS.replay_timed : EXPORTS.replay, args: [numbers, lists, inputs, spent]},
        Number,
      );
    } finally {
      if (spent.length) wasm.end_writes(!!handles);
    }
    if (handles.length > this.outputs.length) releaseAll(handles.splice(this.outputs.length));
    if (ends) this.#report(ends, timings);
    return handles;
  }

  explain(): string {
    return explain(this.#steps, this.#peakBytes, this.#modules.canGenerate);
  }

  dispose(): void {
    releaseAll(this.#program.splice(0));
    this.#literals.release();
    this.#modules.release();
    this.#reliance.release();
  }

  /** Writes this frame's loose arguments into the program. */
  #patch({changes}: Frame): void {
    const [numbers, lists] = this.#program.map(wasm.address_of);
    for (const {entry, parameter, at} of this.#patches) {
      const argument = callIn(changes, entry).args[parameter];
      if (typeof argument === 'number') viewOf('float64', numbers + 8 * at, 1)[0] = argument;
      else (viewOf('int32', lists + 4 * at, (argument as Ints).length) as Int32Array).set(argument as Ints);
    }
  }

  #report(ends: readonly number[], timings: Timing[]): void {
    this.#steps.forEach((step, at) => {
      const name = nameOf(step);
      if (name) timings.push({name, milliseconds: ends[at + 1] - ends[at]});
    });
  }
}
