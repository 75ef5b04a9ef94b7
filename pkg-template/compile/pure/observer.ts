// Watches one traced call of a pure function, for what a replay would need in order to do the same.
import {Refusal} from '../../core/errors.js';
import {nextTensorId, type Tensor} from '../../core/tensor.js';
import type {Cell, Host, HostTensor} from '../host.js';
import {bytesOf, type Sized, type Typed} from '../raw.js';
import {mapLeaves} from '../structure.js';
import type {Segment} from '../tracing/segment.js';
import type {Changes} from '../tracing/trace.js';
import type {Tracer} from '../tracing/tracer.js';
import type {Signature} from './signature.js';
import {holdUpload, releaseUploads, type Source} from './source.js';

/** Each signature keeps a copy of what the function uploads, so a function that uploads more goes on being traced. */
const MOST_UPLOADED_BYTES = 16 << 20;

/** Where a result's structure holds a tensor. */
export class Hole {
  constructor(
    readonly value: number,
    /** That of the value, and that of the host's tensor. */
    readonly type: Sized,
    readonly hostType: Typed,
  ) {}
}

export interface Observation {
  sources: Source[];
  changes: Changes | undefined;
  /** The values of the inputs that may well stay the same. */
  steady: Set<number>;
  /** Whether each variable that it reads is trained, which decides what an optimizer does. */
  trainable: [Cell, boolean][];
  template: unknown;
  holes: Hole[];
  /** The last value of each variable that was assigned. */
  writes: {cell: Cell; value: number; type: Sized}[];
}

const typeOf = ({dtype, shape, size}: Sized): Sized => ({dtype, shape: [...shape], size});

export class Observer<T extends HostTensor> {
  /** Absent if the call did something that a replay would not. */
  observation: Observation | undefined;
  readonly #firstId = nextTensorId();
  /** The variables whose values a tensor held when the call began. */
  readonly #cellsOf: (holder: Tensor) => Cell[];
  readonly #seen = new Set<Tensor | undefined>();

  constructor(
    readonly host: Host<T>,
    readonly signature: Signature<T>,
    tracer: Tracer,
  ) {
    this.#cellsOf = host.variableFinder();
    tracer.seen = this.#seen;
  }

  /** The function has returned `result`, and its trace has yet to run. */
  observe({segment}: Tracer, result: unknown): void {
    const mayBranch = segment.firstNumber > 0 || segment.hasShownDraw || this.#dependsOnValues();
    if (mayBranch || this.signature.tensors.some(({isDisposed}) => isDisposed)) return;
    const given = new Set<Tensor | undefined>();
    const holes: Hole[] = [];
    let isPlain = true;
    const toHole = (leaf: unknown) => {
      const held = this.host.isTensor(leaf) && !leaf.isDisposed ? this.host.valueOf(leaf) : undefined;
      // A replay cannot make a variable.
      isPlain &&= held ? !this.host.isVariable(leaf as T) : Object(leaf) !== leaf;
      if (!held) return leaf;
      given.add(held);
      holes.push(new Hole(segment.valueOf(held), typeOf(held), typeOf(leaf as Sized)));
      return holes.at(-1);
    };
    const template = mapLeaves(result, toHole, true);
    const writes: Observation['writes'] = [];
    for (const cell of new Set(segment.assignments.map((assignment) => assignment.cell))) {
      const held = cell.value;
      if (!held || held.isDisposed) return;
      given.add(held);
      writes.push({cell, value: segment.valueOf(held), type: typeOf(held)});
    }
    const keepsTensor = segment.liveTensors().some((tensor) => !given.has(tensor));
    const sources = isPlain && !keepsTensor && this.#sourcesOf(segment);
    if (!sources) return;
    const steady = new Set(sources.map(({value}) => value).filter((value) => segment.isSteady(value)));
    const trainable = sources.flatMap(({cells}) => cells.map((cell): [Cell, boolean] => [cell, cell.trainable]));
    this.observation = {sources, changes: segment.changes, steady, trainable, template, holes, writes};
  }

  /** Frees what it holds, unless its observation has been taken. */
  release(): void {
    releaseUploads(this.observation?.sources ?? []);
  }

  #dependsOnValues(): boolean {
    const varies = (tensor: Tensor) => this.#cellsOf(tensor).length > 0 || this.signature.values.includes(tensor);
    return [...this.#seen].some((tensor) => tensor && varies(tensor));
  }

  #sourcesOf({inputs, handles, known}: Segment): Source[] | undefined {
    const values = known.filter((value) => inputs[value]);
    const uploads = values.filter((value) => inputs[value]!.id >= this.#firstId);
    if (uploads.reduce((sum, value) => sum + bytesOf(inputs[value]!), 0) > MOST_UPLOADED_BYTES) return;
    const sources: Source[] = [];
    try {
      for (const value of values) sources.push(this.#sourceOf(value, inputs[value]!, handles[value]!));
      return sources;
    } catch (error) {
      releaseUploads(sources);
      // The call itself goes on without the memory for this.
      if (!(error instanceof Refusal)) throw error;
    }
  }

  #sourceOf(value: number, input: Tensor, handle: number): Source {
    const isUpload = input.id >= this.#firstId;
    return {
      value,
      type: typeOf(input),
      argumentIndices: this.signature.values.flatMap((each, index) => (each === input ? [index] : [])),
      cells: this.#cellsOf(input),
      captured: isUpload ? undefined : input,
      uploaded: isUpload ? holdUpload(handle, input) : undefined,
    };
  }
}
