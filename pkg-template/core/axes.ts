import {intArray} from './arguments.js';

/** The axes that a reduction removes: one, a list, or null for all. A negative axis counts from the end. */
export type Axes = number | readonly number[] | null;

/** @internal `axis` as a list, whose range Rust checks. */
export function axesOf(x: {shape: readonly number[]}, axis: unknown): readonly number[] {
  return axis == null ? x.shape.map((_, index) => index) : intArray(typeof axis === 'number' ? [axis] : axis, 'axis');
}
