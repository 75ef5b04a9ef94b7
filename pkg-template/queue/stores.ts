// Where a queue keeps its elements, which decides the order in which they leave.
import type {Tensor} from '../core/tensor.js';
import {Deque} from '../data/deque.js';
import {takeRandom} from '../data/random.js';

export interface Store {
  readonly length: number;
  add(element: Tensor[]): void;
  /** Removes the next element, which must exist. */
  take(): Tensor[];
  /** Undoes the latest `take` that has not been undone. */
  restore(element: Tensor[]): void;
  /** Whether a call for `wanted` more elements may take one now, while the queue is open. */
  offers(wanted: number): boolean;
}

export function fifoStore(): Store {
  const elements = new Deque<Tensor[]>();
  return {
    get length() {
      return elements.length;
    },
    add: (element) => elements.push(element),
    take: () => elements.shift(),
    restore: (element) => elements.unshift(element),
    offers: () => elements.length > 0,
  };
}

export function shuffleStore(minAfterDequeue: number, random: () => number): Store {
  const elements: Tensor[][] = [];
  const add = (element: Tensor[]): void => void elements.push(element);
  return {
    get length() {
      return elements.length;
    },
    add,
    take: () => takeRandom(elements, random),
    restore: add,
    offers: () => elements.length > minAfterDequeue,
  };
}

interface Ranked {
  element: Tensor[];
  priority: bigint;
  /** Breaks ties. */
  turn: number;
}

const precedes = (a: Ranked, b: Ranked): boolean =>
  a.priority === b.priority ? a.turn < b.turn : a.priority < b.priority;

/** A binary heap, ordered by each element's first component. */
export function priorityStore(): Store {
  const heap: Ranked[] = [];
  let [latest, earliest] = [0, 0];

  function insert(element: Tensor[], turn: number): void {
    const entry = {element, priority: element[0].view()[0] as bigint, turn};
    let at = heap.length;
    while (at > 0 && precedes(entry, heap[(at - 1) >> 1])) {
      heap[at] = heap[(at - 1) >> 1];
      at = (at - 1) >> 1;
    }
    heap[at] = entry;
  }
  function take(): Tensor[] {
    const {element} = heap[0];
    const last = heap.pop()!;
    let at = 0;
    for (let child = 1; child < heap.length; child = 2 * at + 1) {
      if (child + 1 < heap.length && precedes(heap[child + 1], heap[child])) child++;
      if (!precedes(heap[child], last)) break;
      heap[at] = heap[child];
      at = child;
    }
    if (heap.length) heap[at] = last;
    return element;
  }
  return {
    get length() {
      return heap.length;
    },
    add: (element) => insert(element, ++latest),
    take,
    restore: (element) => insert(element, --earliest),
    // A batch waits until all its elements are here. Taken as they arrived, they would not be in order of priority.
    offers: (wanted) => heap.length >= wanted,
  };
}
