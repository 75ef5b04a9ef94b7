// One of a model's methods under `compile`.
import {engine} from '@tensorflow/tfjs-core';
import type {Compiled} from '../../compile/compiled.js';
import {TilewiseBackend} from '../backend.js';
import {compile} from '../compile.js';

/**
 * Stands for everything that a method depends on beside its arguments and variables, and is the same only while all that is. A
 * symbol lets `compile` skip the method's JavaScript. `UNKNOWN` does not, as `compile` cannot compare its contents.
 */
export type Settings = symbol | typeof UNKNOWN;
export const UNKNOWN = new WeakSet();

export class Routine<Args extends unknown[], Result> {
  #compiled: Compiled<[Settings[], ...Args], Result> | undefined;

  constructor(
    readonly plain: (...args: Args) => Result,
    readonly settings: () => Settings[],
    /** Stands in for `plain` within the trace. */
    readonly traced = plain,
  ) {}

  call(...args: Args): Result {
    if (!(engine().backend instanceof TilewiseBackend)) return this.plain(...args);
    this.#compiled ??= compile((_: Settings[], ...rest: Args) => this.traced(...rest), {pure: true});
    const compiled = this.#compiled;
    return compiled(this.settings(), ...args);
  }

  /** Frees the plans. A later call makes new ones. */
  release(): void {
    this.#compiled?.dispose();
    this.#compiled = undefined;
  }
}

/** Makes `model.dispose` also call `release`. */
export function releaseOnDispose(model: {dispose(): unknown}, release: () => void): void {
  const {dispose} = model;
  model.dispose = function () {
    release();
    return dispose.call(this);
  };
}
