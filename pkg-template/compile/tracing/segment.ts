// The part of one call that makes one trace. It follows the tree of known traces, so that an op which is as expected costs a
// comparison, and never enters wasm.
import type {Argument, Export, Ints} from '../../core/calls.js';
import {refuse} from '../../core/errors.js';
import {recent, track} from '../../core/ownership.js';
import {Tensor, nextTensorId} from '../../core/tensor.js';
import {Variable} from '../../core/variable.js';
import {EXPORTS} from '../../generated/exports.js';
import type {Cell} from '../host.js';
import {bytesOf, mapOperands, operandsOf, releaseAll, type Sized} from '../raw.js';
import {dryRun} from './dry-run.js';
import {sameInts, sameType, type Entry, type Frame} from './trace.js';
import {prefer, type Branch, type TraceTree} from './tree.js';

/** What a segment asks of the call that it is part of. */
export interface Surroundings {
  readonly tree: TraceTree;
  /** The tensor comes from before this segment, and needs a real handle. */
  bringIn(tensor: Tensor): void;
  /** Whether the tensor is from before the call, and none of its arguments. */
  isCaptured(tensor: Tensor): boolean;
}

export interface Assignment {
  cell: Cell;
  /** The value that it had before. */
  old: number;
  type: Sized;
  /** How many values the trace had by then. */
  at: number;
}

/** The tensor that owns the values: a variable's changes when it is assigned. */
export const holderOf = (tensor: Tensor): Tensor => (tensor instanceof Variable ? tensor.value : tensor);

/** By handle: one more than its value in the open segment, or 0. There is one open segment at most. */
const valuesByHandle: number[] = [];

const DIFFERENT = 0;
const LOOSELY_SAME = 1;
const SAME = 2;

/** `shape.slice()` takes several times as long. */
function copyOf(shape: Ints): number[] {
  switch (shape.length) {
    case 0:
      return [];
    case 1:
      return [shape[0]];
    case 2:
      return [shape[0], shape[1]];
    case 3:
      return [shape[0], shape[1], shape[2]];
    default:
      return shape.slice();
  }
}

export class Segment implements Frame {
  branch: Branch;
  valueCount = 0;
  readonly inputs: (Tensor | undefined)[] = [];
  readonly handles: (number | undefined)[] = [];
  changes: Map<Entry, readonly Argument<number>[]> | undefined;
  readonly assignments: Assignment[] = [];
  /** The values that have handles. */
  readonly known: number[] = [];
  /** The values of the inputs that have been disposed of, and their size. */
  readonly givenUp: number[] = [];
  givenUpBytes = 0;
  /** Whether JavaScript has seen a value that comes of random numbers. */
  hasShownDraw = false;
  /** The handles that it must release. */
  readonly #owned: number[] = [];
  readonly #firstId = nextTensorId();

  constructor(
    readonly surroundings: Surroundings,
    /** A deferred tensor's handle is `~(firstNumber + value)`, which tells it from those of earlier segments. */
    readonly firstNumber: number,
  ) {
    this.branch = surroundings.tree.root;
  }

  isSteady(value: number): boolean {
    const input = this.inputs[value]!;
    return !input.isDisposed && this.surroundings.isCaptured(input);
  }

  /** The value that a tensor has in this trace, of which it becomes an input if need be. */
  valueOf(tensor: Tensor): number {
    const value = this.#knownValueOf(tensor);
    return value >= 0 ? value : this.#addInput(holderOf(tensor));
  }

  /** Adds a call to the trace, and gives its results without values. */
  defer(exported: Export, args: readonly Argument[], label: string): Tensor | Tensor[] {
    if (exported === EXPORTS.share) return this.#tensorFor(this.valueOf(args[0] as Tensor), args[0] as Tensor);
    const expected = this.branch.child;
    const isExpected = expected !== undefined && this.#compare(expected, exported, args, label) === SAME;
    this.branch = isExpected ? expected : this.#branchFor(exported, args, label);
    const {results, firstValue} = this.branch;
    this.valueCount += results.length;
    return exported.givesList ? this.#tensorsFor(firstValue, results) : this.#tensorFor(firstValue, results[0]);
  }

  /** The tensors that it has given out, and that are alive and still without values. */
  liveTensors(): Tensor[] {
    const live: Tensor[] = [];
    const stack = recent as Tensor[];
    for (let at = stack.length - 1; at >= 0 && stack[at].id >= this.#firstId; at--)
      if (stack[at].handle < 0) live.push(stack[at]);
    return live.reverse();
  }

  /** Takes over a handle for a value that was computed on the side. */
  learn(value: number, handle: number): void {
    this.handles[value] = handle;
    this.known.push(value);
    this.#owned.push(handle);
  }

  takesOver(handle: number): boolean {
    if (handle >= valuesByHandle.length || !valuesByHandle[handle]) return false;
    this.#owned.push(handle);
    const value = valuesByHandle[handle] - 1;
    this.givenUp.push(value);
    this.givenUpBytes += bytesOf(this.inputs[value]!);
    return true;
  }

  /** No more is added. Its handles last until `release`. */
  close(): void {
    for (const value of this.known) if (this.inputs[value]) valuesByHandle[this.handles[value]!] = 0;
  }

  release(): void {
    releaseAll(this.#owned);
  }

  /** Negative for a tensor that is new to the trace. */
  #knownValueOf({handle}: Tensor): number {
    if (handle < 0) return ~handle - this.firstNumber;
    return handle < valuesByHandle.length ? valuesByHandle[handle] - 1 : -1;
  }

  #tensorsFor(firstValue: number, types: readonly Sized[]): Tensor[] {
    return types.map((type, i) => this.#tensorFor(firstValue + i, type));
  }

  #tensorFor(value: number, {shape, dtype, size}: Sized): Tensor {
    const tensor = new Tensor(copyOf(shape), dtype, size, ~(this.firstNumber + value));
    track(tensor);
    return tensor;
  }

  #addInput(tensor: Tensor): number {
    if (tensor.isDisposed) refuse('an argument is disposed');
    this.surroundings.bringIn(tensor);
    const {handle} = tensor;
    const value = this.valueCount;
    this.branch = this.#branchForInput(tensor);
    this.valueCount++;
    while (valuesByHandle.length <= handle) valuesByHandle.push(0);
    valuesByHandle[handle] = value + 1;
    this.handles[value] = handle;
    this.inputs[value] = tensor;
    this.known.push(value);
    return value;
  }

  #branchForInput(tensor: Tensor): Branch {
    for (let branch = this.branch.child; branch; branch = branch.sibling)
      if (!branch.exported && sameType(branch.results[0], tensor)) return prefer(branch);
    const results = [{dtype: tensor.dtype, shape: [...tensor.shape], size: tensor.size}];
    const entry = {exported: undefined, args: [], results, firstValue: this.valueCount, label: ''};
    return this.surroundings.tree.grow(this.branch, entry);
  }

  #branchFor(exported: Export, args: readonly Argument[], label: string): Branch {
    // New inputs come before the call.
    for (const operand of operandsOf({exported, args})) this.valueOf(operand);
    let results: readonly Sized[] | undefined;
    for (let branch = this.branch.child; branch; branch = branch.sibling) {
      const likeness = this.#compare(branch, exported, args, label);
      if (likeness === DIFFERENT) continue;
      if (likeness === LOOSELY_SAME) {
        // Any number makes a scalar. Other ops may refuse the new arguments, or give another shape for them.
        const expected = branch.results;
        results ??= exported === EXPORTS.scalar ? expected : dryRun({exported, args});
        if (!results.every((type, i) => sameType(type, expected[i]))) continue;
        (this.changes ??= new Map()).set(branch, this.#numbered(exported, args));
      }
      return prefer(branch);
    }
    results ??= dryRun({exported, args});
    const entry = {exported, args: this.#numbered(exported, args), results, firstValue: this.valueCount, label};
    return this.surroundings.tree.grow(this.branch, entry);
  }

  #numbered(exported: Export, args: readonly Argument[]): Argument<number>[] {
    return mapOperands({exported, args}, (operand) => this.valueOf(operand));
  }

  #compare(entry: Entry, exported: Export, args: readonly Argument[], label: string): number {
    if (entry.exported !== exported || entry.label !== label) return DIFFERENT;
    let likeness = SAME;
    for (let i = 0; i < args.length; i++) {
      const given = args[i];
      const expected = entry.args[i];
      if (typeof given !== 'object') {
        if (Object.is(given, expected)) continue;
      } else if (typeof expected !== 'object') {
        if (this.#knownValueOf(given as Tensor) === expected) continue;
      } else if (exported.kinds[i] === 'tensors') {
        if (this.#hasValues(given as Tensor[], expected)) continue;
      } else {
        if (sameInts(given as Ints, expected)) continue;
        if ((given as Ints).length !== expected.length) return DIFFERENT;
      }
      if (!(exported.loose & (1 << i))) return DIFFERENT;
      likeness = LOOSELY_SAME;
    }
    return likeness;
  }

  #hasValues(tensors: readonly Tensor[], values: Ints): boolean {
    if (tensors.length !== values.length) return false;
    for (let i = 0; i < values.length; i++) if (this.#knownValueOf(tensors[i]) !== values[i]) return false;
    return true;
  }
}
