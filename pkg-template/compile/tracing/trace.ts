// A *trace* is the list of what a function did up to its end, or up to a point where it needed values. It numbers its *values* in
// the order in which they appear, and holds no tensor, so it serves every call that has the same structure.
import type {Argument, Export, Ints} from '../../core/calls.js';
import type {Tensor} from '../../core/tensor.js';
import type {Call, Sized, Typed} from '../raw.js';

/** A call of an export, with the number of a value for each tensor. Without an export, it is the first use of an *input*. */
export interface Entry {
  readonly exported: Export | undefined;
  readonly args: readonly Argument<number>[];
  /** The values that it adds, which are numbered from `firstValue` on. */
  readonly results: readonly Sized[];
  readonly firstValue: number;
  /** The op that the user called. */
  readonly label: string;
}

export type CallEntry = Entry & Call<number>;

export type Trace = readonly Entry[];

export const isCall = (entry: Entry): entry is CallEntry => entry.exported !== undefined;

/** The arguments of the entries whose loose parameters were not as the trace has them. */
export type Changes = ReadonlyMap<Entry, readonly Argument<number>[]>;

/** What one call of a function adds to its trace. */
export interface Frame {
  /** By value: each input. It may have been disposed of since. */
  readonly inputs: readonly (Tensor | undefined)[];
  /** By value: a handle for each input, and for any other value that has been computed. */
  readonly handles: readonly (number | undefined)[];
  readonly changes: Changes | undefined;
  /** Whether the input with this value may well be the same tensor in the next call, as a weight is. */
  isSteady(value: number): boolean;
}

/** The call that `entry` stands for in a frame with these changes. */
export function callIn(changes: Changes | undefined, entry: CallEntry): Call<number> {
  const args = changes?.get(entry);
  return args ? {exported: entry.exported, args} : entry;
}

export function sameInts(a: Ints, b: Ints): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

export const sameType = (a: Typed, b: Typed): boolean => a.dtype === b.dtype && sameInts(a.shape, b.shape);

function sameArguments(a: readonly Argument<number>[], b: readonly Argument<number>[]): boolean {
  return a.every((first, i) => {
    const second = b[i];
    if (typeof first !== 'object' || typeof second !== 'object') return Object.is(first, second);
    return sameInts(first, second);
  });
}

/** The entries whose arguments differ between two frames. */
export function differences(a: Changes | undefined, b: Changes | undefined): Entry[] {
  const differing: Entry[] = [];
  for (const [entry, args] of a ?? []) if (!sameArguments(args, b?.get(entry) ?? entry.args)) differing.push(entry);
  for (const entry of b?.keys() ?? []) if (!a?.has(entry)) differing.push(entry);
  return differing;
}
