import * as rust from '../generated/exports.js';
import {word} from './arguments.js';
import {asTensor} from './convert.js';
import {dtypeCode, type DataType} from './dtype.js';
import {expected, refuse} from './errors.js';
import {op} from './op.js';
import type {Rank} from './rank.js';
import {sameShape} from './shape.js';
import {Tensor, type TensorInput} from './tensor.js';
import {tracing} from './tracing.js';

/** @internal The variables that `variable` has made and that have not been disposed of, by name. */
export const variables = new Map<string, Variable>();

/** @internal For each tensor that holds a variable's values, or has held them: that variable. */
export const owners = new WeakMap<Tensor, Variable>();

const assign = op('assign', (variable: Variable, given: unknown): void => {
  if (variable.isDisposed) refuse(`the variable '${variable.name}' is disposed`);
  const {dtype, shape} = asTensor(
    given instanceof Tensor ? given : expected('newValue', 'a tensor', given),
    'newValue',
  );
  if (dtype !== variable.dtype || !sameShape(shape, variable.shape))
    refuse(`newValue must be ${variable.dtype} [${variable.shape}], as the variable is, got ${dtype} [${shape}]`);
  tracing.tracer?.assigning(variable);
  variable.replace(rust.share(given as Tensor));
});

/** A tensor whose values can be replaced, made by `variable`. No `tidy` frees it. */
export class Variable<R extends Rank = Rank> extends Tensor<R> {
  /** Unique among the live variables. */
  declare readonly name: string;
  /** Whether `variableGrads` and the optimizers take its gradient. */
  declare trainable: boolean;
  /** @internal Owns the present values. */
  declare value: Tensor;

  static {
    // Ops read a variable like any tensor, through the handle of its present values.
    Object.defineProperty(this.prototype, 'handle', {
      get(this: Variable) {
        return this.value.handle;
      },
      set() {},
    });
  }

  /** @internal Takes over `value`. */
  constructor(value: Tensor<R>, trainable: boolean, name: string) {
    super(value?.shape, value?.dtype, value?.size, value?.handle);
    this.kept = true;
    this.name = name;
    this.trainable = trainable;
    this.#hold(value);
  }

  /** @internal Takes over `value`. */
  replace(value: Tensor): void {
    this.value.dispose();
    this.#hold(value);
  }

  #hold(value: Tensor): void {
    this.value = value;
    value.kept = true;
    owners.set(value, this);
  }

  /** Takes the values of a tensor of the same shape and dtype, without copying them. */
  assign(newValue: Tensor<R>): void {
    assign(this, newValue);
  }

  /** Frees its values, and its name for another variable. */
  override dispose(): void {
    this.value.dispose();
    if (variables.get(this.name) === this) variables.delete(this.name);
  }
}

let nextNumber = 0;

function unusedName(given: unknown): string {
  if (given != null)
    return variables.has(word(given, 'name'))
      ? expected('name', 'one that no live variable has', given)
      : (given as string);
  while (variables.has(`${nextNumber}`)) nextNumber++;
  return `${nextNumber++}`;
}

/**
 * A variable that starts with the values of `initialValue`, cast to `dtype` if that is given. Without a name it gets a number.
 * @example
 * const count = tf.variable(tf.scalar(1));
 * count.assign(count.add(1));
 * count.print(); // → 2
 */
export const variable = op(
  'variable',
  <R extends Rank>(
    initialValue: TensorInput<Tensor<R>>,
    trainable: boolean = true,
    name?: string,
    dtype?: DataType,
  ): Variable<R> => {
    const initial = asTensor(initialValue, 'initialValue', dtype);
    const value = rust.convert<Tensor<R>>(initial, dtypeCode(dtype ?? initial.dtype));
    const made = new Variable(value, !!trainable, unusedName(name));
    variables.set(made.name, made);
    return made;
  },
);

/** Disposes of every variable that `variable` has made. */
export function disposeVariables(): void {
  for (const each of variables.values()) each.dispose();
}
