// The arrays and plain objects in which a compiled function takes and gives its tensors.
import {Refusal} from '../core/errors.js';

/** Deeper than this, a value is taken to hold itself. */
const DEEPEST = 64;
/** The levels of an instance's fields that are compared. Going through all of a model would take longer than running it. */
const INSTANCE_DEPTH = 2;

const tagOf = (value: object): string => Object.prototype.toString.call(value).slice('[object '.length, -1);

/** Also true of those from another realm. */
function isPlainObject(value: object): value is Record<string, unknown> {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** A copy of the arrays and plain objects in `value`, with each leaf replaced. The leaves are visited in a fixed order. */
export function mapLeaves(value: unknown, replace: (leaf: unknown) => unknown, depth = 0): unknown {
  if (typeof value !== 'object' || value === null || depth > DEEPEST) return replace(value);
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, replace, depth + 1));
  if (!isPlainObject(value)) return replace(value);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapLeaves(item, replace, depth + 1)]));
}

/** A tensor of either entry. */
export interface Described {
  shape: readonly number[];
  dtype: string;
  isDisposed: boolean;
  dispose(): void;
}

export interface TensorTests<T> {
  isTensor(value: unknown): value is T;
  /** Whether an argument is an input of the plan. */
  isInput(value: unknown): value is T;
}

const [TENSOR, LIST, FIELDS] = [Symbol(), Symbol(), Symbol()];

/** What decides whether a plan fits a call's arguments, and the tensors among them in the order of `mapLeaves`. */
export class Signature<T extends Described> {
  readonly tokens: unknown[] = [];
  readonly tensors: T[] = [];
  /** The kind of an argument whose contents cannot be compared, such as a canvas. */
  opaque: string | undefined;

  constructor(
    args: readonly unknown[],
    readonly tests: TensorTests<T>,
  ) {
    this.#add(args, 0);
  }

  matches(tokens: readonly unknown[]): boolean {
    if (tokens.length !== this.tokens.length) return false;
    for (let i = 0; i < tokens.length; i++) if (!Object.is(tokens[i], this.tokens[i])) return false;
    return true;
  }

  #add(value: unknown, depth: number): void {
    const {tokens} = this;
    if (typeof value !== 'object' || value === null) return void tokens.push(value);
    if (depth > DEEPEST)
      throw new Refusal(`an argument is nested more than ${DEEPEST} deep, or holds itself`, 'compile');
    if (this.tests.isInput(value)) {
      this.tensors.push(value);
      tokens.push(TENSOR, value.dtype, value.shape.length);
      for (const length of value.shape) tokens.push(length);
    } else if (Array.isArray(value)) {
      tokens.push(LIST, value.length);
      for (const item of value) this.#add(item, depth + 1);
    } else if (isPlainObject(value)) {
      const keys = Object.keys(value);
      tokens.push(FIELDS, keys.length);
      for (const key of keys) {
        tokens.push(key);
        this.#add(value[key], depth + 1);
      }
    } else if (ArrayBuffer.isView(value) && 'length' in value) {
      tokens.push(tagOf(value), value.length);
      for (const item of value as Float32Array) tokens.push(item);
    } else if (tagOf(value) === 'Object') {
      this.#addInstance(value, INSTANCE_DEPTH);
    } else {
      tokens.push((this.opaque = tagOf(value)));
    }
  }

  /** An instance of a class, such as a model, must be the same one with the same fields. Its tensors count as captured. */
  #addInstance(value: unknown, levels: number): void {
    this.tokens.push(value);
    if (levels && typeof value === 'object' && value && !this.tests.isTensor(value))
      for (const field of Object.values(value)) this.#addInstance(field, levels - 1);
  }
}
