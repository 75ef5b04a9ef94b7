// The steps that gather elements into batches and take batches apart.
import {op} from '../core/op.js';
import {collate} from './collate.js';
import {Rows, toTensors} from './components.js';
import {Deque} from './deque.js';
import {discard} from './element.js';
import {END, after, readWhile, type Source, type Step} from './pass.js';

/** Groups consecutive elements, and gives what `combine` makes of each group. */
export function batch(source: Source, size: number, keepShort: boolean, combine: (group: unknown[]) => unknown): Step {
  let group: unknown[] = [];
  const add = (element: unknown): boolean => group.push(element) < size;
  function release(): void {
    for (const element of group) discard(element);
    group = [];
  }
  function finish(): unknown {
    const result = group.length === size || (keepShort && group.length) ? combine(group) : END;
    release();
    return result;
  }
  return {next: () => after(readWhile(source, add), finish), release};
}

/** Gives the rows of each element. `name` is the step's, for errors. */
export function unbatch(source: Source, name: string): Step {
  let rows: Rows | undefined;
  const convert = op(name, (element: unknown): unknown => {
    const tensors = toTensors(element);
    rows = new Rows(tensors);
    return tensors;
  });
  function isEmpty(element: unknown): boolean {
    rows?.dispose();
    try {
      convert(element);
    } finally {
      discard(element);
    }
    return !rows?.left;
  }
  const take = op(name, (): unknown => (rows?.left ? rows.take() : END));
  return {next: () => (rows?.left ? take() : after(readWhile(source, isEmpty), take)), release: () => rows?.dispose()};
}

const stackWindow = op('slidingWindow', collate);

export function slidingWindow(source: Source, size: number, shift: number, stride: number): Step {
  const span = (size - 1) * stride + 1;
  const buffer = new Deque<unknown>();
  /** The elements that lie between the last window and the next. */
  let gap = 0;
  function add(element: unknown): boolean {
    if (gap === 0) {
      buffer.push(element);
    } else {
      discard(element);
      gap--;
    }
    return buffer.length < span;
  }
  function finish(): unknown {
    if (buffer.length < span) return END;
    const window = stackWindow(Array.from({length: size}, (_, i) => buffer.at(i * stride)));
    for (gap = shift; gap > 0 && buffer.length; gap--) discard(buffer.shift());
    return window;
  }
  return {next: () => after(readWhile(source, add), finish), release: () => buffer.drain().forEach(discard)};
}
