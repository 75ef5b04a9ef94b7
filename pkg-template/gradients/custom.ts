// Gradients that the user decides.
import {listeners, withTape} from '../core/calls.js';
import {asTensor} from '../core/convert.js';
import {expected, refuse} from '../core/errors.js';
import {op} from '../core/op.js';
import {sameShape} from '../core/shape.js';
import type {Tensor, TensorInput} from '../core/tensor.js';
import * as rust from '../generated/exports.js';
import {dispose, tidy} from '../utilities/lifetimes.js';
import {conjugate} from './backward.js';
import {expectFunction, tensorIn, within} from './pullback.js';
import {currentTape} from './tape.js';

/** Keeps tensors for `gradFunc`, which gets them as `saved`. */
export type GradSaveFunc = (tensors: Tensor[]) => void;

/** Takes the tensors and then a `GradSaveFunc`. `gradFunc` gives a gradient for each tensor, in its shape. */
export type CustomGradientFunc<T extends Tensor> = (...inputs: (Tensor & GradSaveFunc)[]) => {
  value: T;
  gradFunc: (dy: T, saved: Tensor[]) => Tensor | Tensor[];
};

function checkedGradients(given: unknown, inputs: readonly Tensor[]): Tensor[] {
  const gradients: unknown[] = Array.isArray(given) ? given : [given];
  if (gradients.length !== inputs.length) {
    refuse(`the gradFunc of customGrad must give ${inputs.length} gradients, got ${gradients.length}`);
  }
  return inputs.map(({shape}, at) => {
    const name = `gradient ${at} from the gradFunc of customGrad`;
    const gradient = tensorIn(gradients[at], name);
    if (!sameShape(gradient.shape, shape)) refuse(`${name} must have shape [${shape}], got [${gradient.shape}]`);
    return conjugate(gradient);
  });
}

function callCustom(f: CustomGradientFunc<Tensor>, given: unknown[]): Tensor {
  const inputs = within('customGrad', () => given.map((x, at) => tensorIn(x, `args[${at}]`)));
  const tape = currentTape();
  const [originals, copies]: Tensor[][] = [[], []];
  const save = op('customGrad', (tensors: Tensor[]): void => {
    if (!Array.isArray(tensors)) expected('the argument of save', 'a list of tensors', tensors);
    for (const x of tensors) {
      const copy = rust.share(tensorIn(x, 'each saved tensor'));
      copy.kept = true;
      originals.push(x);
      copies.push(copy);
    }
  });
  try {
    // Tapes further out see the ops within `f`, as `gradFunc` may read what those made.
    const outcome = withTape(tape?.outer, () => f(...([...inputs, save] as Parameters<typeof f>)));
    const result = within('customGrad', () => {
      if (typeof outcome?.gradFunc !== 'function') expected('the result of f', '{value, gradFunc}', outcome);
      return withTape(undefined, () => rust.share(tensorIn(outcome.value, 'the value from f')));
    });
    const uses = copies.map((copy, at) => (originals[at] === outcome.value ? result : copy));
    tape?.derive('customGrad', inputs, result, (call) => {
      const all = call.first(uses, (dy, ...saved) => checkedGradients(outcome.gradFunc(conjugate(dy), saved), inputs));
      inputs.forEach((input, at) => all.pass(input, [], (gradients) => gradients[at]));
    });
    return result;
  } finally {
    dispose(copies);
  }
}

/**
 * A function of tensors with the gradient that you give it. To the gradient, other tensors that `f` reads are constants.
 * @example
 * const roundThrough = tf.customGrad((x) => ({value: x.round(), gradFunc: (dy) => dy}));
 * tf.grad(roundThrough)([0.4, 1.7]).print(); // → [1, 1]
 */
export function customGrad<T extends Tensor>(f: CustomGradientFunc<T>): (...args: Tensor[]) => T {
  expectFunction('customGrad', f);
  return (...args) => tidy(() => callCustom(f as unknown as CustomGradientFunc<Tensor>, args) as T);
}

/**
 * The values of `x`, through which no gradient passes.
 * @example
 * tf.grad((x) => x.mul(tf.stopGradient(x)))([2, 3]).print(); // → [2, 3]
 */
export const stopGradient = op('stopGradient', <T extends Tensor>(x: TensorInput<T>): T => {
  const input = asTensor(x, 'x');
  const result = withTape(undefined, () => rust.share<T>(input));
  listeners.tape?.recordConstant(input, result);
  return result;
});
