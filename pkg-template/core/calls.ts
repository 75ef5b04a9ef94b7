// Calls of Rust's exports as data, for those that listen in on them. scripts/build/contract.mjs describes each export.
import type {ExportName} from '../generated/exports.js';
import type {Tensor} from './tensor.js';
import {tracing, type TraceListener} from './tracing.js';

export type Ints = readonly number[];

/** With `T` standing for a tensor. A list may be the caller's own, so whoever keeps one must copy it. */
export type Argument<T = Tensor> = number | boolean | string | Ints | T | undefined | readonly T[];

/** How a parameter crosses the boundary. */
export type Kind = 'number' | 'word' | 'list' | 'tensor' | 'tensors';

export interface Export {
  name: ExportName;
  /** Its place in Rust's table. */
  index: number;
  /** How late it may run (src/bindings/mod.rs). */
  timing: 'deferred' | 'fallible' | 'immediate';
  kinds: readonly Kind[];
  /** A bit for each *loose* parameter: one that may change from call to call under one plan, as a learning rate does. */
  loose: number;
  /** A bit for each that is the state of a generator of random numbers. */
  randomStates: number;
  /** Otherwise it gives one tensor. */
  givesList: boolean;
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
  const outer = listeners.tape;
  listen(tape, tracing.tracer);
  try {
    return body();
  } finally {
    listen(outer, tracing.tracer);
  }
}

export function setTracer(tracer: TraceListener | undefined): void {
  listen(listeners.tape, tracer);
}

function listen(tape: Tape | undefined, tracer: TraceListener | undefined): void {
  listeners.tape = tape;
  tracing.tracer = tracer;
  listeners.isOn = !!(tape ?? tracer);
}

/** Makes a call, of an export that gives tensors, past the listeners. The tape lies above the tracer, and sees its tensors. */
export function dispatch(exported: Export, args: readonly Argument[]): Tensor | Tensor[] {
  const {tracer} = tracing;
  const result = (tracer ? tracer.call(exported, args) : exported.run(...(args as never[]))) as Tensor | Tensor[];
  listeners.tape?.record(exported, args, result);
  return result;
}
