// What must be the same about the arguments of two calls for a pure function to do the same in both.
import {QuantizedMatrix} from '../../core/quantized-matrix.js';
import type {Tensor} from '../../core/tensor.js';
import type {Host, HostTensor} from '../host.js';
import {isContainer} from '../structure.js';

/** A larger structure takes about as long to compare as the function takes to trace. This also ends one that holds itself. */
const MOST_TOKENS = 4096;
const DEEPEST = 64;

const [TENSOR, LIST, FIELDS] = [Symbol(), Symbol(), Symbol()];

export class Signature<T extends HostTensor> {
  readonly tokens: unknown[] = [];
  /** The tensors among the arguments, and those of ours that hold their values. */
  readonly tensors: T[] = [];
  readonly values: (Tensor | undefined)[] = [];
  /** False where an argument can change unseen, as a typed array or an instance of a class can. */
  isComplete = true;

  constructor(
    readonly host: Host<T>,
    self: unknown,
    args: readonly unknown[],
  ) {
    this.tokens.push(self);
    this.#add(args, 0);
  }

  matches(tokens: readonly unknown[]): boolean {
    if (tokens.length !== this.tokens.length) return false;
    for (let i = 0; i < tokens.length; i++) if (!Object.is(tokens[i], this.tokens[i])) return false;
    return true;
  }

  #add(value: unknown, depth: number): void {
    const {tokens} = this;
    if (tokens.length > MOST_TOKENS || depth > DEEPEST) {
      this.isComplete = false;
    } else if (typeof value !== 'object' || value === null) {
      tokens.push(value);
    } else if (this.host.isTensor(value)) {
      this.#addTensor(value);
    } else if (Array.isArray(value)) {
      tokens.push(LIST, value.length);
      for (let i = 0; i < value.length && this.isComplete; i++) this.#add(value[i], depth + 1);
    } else if (isContainer(value)) {
      const entries = Object.entries(value);
      tokens.push(FIELDS);
      this.#add(entries, depth);
    } else {
      tokens.push(value);
      this.isComplete &&= value instanceof QuantizedMatrix;
    }
  }

  #addTensor(tensor: T): void {
    const {tokens, tensors, host} = this;
    this.isComplete &&= !tensor.isDisposed;
    // The function can tell one variable from another, and whether it got the same tensor twice.
    tokens.push(host.isVariable(tensor) ? tensor : TENSOR, tensors.indexOf(tensor), tensor.dtype, tensor.shape.length);
    for (const length of tensor.shape) tokens.push(length);
    tensors.push(tensor);
    this.values.push(tensor.isDisposed ? undefined : host.valueOf(tensor));
  }
}
