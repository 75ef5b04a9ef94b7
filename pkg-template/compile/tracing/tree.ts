// The traces that a compiled function has met, as a tree in which they share their beginnings.
import {Allowance} from '../plan/payoff.js';
import {KnownTrace} from './known-trace.js';
import type {Entry} from './trace.js';

/** Past either, the traces that have gone unused longest are forgotten. An entry takes about 300 bytes. */
const MOST_TRACES = 512;
const MOST_ENTRIES = 1 << 17;

export interface Branch {
  /** The root has neither. */
  readonly entry: Entry | undefined;
  readonly parent: Branch | undefined;
  /** The latest to be taken comes first. */
  readonly children: Branch[];
  /** The trace that ends here, if one does. */
  known: KnownTrace | undefined;
}

export class TraceTree {
  readonly root: Branch = {entry: undefined, parent: undefined, children: [], known: undefined};
  readonly #allowance = new Allowance();
  /** The ends of the known traces, the most recently used last. */
  readonly #ends = new Set<Branch>();
  #latest: Branch | undefined;
  #entries = 0;

  grow(parent: Branch, entry: Entry): Branch {
    const branch = {entry, parent, children: [], known: undefined};
    parent.children.unshift(branch);
    this.#entries++;
    return branch;
  }

  /** The trace that ends at `end`. Other branches may be cut off. */
  traceTo(end: Branch): KnownTrace {
    if (end === this.#latest) return end.known!;
    end.known ??= new KnownTrace(entriesTo(end), this.#allowance);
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
    for (let branch = end; branch.parent && !branch.known && !branch.children.length; branch = branch.parent) {
      const siblings = branch.parent.children;
      siblings.splice(siblings.indexOf(branch), 1);
      this.#entries--;
    }
  }
}

function entriesTo(end: Branch): Entry[] {
  const entries: Entry[] = [];
  for (let branch = end; branch.entry; branch = branch.parent!) entries.push(branch.entry);
  return entries.reverse();
}
