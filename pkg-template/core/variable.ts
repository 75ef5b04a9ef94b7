import * as rust from '../generated/exports.js';
import {asTensor} from './convert.js';
import {expected, refuse} from './errors.js';
import {op} from './op.js';
import type {Rank} from './rank.js';
import {sameShape} from './shape.js';
import {Tensor} from './tensor.js';

/** @internal The variables that have not been disposed of, by name. */
export const variables = new Map<string, Variable>();

const assign = op('assign', (variable: Variable, given: unknown): void => {
  if (variable.isDisposed) refuse(`the variable '${variable.name}' is disposed`);
  const {dtype, shape} = asTensor(
    given instanceof Tensor ? given : expected('newValue', 'a tensor', given),
    'newValue',
  );
  if (dtype !== variable.dtype || !sameShape(shape, variable.shape))
    refuse(`newValue must be ${variable.dtype} [${variable.shape}], as the variable is, got ${dtype} [${shape}]`);
  const old = variable.value;
  variable.hold(rust.share(given as Tensor));
  old.dispose();
});

/** A tensor whose values can be replaced, made by `variable`. No `tidy` frees it. */
export class Variable<R extends Rank = Rank> extends Tensor<R> {
  /** Unique among the live variables. */
  declare readonly name: string;
  /** Whether `variableGrads` and the optimizers take its gradient. */
  declare trainable: boolean;
  /** @internal Owns the present values. The variable only repeats its handle and address, so ops read it like any tensor. */
  declare value: Tensor;

  /** @internal Takes over `value`. */
  constructor(value: Tensor<R>, trainable: boolean, name: string) {
    super(value?.shape, value?.dtype, value?.size, value?.handle, value?.address);
    this.kept = true;
    this.name = name;
    this.trainable = trainable;
    this.hold(value);
    variables.set(name, this);
  }

  /** @internal */
  hold(value: Tensor): void {
    value.kept = true;
    this.value = value;
    this.handle = value.handle;
    this.address = value.address;
  }

  /** Takes the values of a tensor of the same shape and dtype, without copying them. */
  assign(newValue: Tensor<R>): void {
    assign(this, newValue);
  }

  override dispose(): void {
    if (this.isDisposed) return;
    this.value.dispose();
    this.handle = 0;
    variables.delete(this.name);
  }
}
