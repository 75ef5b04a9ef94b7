// Batching sees an element as lists and objects of components: tensors, or plain values that could each be one.
import {asTensor} from '../core/convert.js';
import {describe, expected, refuse} from '../core/errors.js';
import {Tensor} from '../core/tensor.js';
import {nestingOf} from '../core/upload.js';
import {copySliceToElement} from '../ops/layout/batch.js';
import {bounded, deeper, discard, isRecord, mapTensors, share, type Container} from './element.js';

/**
 * Whether `value` is a list of components. An array of plain values counts as one component instead, unless its items
 * differ in rank, as a vector and its label do.
 */
function isList(value: unknown, depth: number): value is unknown[] {
  if (!Array.isArray(value) || !bounded(value).some((item) => typeof item === 'object')) return false;
  const rank = nestingOf(value[0]).length;
  return value.some(
    (item) =>
      item instanceof Tensor || isRecord(item) || isList(item, deeper(depth)) || nestingOf(item).length !== rank,
  );
}

/** Gives the part of an option that belongs to the child `key` of the container at `path`. */
type Narrow<Option> = (option: Option, container: object, key: string | number, path: string) => Option;

/**
 * Walks elements of one structure together, and gives that structure with `combine` of each component's values.
 * `option` is narrowed on the way down.
 */
export function combineComponents<Option>(
  elements: readonly unknown[],
  combine: (values: readonly unknown[], path: string, option: Option) => unknown,
  option?: Option,
  narrow?: Narrow<Option>,
): unknown {
  const walk = (values: readonly unknown[], path: string, part: Option, depth: number): unknown => {
    const first = values[0];
    const list = isList(first, depth);
    if (!list && !isRecord(first)) return combine(values, path, part);
    const keys = Object.keys(first);
    for (const value of values) {
      const alike = list
        ? Array.isArray(value) && value.length === keys.length
        : isRecord(value) && hasExactly(value, keys);
      if (!alike) refuse(`${path} is ${outline(first)} in one element, but ${outline(value)} in another`);
    }
    const child = (key: string | number): unknown =>
      walk(
        values.map((value) => (value as Container)[key]),
        list ? `${path}[${key}]` : `${path}.${key}`,
        narrow ? narrow(part, first, key, path) : part,
        deeper(depth),
      );
    return list ? first.map((_, i) => child(i)) : Object.fromEntries(keys.map((key) => [key, child(key)]));
  };
  return walk(elements, 'element', option as Option, 0);
}

function hasExactly(record: Container, keys: string[]): boolean {
  const own = Object.keys(record);
  return own.length === keys.length && keys.every((key, i) => own[i] === key || Object.hasOwn(record, key));
}

function outline(value: unknown): string {
  if (Array.isArray(value)) return `a list of ${value.length}`;
  return isRecord(value) ? `an object with keys ${describe(Object.keys(value))}` : describe(value);
}

/** The length of axis 0, which all the components must share. */
export function rowCount(batch: unknown): number {
  let first: {rows: number; path: string} | undefined;
  combineComponents([batch], ([value], path) => {
    const rows = (value instanceof Tensor ? value.shape : nestingOf(value))[0];
    if (rows === undefined)
      refuse(`${path} must have rows, got ${value instanceof Tensor ? 'a scalar' : describe(value)}`);
    first ??= {rows, path};
    if (rows !== first.rows) refuse(`${path} has ${rows} rows, but ${first.path} has ${first.rows}`);
  });
  return first ? first.rows : expected('element', 'a tensor, or a list or object of tensors', batch);
}

/** `element` with a new tensor for each component. It must be called within an op, which frees them after an error. */
export function toTensors(element: unknown): unknown {
  return combineComponents([element], ([value], path) =>
    value instanceof Tensor ? share(value) : asTensor(value, path),
  );
}

/** Hands out the rows of a batch of tensors, which it owns, copying each when it is asked for. */
export class Rows<T = unknown> {
  readonly #batch: T;
  readonly #count: number;
  taken = 0;

  constructor(batch: T) {
    this.#count = rowCount(batch);
    this.#batch = batch;
  }

  get left(): number {
    return this.#count - this.taken;
  }

  /** The next row, which must exist. It must be called within an op, which frees a partial row after an error. */
  take(): T {
    const row = mapTensors(this.#batch, (tensor) => copySliceToElement(tensor, this.taken));
    if (++this.taken === this.#count) this.dispose();
    return row;
  }

  dispose(): void {
    discard(this.#batch);
  }
}
