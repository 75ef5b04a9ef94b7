/** As in src/tensor/shape.rs. */
export const MAX_RANK = 16;

/** The number of elements in a shape. */
export const sizeOf = (shape: readonly number[]): number => shape.reduce((size, length) => size * length, 1);

/** How many elements apart neighbours are on each axis but the last, where it is 1. */
export const stridesOf = (shape: readonly number[]): number[] =>
  shape.slice(1).map((_, axis) => sizeOf(shape.slice(axis + 1)));

export function sameShape(a: ArrayLike<unknown>, b: ArrayLike<unknown>): boolean {
  if (a.length !== b.length) return false;
  for (let axis = 0; axis < a.length; axis++) if (a[axis] !== b[axis]) return false;
  return true;
}
