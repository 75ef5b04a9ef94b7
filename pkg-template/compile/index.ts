import {isTfjsTensor, Refusal, describe} from '../core/errors.js';
import {Tensor} from '../core/tensor.js';
import {clone} from '../ops/layout/shape.js';
import {tidy} from '../utilities/lifetimes.js';
import {compileFor, type Compiled, type Effects, type Entry} from './compiled.js';

export type {Compiled};

const NO_EFFECTS: Effects = {
  outputs: [],
  unsettled: undefined,
  isOutdated: () => false,
  read: () => undefined as never,
  write() {},
};

const isTensor = (value: unknown): value is Tensor => value instanceof Tensor;

const entry: Entry<Tensor> = {
  isTensor,
  isInput(value): value is Tensor {
    if (isTensor(value) && value.isDisposed) throw new Refusal('an argument is disposed', 'compile');
    if (isTensor(value) || !isTfjsTensor(value)) return isTensor(value);
    throw new Refusal(`an argument is ${describe(value, 1)}, which the compile of 'tilewise/tfjs' takes`, 'compile');
  },
  hindrance: () => undefined,
  tidy,
  unwrap: (tensor) => tensor,
  wrap: (tensor) => tensor,
  watch(body) {
    body();
    return NO_EFFECTS;
  },
  alias: clone,
};

/**
 * A function that gives what `tidy(() => fn(...args))` gives, faster. Its first call with each set of shapes records the ops
 * that `fn` runs. Later calls replay them as fused loops, in one call into WebAssembly, without running `fn`.
 * @example
 * const step = tf.compile((u, rate) => u.add(u.square().mul(rate)).clipByValue(0, 1));
 * step(tf.tensor([0.25, 0.5]), tf.scalar(0.5)).print();
 * console.log(step.explain());
 * step.dispose();
 */
export function compile<Args extends unknown[], Result>(fn: (...args: Args) => Result): Compiled<Args, Result> {
  return compileFor(entry, fn);
}
