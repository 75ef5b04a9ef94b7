import {listeners} from '../core/calls.js';
import {isTfjsTensor, Refusal, describe} from '../core/errors.js';
import {tensorsIn} from '../core/scope.js';
import {Tensor, nextTensorId} from '../core/tensor.js';
import {Variable, owners, variables} from '../core/variable.js';
import {clone} from '../ops/layout/shape.js';
import {tidy} from '../utilities/lifetimes.js';
import {compileFor, type Compile, type CompileOptions, type Compiled, type Timing} from './compiled.js';
import type {Host} from './host.js';
import {holderOf} from './tracing/segment.js';

export type {CompileOptions, Compiled, Timing};

const host: Host<Tensor> = {
  isTensor: (value) => value instanceof Tensor,
  isVariable: (tensor) => tensor instanceof Variable,
  prepare(args) {
    const foreign = args.find((argument) => !(argument instanceof Tensor) && isTfjsTensor(argument));
    if (!foreign) return undefined;
    throw new Refusal(`an argument is ${describe(foreign, 1)}, which the compile of 'tilewise/tfjs' takes`, 'compile');
  },
  isWatched: () => !!listeners.tape,
  tidy,
  disposeMadeSince(container, id) {
    for (const tensor of tensorsIn(container)) if (tensor.id >= id && !tensor.kept) tensor.dispose();
  },
  nextId: nextTensorId,
  clone,
  valueOf: holderOf,
  wrap: (value) => value,
  variableFinder: () => (holder) => (owners.has(holder) ? [owners.get(holder)!] : []),
  disposeEmptyVariables() {
    for (const variable of variables.values()) if (variable.isDisposed) variable.dispose();
  },
};

/**
 * A function that gives what `tidy(() => fn(...args))` gives, faster. `fn` runs on every call, but its ops wait until it returns
 * or needs a value. Ops that have come in the same order before then run as fused loops, in one call into WebAssembly.
 * To TypeScript, a parameter of `fn` without a type is a tensor.
 * @example
 * const step = tf.compile((u, rate) => u.add(u.square().mul(rate)).clipByValue(0, 1));
 * step(tf.tensor([0.25, 0.5]), tf.scalar(0.5)).print();
 * console.log(step.explain());
 * step.dispose();
 */
export const compile: Compile<Tensor> = (fn: (...args: unknown[]) => unknown, options?: CompileOptions) =>
  compileFor(host, fn, options);
