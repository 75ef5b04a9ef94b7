// What `compile` needs to know about an entry's tensors and variables: ours in the main entry, and tfjs's in the backend's.
import type {Tensor} from '../core/tensor.js';
import type {Typed} from './raw.js';

/** A tensor of either entry. */
export interface HostTensor {
  readonly id: number;
  readonly shape: readonly number[];
  readonly dtype: string;
  readonly size: number;
  readonly kept: boolean;
  readonly isDisposed: boolean;
  dispose(): void;
}

/** A variable of either entry. */
export interface Cell {
  /** The tensor of ours that holds its present values, if one does. */
  readonly value: Tensor | undefined;
  /** Takes over `value`. */
  readonly trainable: boolean;
  replace(value: Tensor): void;
}

export interface Host<T extends HostTensor> {
  isTensor(value: unknown): value is T;
  isVariable(tensor: T): boolean;
  /** Makes ready for a call, or says why its ops cannot be traced. */
  prepare(args: readonly unknown[]): string | undefined;
  /** Whether something needs to see each op of a call, as a gradient does. */
  isWatched(): boolean;
  tidy<R>(body: () => R): R;
  /** Disposes of the tensors within `container` that are not kept, from the one with this id on. */
  disposeMadeSince(container: unknown, id: number): void;
  /** No tensor made so far has this id or a greater one. */
  nextId(): number;
  clone(tensor: T): T;
  /** The tensor of ours that holds its values, if one does. That may have another shape. */
  valueOf(tensor: T): Tensor | undefined;
  /** Takes over `value`, as a tensor that the present scope owns. */
  wrap(value: Tensor, type: Typed): T;
  /** Gives a function that finds the variables whose values a tensor of ours holds at present. */
  variableFinder(): (holder: Tensor) => Cell[];
  /** Disposes of the variables whose first values could not be computed. */
  disposeEmptyVariables(): void;
}
