// Argument checks for datasets and queues. Their calls take callbacks and may be asynchronous, so `op` cannot wrap them.
import {int} from '../core/arguments.js';
import {holds, isInteger, storedDtype, type DataType} from '../core/dtype.js';
import {Refusal, expected} from '../core/errors.js';

/** Runs `body`, putting `name` in front of a refusal that has no name yet. */
export function named<T>(name: string, body: () => T): T {
  try {
    return body();
  } catch (error) {
    throw error instanceof Refusal && error.message === error.reason ? new Refusal(error.reason, name) : error;
  }
}

export function positive(value: unknown, name: string): number {
  return int(value, name) >= 1 ? (value as number) : expected(name, '1 or more', value);
}

/** A number of elements or passes. As in tfjs, none or a negative one means all there are, and a fraction is rounded up. */
export function countOrAll(value: unknown): number {
  if (value == null) return Infinity;
  if (typeof value !== 'number' || Number.isNaN(value)) expected('count', 'a number', value);
  return value < 0 ? Infinity : Math.ceil(value);
}

/**
 * Refuses plain `values` if converting them to `dtype` has wrapped or truncated any. `tf.tensor` allows that, but there the
 * user asked for the cast.
 */
export function checkHeld(values: unknown, dtype: DataType, name: string): void {
  if (dtype !== 'bool' && !isInteger(dtype)) return;
  const stored = storedDtype(values);
  if (stored === dtype || (stored === 'uint8' && dtype === 'int32')) return;
  if (stored || Array.isArray(values)) {
    // By index, as iterating a detached typed array throws.
    const items = values as ArrayLike<unknown>;
    for (let i = 0; i < items.length; i++) checkHeld(items[i], dtype, name);
  } else if (typeof values === 'number' || typeof values === 'bigint') {
    const fits = dtype === 'bool' ? [0, 1].includes(Number(values)) : holds(dtype, values);
    if (!fits) expected(name, `a value of dtype ${dtype}`, values);
  }
}

export function flag(value: unknown, name: string): boolean {
  return typeof value === 'boolean' ? value : expected(name, 'true or false', value);
}

export function callable<F>(value: F, name: string): F {
  return typeof value === 'function' ? value : expected(name, 'a function', value);
}

export {optionsOf} from '../core/arguments.js';
