// Calls of Rust's exports as data, for those that listen in on them. scripts/build/contract.mjs describes each export.
import type {ExportName} from '../generated/exports.js';
import type {Tensor} from './tensor.js';

export type Ints = readonly number[];

/** With `T` standing for a tensor. A list may be the caller's own, so whoever keeps one must copy it. */
export type Argument<T = Tensor> = number | boolean | string | Ints | T | undefined | readonly T[];

/** How a parameter crosses the boundary. */
export type Kind = 'number' | 'word' | 'list' | 'tensor' | 'tensors';

export interface Export {
  name: ExportName;
  /** How late it may run (src/bindings/mod.rs). */
  timing: 'deferred' | 'fallible' | 'immediate';
  kinds: readonly Kind[];
  /** Calls into wasm, with nobody listening. */
  run(...args: never[]): unknown;
}

/** Is told of each call that has made tensors, while a gradient is taken. */
export interface Tape {
  record(exported: Export, args: readonly Argument[], result: Tensor | Tensor[]): void;
  /** For an op that made `result` from `input` without a call that takes it, and whose gradient is zero. */
  recordConstant(input: Tensor, result: Tensor): void;
}

/** Every export checks `isOn`, so that a call costs no more than this while nobody listens. */
export const listeners: {isOn: boolean; tape: Tape | undefined} = {isOn: false, tape: undefined};

/** Runs `body` with `tape`, or with none, in place of the present one. */
export function withTape<T>(tape: Tape | undefined, body: () => T): T {
  const {isOn, tape: outer} = listeners;
  listeners.tape = tape;
  listeners.isOn = !!tape;
  try {
    return body();
  } finally {
    listeners.tape = outer;
    listeners.isOn = isOn;
  }
}

/** Makes a call, of an export that gives tensors, past the listeners. */
export function dispatch(exported: Export, args: readonly Argument[]): Tensor | Tensor[] {
  const result = exported.run(...(args as never[])) as Tensor | Tensor[];
  listeners.tape?.record(exported, args, result);
  return result;
}
