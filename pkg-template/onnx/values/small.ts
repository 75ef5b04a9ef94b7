// Most nodes of an exported model do arithmetic on shapes. Those few numbers stay in JavaScript, where they cost no op, and where
// reading them does not make `compile` run what it has put off.
import {holds, isInteger, type DataType} from '../../core/dtype.js';
import {sameShape, sizeOf} from '../../core/shape.js';
import type {Tensor} from '../../core/tensor.js';

export type Shape = readonly number[];

/** A BigInt only where a number would not be exact, as for the end of a slice that has none. */
export type Element = number | bigint;

/** The pads of a tensor of the highest rank. */
export const MAX_SMALL = 32;

export class Small {
  readonly size: number;

  constructor(
    readonly dtype: DataType,
    readonly shape: Shape,
    readonly values: readonly Element[],
    /** The same values, if it is a constant. */
    readonly tensor?: Tensor,
  ) {
    this.size = values.length;
  }
}

export const fitsSmall = (shape: Shape): boolean => sizeOf(shape) <= MAX_SMALL && shape.every((length) => length >= 0);

export const narrowed = (value: Element): Element => (Number.isSafeInteger(Number(value)) ? Number(value) : value);

export const int64s = (values: readonly number[]): Small => new Small('int64', [values.length], values);

export const smallScalar = (value: Element, dtype: DataType): Small => new Small(dtype, [], [value]);

/** How many elements apart neighbours are on each axis. */
export function stepsOf(shape: Shape): number[] {
  const steps = shape.map(() => 1);
  for (let axis = shape.length - 1; axis > 0; axis--) steps[axis - 1] = steps[axis] * shape[axis];
  return steps;
}

/** The elements of `x` that a walk over `shape` meets, from `start` and with these steps. */
export function walked(x: Small, shape: Shape, start: number, steps: readonly number[]): Small {
  const values: Element[] = [];
  const walk = (axis: number, at: number): void => {
    if (axis === shape.length) values.push(x.values[at]);
    else for (let i = 0; i < shape[axis]; i++) walk(axis + 1, at + i * steps[axis]);
  };
  if (!shape.includes(0)) walk(0, start);
  return new Small(x.dtype, shape, values);
}

/** The shape to which both stretch, if there is one. */
export function commonShape(a: Shape, b: Shape): Shape | undefined {
  if (a.length < b.length) return commonShape(b, a);
  const other = (axis: number) => b[axis - a.length + b.length] ?? 1;
  const shape = a.map((length, axis) => (length === 1 ? other(axis) : length));
  return shape.every((length, axis) => other(axis) === 1 || other(axis) === length) ? shape : undefined;
}

export function stretched(x: Small, shape: Shape): Small {
  if (sameShape(x.shape, shape)) return x;
  const own = stepsOf(x.shape).map((step, axis) => (x.shape[axis] === 1 ? 0 : step));
  const steps = shape.map((_, axis) => own[axis - shape.length + own.length] ?? 0);
  return walked(x, shape, 0, steps);
}

/** `value` as an element of `dtype`, unless that would have to wrap or could not be exact. */
function asElement(value: number | boolean, dtype: DataType): number | undefined {
  if (dtype === 'bool') return value === 0 || value === false ? 0 : 1;
  if (!isInteger(dtype)) return dtype === 'float32' ? Math.fround(+value) : +value;
  // Adding 0 turns -0 into 0.
  const whole = Math.trunc(+value) + 0;
  return Number.isSafeInteger(whole) && holds(dtype, whole) ? whole : undefined;
}

export type Formula = (a: number, b: number, c: number) => number | boolean;

/** `formula` of each element of up to three operands, unless that is a job for a tensor op, which also has the errors. */
export function computed(formula: Formula, dtype: DataType, operands: readonly unknown[]): Small | undefined {
  let shape: Shape | undefined = [];
  for (const operand of operands)
    shape = shape && operand instanceof Small ? commonShape(shape, operand.shape) : undefined;
  if (!shape || !fitsSmall(shape)) return undefined;
  const [a, b = a, c = a] = (operands as Small[]).map((operand) => stretched(operand, shape).values);
  const values: number[] = [];
  for (let i = 0; i < a.length; i++) {
    const [x, y, z] = [a[i], b[i], c[i]];
    if (typeof x !== 'number' || typeof y !== 'number' || typeof z !== 'number') return undefined;
    const value = asElement(formula(x, y, z), dtype);
    if (value === undefined) return undefined;
    values.push(value);
  }
  return new Small(dtype, shape, values);
}
