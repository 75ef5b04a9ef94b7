// The traces that a compiled function has met, as a tree in which they share their beginnings.
import {KnownTrace} from './known-trace.js';
import type {Entry} from './trace.js';

/** Past either, the traces that have gone unused longest are forgotten. An entry takes about 300 bytes. */
const MOST_TRACES = 512;
const MOST_ENTRIES = 1 << 17;

/** An entry with its place in the tree. The two are one object, as tracing goes through thousands of them on each call. */
export interface Branch extends Entry {
  /** The root has none, and is no entry. */
  readonly parent: Branch | undefined;
  /** The child that was taken last, from which the others follow as siblings. */
  child: Branch | undefined;
  sibling: Branch | undefined;
  /** The trace that ends here, if one does. */
  known: KnownTrace | undefined;
}

function branchFor({exported, args, results, firstValue, label}: Entry, parent: Branch | undefined): Branch {
  return {
    exported,
    args,
    results,
    firstValue,
    label,
    parent,
    child: undefined,
    sibling: parent?.child,
    known: undefined,
  };
}

function detach(branch: Branch): void {
  const parent = branch.parent!;
  let before = parent.child!;
  if (before === branch) return void (parent.child = branch.sibling);
  while (before.sibling !== branch) before = before.sibling!;
  before.sibling = branch.sibling;
}

/** Makes `branch` the first to be tried next time. */
export function prefer(branch: Branch): Branch {
  const parent = branch.parent!;
  if (parent.child === branch) return branch;
  detach(branch);
  branch.sibling = parent.child;
  parent.child = branch;
  return branch;
}

export class TraceTree {
  readonly root = branchFor({exported: undefined, args: [], results: [], firstValue: 0, label: ''}, undefined);
  /** The ends of the known traces, the most recently used last. */
  readonly #ends = new Set<Branch>();
  #latest: Branch | undefined;
  #entries = 0;

  grow(parent: Branch, entry: Entry): Branch {
    parent.child = branchFor(entry, parent);
    this.#entries++;
    return parent.child;
  }

  /** The trace that ends at `end`. Other branches may be cut off. */
  traceTo(end: Branch): KnownTrace {
    if (end === this.#latest) return end.known!;
    end.known ??= new KnownTrace(entriesTo(end), this.#ends);
    this.#latest = end;
    this.#ends.delete(end);
    this.#ends.add(end);
    for (const oldest of this.#ends) {
      if (oldest === end || (this.#ends.size <= MOST_TRACES && this.#entries <= MOST_ENTRIES)) break;
      this.#forget(oldest);
    }
    return end.known;
  }

  clear(): void {
    this.#latest = undefined;
    for (const end of this.#ends) this.#forget(end);
  }

  #forget(end: Branch): void {
    this.#ends.delete(end);
    end.known!.dispose();
    end.known = undefined;
    for (let branch = end; branch.parent && !branch.known && !branch.child; branch = branch.parent) {
      detach(branch);
      this.#entries--;
    }
  }
}

function entriesTo(end: Branch): Entry[] {
  const entries: Entry[] = [];
  for (let branch = end; branch.parent; branch = branch.parent) entries.push(branch);
  return entries.reverse();
}
