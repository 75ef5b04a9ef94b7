// The part of one call that makes one trace. It follows the tree of known traces, so that an op which is as expected costs a
// comparison, and never enters wasm.
import type {Argument, Export, Ints} from '../../core/calls.js';
import {refuse} from '../../core/errors.js';
import {track} from '../../core/ownership.js';
import {Tensor} from '../../core/tensor.js';
import {Variable} from '../../core/variable.js';
import {EXPORTS} from '../../generated/exports.js';
import type {Cell} from '../host.js';
import {bytesOf, mapOperands, releaseAll, type Sized} from '../raw.js';
import {dryRun} from './dry-run.js';
import {sameInts, sameType, type Entry, type Frame} from './trace.js';
import type {Branch, TraceTree} from './tree.js';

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

const [DIFFERENT, LOOSELY_SAME, SAME] = [0, 1, 2];

function take(branches: Branch[], at: number): Branch {
  if (at > 0) branches.unshift(...branches.splice(at, 1));
  return branches[0];
}

export class Segment implements Frame {
  branch: Branch;
  valueCount = 0;
  readonly inputs: (Tensor | undefined)[] = [];
  readonly handles: (number | undefined)[] = [];
  changes: Map<Entry, readonly Argument<number>[]> | undefined;
  /** The tensors that it has given out without values. Some have been disposed of. */
  readonly deferred: Tensor[] = [];
  readonly assignments: Assignment[] = [];
  /** The values that have handles. */
  readonly known: number[] = [];
  /** The values of the inputs that have been disposed of, and their size. */
  readonly givenUp: number[] = [];
  givenUpBytes = 0;
  /** The handles that it must release. */
  readonly #owned: number[] = [];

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
    const {handle} = tensor;
    const value = handle < 0 ? ~handle - this.firstNumber : (valuesByHandle[handle] || 0) - 1;
    return value >= 0 ? value : this.#addInput(holderOf(tensor));
  }

  /** Adds a call to the trace, and gives its results without values. */
  defer(exported: Export, args: readonly Argument[], label: string): Tensor | Tensor[] {
    if (exported === EXPORTS.share) return this.#tensorFor(this.valueOf(args[0] as Tensor), args[0] as Tensor);
    const {kinds} = exported;
    // New inputs come before the call.
    for (let i = 0; i < kinds.length; i++) {
      if (kinds[i] === 'tensor' && args[i]) this.valueOf(args[i] as Tensor);
      else if (kinds[i] === 'tensors') for (const operand of args[i] as Tensor[]) this.valueOf(operand);
    }
    this.branch = this.#branchFor(exported, args, label);
    const {results, firstValue} = this.branch.entry!;
    this.valueCount += results.length;
    if (!exported.givesList) return this.#tensorFor(firstValue, results[0]);
    return results.map((type, i) => this.#tensorFor(firstValue + i, type));
  }

  /** Takes over a handle for a value that was computed on the side. */
  learn(value: number, handle: number): void {
    this.handles[value] = handle;
    this.known.push(value);
    this.#owned.push(handle);
  }

  takesOver(handle: number): boolean {
    if (!valuesByHandle[handle]) return false;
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

  #tensorFor(value: number, {shape, dtype, size}: Sized): Tensor {
    const tensor = new Tensor(shape.slice(), dtype, size, ~(this.firstNumber + value));
    track(tensor);
    this.deferred.push(tensor);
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
    const {children} = this.branch;
    for (let at = 0; at < children.length; at++) {
      const {exported, results} = children[at].entry!;
      if (!exported && sameType(results[0], tensor)) return take(children, at);
    }
    const results = [{dtype: tensor.dtype, shape: [...tensor.shape], size: tensor.size}];
    const entry = {exported: undefined, args: [], results, firstValue: this.valueCount, label: ''};
    return this.surroundings.tree.grow(this.branch, entry);
  }

  #branchFor(exported: Export, args: readonly Argument[], label: string): Branch {
    const {children} = this.branch;
    let results: Sized[] | undefined;
    for (let at = 0; at < children.length; at++) {
      const entry = children[at].entry!;
      const likeness = entry.exported === exported && entry.label === label ? this.#compare(entry, args) : DIFFERENT;
      if (likeness === DIFFERENT) continue;
      if (likeness === LOOSELY_SAME) {
        // Any number makes a scalar. Other ops may refuse the new arguments, or give another shape for them.
        results ??= exported === EXPORTS.scalar ? [...entry.results] : dryRun({exported, args});
        if (!results.every((type, i) => sameType(type, entry.results[i]))) continue;
        (this.changes ??= new Map()).set(entry, this.#numbered(exported, args));
      }
      return take(children, at);
    }
    results ??= dryRun({exported, args});
    const entry = {exported, args: this.#numbered(exported, args), results, firstValue: this.valueCount, label};
    return this.surroundings.tree.grow(this.branch, entry);
  }

  #numbered(exported: Export, args: readonly Argument[]): Argument<number>[] {
    return mapOperands({exported, args}, (operand) => this.valueOf(operand));
  }

  #compare(entry: Entry, args: readonly Argument[]): number {
    const {kinds, loose} = entry.exported!;
    let likeness = SAME;
    for (let i = 0; i < kinds.length; i++) {
      const kind = kinds[i];
      const given = args[i];
      const expected = entry.args[i];
      if (kind === 'tensor') {
        if ((given && this.valueOf(given as Tensor)) !== expected) return DIFFERENT;
      } else if (kind === 'tensors') {
        if (!this.#hasValues(given as Tensor[], expected as Ints)) return DIFFERENT;
      } else if (kind === 'list' ? !sameInts(given as Ints, expected as Ints) : !Object.is(given, expected)) {
        const hasSameLength = kind !== 'list' || (given as Ints).length === (expected as Ints).length;
        if (!(loose & (1 << i)) || !hasSameLength) return DIFFERENT;
        likeness = LOOSELY_SAME;
      }
    }
    return likeness;
  }

  #hasValues(tensors: readonly Tensor[], values: Ints): boolean {
    if (tensors.length !== values.length) return false;
    for (let i = 0; i < values.length; i++) if (this.valueOf(tensors[i]) !== values[i]) return false;
    return true;
  }
}
