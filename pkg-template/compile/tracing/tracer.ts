// One call of a compiled function. It defers the function's ops, and runs them when the function needs a value or returns.
import type {Argument, Export} from '../../core/calls.js';
import {latestType} from '../../core/results.js';
import {nextTensorId, type Tensor} from '../../core/tensor.js';
import type {TraceListener} from '../../core/tracing.js';
import type {Cell} from '../host.js';
import type {Timing} from '../plan/plan.js';
import {callRaw, operandsOf, type Sized} from '../raw.js';
import {glanceAt} from './glance.js';
import type {KnownTrace} from './known-trace.js';
import {Leftovers} from './leftovers.js';
import {Segment, holderOf, type Surroundings} from './segment.js';
import {settle, tensorOf} from './settle.js';
import type {TraceTree} from './tree.js';

/** A trace ends early past either, which bounds the time to plan it and the memory that its inputs hold on to. */
const MOST_VALUES = 1 << 15;
const MOST_GIVEN_UP_BYTES = 256 << 20;

/** How many of a call's traces `explain` lists. */
const MOST_PARTS = 16;

/** One trace of a call, as it ran. */
export interface Part {
  known: KnownTrace;
  outputs: readonly number[];
}

export class Tracer implements TraceListener, Surroundings {
  op: string | undefined;
  segment: Segment;
  readonly parts: Part[] = [];
  /** Whether a call was refused when its trace ran. */
  hasFailed = false;
  /** If present, it gets each tensor whose values JavaScript sees, or depends on. */
  seen: Set<Tensor | undefined> | undefined;
  readonly #firstId = nextTensorId();
  #leftovers: Leftovers | undefined;
  #arguments: ReadonlySet<Tensor | undefined> | undefined;

  constructor(
    readonly tree: TraceTree,
    /** The tensors that hold the values of the function's arguments. */
    readonly findArguments: () => Iterable<Tensor | undefined>,
    readonly timings: Timing[] | undefined,
  ) {
    this.segment = new Segment(this, 0);
  }

  call(exported: Export, args: readonly Argument[]): unknown {
    if (exported.timing === 'immediate') return this.#callNow(exported, args);
    const {valueCount, givenUpBytes} = this.segment;
    if (valueCount >= MOST_VALUES || givenUpBytes >= MOST_GIVEN_UP_BYTES)
      this.#run(operandsOf({exported, args}).map(holderOf));
    return this.segment.defer(exported, args, this.op ?? exported.name);
  }

  read(tensor: Tensor): number {
    const holder = holderOf(tensor);
    this.#require([holder]);
    return this.#handleOf(holder);
  }

  takesOver(handle: number): boolean {
    return this.segment.takesOver(handle);
  }

  assigning(cell: Cell): void {
    const {segment} = this;
    const {value} = cell;
    if (value) segment.assignments.push({cell, old: segment.valueOf(value), type: value, at: segment.valueCount});
  }

  bringIn(tensor: Tensor): void {
    this.#leftovers?.use(tensor);
  }

  isCaptured(tensor: Tensor): boolean {
    this.#arguments ??= new Set(this.findArguments());
    return tensor.id < this.#firstId && !this.#arguments.has(tensor);
  }

  /** Gives every tensor that is still alive its values. */
  finish(): void {
    try {
      this.#run(undefined);
    } finally {
      try {
        this.#leftovers?.wakeAll();
      } finally {
        this.#leftovers?.release();
      }
    }
  }

  #callNow(exported: Export, args: readonly Argument[]): Tensor | Tensor[] {
    const operands = operandsOf({exported, args});
    if (!operands.length) return exported.run(...(args as never[])) as Tensor;
    this.#require(operands.map(holderOf));
    const types: Sized[] = [];
    const handles = callRaw(
      {exported, args},
      (operand) => this.#handleOf(operand),
      () => types.push(latestType()),
    );
    const results = handles.map((handle, at) => tensorOf(handle, types[at]));
    return exported.givesList ? results : results[0];
  }

  /** Computes the tensors' values. One of the open segment may stay deferred, with a handle for its value there. */
  #require(tensors: readonly Tensor[]): void {
    const isOpen = ({handle}: Tensor) => handle < 0 && ~handle >= this.segment.firstNumber;
    if (tensors.some((tensor) => isOpen(tensor) && !this.#glanceAt(tensor))) this.#run(tensors);
    for (const tensor of tensors.filter((each) => !isOpen(each))) {
      this.bringIn(tensor);
      this.seen?.add(tensor);
    }
  }

  #handleOf(tensor: Tensor): number {
    return tensor.handle >= 0 ? tensor.handle : this.segment.handles[this.segment.valueOf(tensor)]!;
  }

  /** Computes a deferred tensor's value without ending the trace, if that is little work. */
  #glanceAt(tensor: Tensor): boolean {
    const {segment} = this;
    const value = segment.valueOf(tensor);
    const sources = segment.handles[value] ? [value] : glanceAt(segment, value);
    for (const source of sources ?? []) this.seen?.add(segment.inputs[source]);
    return !!sources;
  }

  /** Ends the open trace and runs it, for the tensors `wanted` or for all. */
  #run(wanted: readonly Tensor[] | undefined): void {
    const {segment} = this;
    if (!segment.branch.parent) return;
    segment.close();
    if (wanted) this.segment = new Segment(this, segment.firstNumber + segment.valueCount);
    const run = {known: this.tree.traceTo(segment.branch), frame: segment, firstNumber: segment.firstNumber};
    const live = segment.liveTensors();
    const leftovers = wanted && (this.#leftovers ??= new Leftovers(this.timings));
    try {
      const chosen = leftovers ? leftovers.choose(run, segment, live, wanted) : live;
      const outputs = settle(run, chosen, this.timings, {
        live,
        assignments: segment.assignments,
        givenUp: segment.givenUp,
      });
      if (this.parts.length < MOST_PARTS) this.parts.push({known: run.known, outputs});
      leftovers?.keep(run, segment, live);
    } catch (error) {
      this.hasFailed = true;
      for (const tensor of live) if (tensor.handle < 0) tensor.dispose();
      throw error;
    } finally {
      segment.release();
    }
  }
}
