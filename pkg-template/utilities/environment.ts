// What code written for tfjs calls around its ops.
import {DTYPES, dtypeCode, type DataType} from '../core/dtype.js';
import {Refusal, describe} from '../core/errors.js';
import {op} from '../core/op.js';
import * as rust from '../generated/exports.js';

export interface TimingInfo {
  /** The same as `wallMs`, as every op has finished when it returns. */
  kernelMs: number;
  wallMs: number;
}

/** The dtype that operands of these two dtypes are promoted to. */
export const upcastType = op(
  'upcastType',
  (typeA: DataType, typeB: DataType): DataType =>
    DTYPES[rust.promote(dtypeCode(typeA, 'typeA'), dtypeCode(typeB, 'typeB'))],
);

/** Always 'tilewise', the only backend there is. */
export const getBackend = (): string => 'tilewise';

/** Changes nothing. Resolves to whether the named backend runs on the CPU, as this one does, so that fallbacks work. */
export async function setBackend(backendName: string): Promise<boolean> {
  return ['tilewise', 'wasm', 'cpu'].includes(backendName);
}

/** Does nothing: there are no debug checks to switch off, and arguments are always checked. */
export function enableProdMode(): void {}

/** Runs `f`, which must not be async, and says how long it took. */
export async function time(f: () => unknown): Promise<TimingInfo> {
  if (typeof f !== 'function') throw new Refusal(`f must be a function, got ${describe(f)}`, 'time');
  const start = performance.now();
  f();
  const wallMs = performance.now() - start;
  return {kernelMs: wallMs, wallMs};
}

/** Resolves at the next animation frame, or on a later turn where there are none. Awaiting it keeps a page responsive. */
export function nextFrame(): Promise<void> {
  const host = globalThis as {[name in 'requestAnimationFrame' | 'setImmediate']?: (callback: () => void) => void};
  const schedule = host.requestAnimationFrame ?? host.setImmediate ?? setTimeout;
  return new Promise((resolve) => schedule(() => resolve()));
}
