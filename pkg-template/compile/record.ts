// Builds the graph of a function while that runs once on real tensors.
import {area} from '../core/boundary.js';
import {Refusal} from '../core/errors.js';
import {wordsTo} from '../core/heap.js';
import {recording, type Listener} from '../core/recording.js';
import type {Tensor} from '../core/tensor.js';
import * as wasm from '../generated/wasm.js';
import {observing, tensorsOf, type Argument, type Call, type ExportName, type Op} from './calls.js';
import {Graph, Varies, handleOf, type Node, type Shape} from './graph.js';
import {lower} from './lower.js';

/** The exports whose results' shapes depend on the values of a tensor. */
const SHAPED_BY_VALUES = new Set<ExportName>([
  'boolean_mask',
  'ragged_gather',
  'ragged_range',
  'ragged_to_dense',
  'set_difference',
  'sparse_fill_empty_rows',
  'sparse_segment',
  'suppress',
  'true_points',
  'unique',
]);

/** The exports that can stretch small constants into a huge one, which is better recomputed in a fused loop than kept. */
const STRETCHING = new Set<ExportName>(['binary', 'broadcast_to', 'power', 'select', 'tile']);
const MOST_FOLDED_ELEMENTS = 1 << 18;

/** A call that has begun, with handles for its tensors. */
interface Pending extends Call<number> {
  label: string;
  results: Tensor[];
  /** Set when the first result arrives, unless the results are constants. */
  call?: Call<Node>;
}

export class Recorder implements Listener {
  op: string | undefined;
  readonly graph = new Graph();
  /** The lists that hold the states of unseeded generators. */
  readonly freshStates = new Set<Shape>();
  /** Why the function cannot be replayed. */
  obstacle: string | undefined;
  /** By handle. Any other tensor is a constant that has not been used yet. */
  readonly #nodes: (Node | undefined)[] = [];
  /** The tensors that the function was given, and those that it has made. */
  readonly #arguments: Tensor[] = [];
  #made: Tensor[] = [];
  #pending: Pending | undefined;
  #freshWords: string[] = [];

  run<T>(body: () => T): T {
    recording.listener = this;
    try {
      return observing((op, numbers) => this.#begin(op, numbers), body);
    } finally {
      recording.listener = undefined;
    }
  }

  /** Makes `tensor`, which nothing else refers to, stand for a new input. Only state, such as a variable, may outlive the call. */
  addInput(tensor: Tensor, isState: boolean): Node {
    this.#finish();
    const node = this.graph.append({kind: 'input'}, {dtype: tensor.dtype, shape: [...tensor.shape]});
    node.varies = isState ? Varies.byState : Varies.byCall;
    if (!isState) this.#arguments.push(tensor);
    // The function has not begun yet.
    this.#made = [];
    return (this.#nodes[tensor.handle] = node);
  }

  nodeOf(tensor: Tensor): Node {
    this.#finish();
    return this.#nodeFor(tensor.handle);
  }

  /** Whether the function has kept a tensor, apart from those `expected`. Even a constant may be state, such as a counter. */
  hasSurvivor(expected: ReadonlySet<Tensor>): boolean {
    return this.#made.concat(this.#arguments).some((tensor) => !tensor.isDisposed && !expected.has(tensor));
  }

  giveUp(reason: string): void {
    this.obstacle ??= reason;
  }

  drawsAfresh(words: readonly number[]): void {
    this.#freshWords.push(`${Int32Array.from(words)}`);
  }

  read(tensor: Tensor, caller: string): void {
    this.#finish();
    if (this.#nodes[tensor.handle]?.varies) {
      this.giveUp(`${this.op ?? caller} reads values that can change from call to call`);
    }
  }

  made(tensor: Tensor): void {
    this.#nodes[tensor.handle] = undefined;
    this.#made.push(tensor);
    const pending = this.#pending;
    if (pending?.results.push(tensor) !== 1) return;
    // The operands are still alive now, but may not be when the next call begins.
    const {op, args} = pending;
    const handles = tensorsOf(pending);
    const isConstant = (handle: number) => !this.#nodes[handle] || handleOf(this.#nodes[handle]);
    const isHuge = tensor.size > MOST_FOLDED_ELEMENTS && STRETCHING.has(op.name);
    if (!this.#isFresh(args) && handles.every(isConstant)) {
      if (!isHuge || handles.some((handle) => this.#nodeFor(handle).size === tensor.size)) return;
    }
    const nodes = args.map((argument, i) => {
      if (op.kinds[i] === 't') return argument ? this.#nodeFor(argument as number) : undefined;
      return op.kinds[i] === 'h' ? (argument as number[]).map((handle) => this.#nodeFor(handle)) : argument;
    });
    pending.call = {op, args: nodes};
    if (SHAPED_BY_VALUES.has(op.name) && handles.some((handle) => this.#nodeFor(handle).varies)) {
      this.giveUp(`the shape that ${pending.label} gives depends on values that can change from call to call`);
    }
  }

  #isFresh(args: readonly unknown[]): boolean {
    return this.freshStates.size > 0 && args.some((argument) => this.freshStates.has(argument as Shape));
  }

  #begin(op: Op, numbers: Float64Array): true {
    const args: Argument<number>[] = [];
    for (let i = 0; i < numbers.length; i++) {
      args[i] = numbers[i];
      if (op.kinds[i] !== 'l' && op.kinds[i] !== 'h') continue;
      const [words, at] = [wordsTo(area.start + area.used), area.start + numbers[i]];
      const items: number[] = (args[i] = []);
      for (let item = 1; item <= words[at]; item++) items.push(words[at + item]);
      if (this.#freshWords.length && this.#freshWords.includes(`${items}`)) this.freshStates.add(items);
    }
    this.#freshWords = [];
    // The graph's own calls use the area too.
    const lists = wordsTo(area.start + area.used).slice(area.start, area.start + area.used);
    this.#finish();
    wordsTo(area.start + lists.length).set(lists, area.start);
    this.#pending = {op, args, label: this.op ?? op.name, results: []};
    return true;
  }

  /** Adds the pending call to the graph. Only now is it certain that all its results have arrived. */
  #finish(): void {
    const pending = this.#pending;
    this.#pending = undefined;
    if (!pending?.call) return;
    const {call, results, label} = pending;
    this.graph.label = label;
    const types = results.map(({dtype, shape}) => ({dtype, shape: [...shape]}));
    try {
      const nodes = this.unobserved(() => lower(this.graph, call, types, this.#isFresh(call.args)));
      results.forEach((tensor, i) => tensor.handle && (this.#nodes[tensor.handle] = nodes[i]));
    } catch (error) {
      // The call itself succeeded, so a lack of memory for folding constants only ends the recording.
      this.giveUp(`${label} could not be recorded (${error})`);
      if (!(error instanceof Refusal)) throw error;
    }
  }

  #nodeFor(handle: number): Node {
    return (this.#nodes[handle] ??= this.unobserved(() => this.graph.constant(wasm.share(handle))));
  }

  /** For the graph's own calls into wasm, whose lists must not stay in the area. */
  unobserved<T>(body: () => T): T {
    return observing(undefined, body);
  }
}
