// Where in a tensor each point of a loop nest reads or writes.
import type {Shape} from '../raw.js';

/** The position, among a tensor's elements in row-major order, is `offset` plus each axis's index times its stride. */
export interface Access {
  offset: number;
  /** An axis past the end has a stride of 0. */
  strides: Shape;
}

export const strideOn = ({strides}: Access, axis: number): number => strides[axis] ?? 0;

export const sameAccess = (a: Access, b: Access, lengths: Shape): boolean =>
  a === b || (a.offset === b.offset && lengths.every((_, axis) => strideOn(a, axis) === strideOn(b, axis)));

/** How many different elements it reaches. */
export const coverage = (access: Access, lengths: Shape): number =>
  lengths.reduce((count, length, axis) => (strideOn(access, axis) ? count * length : count), 1);

/**
 * Follows an access into a view of `shape` on to the view's source. `lengths` are those of the nest's axes. There is no
 * answer where one of them runs across the end of one of the view's axes, as it can after a reshape.
 */
export function through(access: Access, lengths: Shape, shape: Shape, view: Access): Access | undefined {
  // The view's axes from the innermost out, merged where the source simply carries on.
  const runs: {length: number; unit: number; stride: number; low: number; high: number}[] = [];
  for (let axis = shape.length - 1, unit = 1; axis >= 0; unit *= shape[axis--]) {
    const length = shape[axis];
    const stride = view.strides[axis];
    const last = runs.at(-1);
    if (last && stride === last.stride * last.length) last.length *= length;
    else if (length > 1) runs.push({length, unit, stride, low: 0, high: 0});
  }
  let {offset} = view;
  for (const run of runs) {
    run.low = run.high = Math.floor(access.offset / run.unit) % run.length;
    offset += run.low * run.stride;
  }
  const strides: number[] = [];
  for (let axis = 0; axis < access.strides.length; axis++) {
    const stride = access.strides[axis];
    const run = runs.findLast(({unit}) => unit <= Math.abs(stride));
    const step = run ? stride / run.unit : 0;
    strides.push(run ? step * run.stride : 0);
    if (!run) continue;
    if (step < 0) run.low += step * (lengths[axis] - 1);
    else run.high += step * (lengths[axis] - 1);
    if (!Number.isInteger(step) || run.low < 0 || run.high >= run.length) return;
  }
  return {offset, strides};
}
