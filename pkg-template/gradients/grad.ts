import {asTensor, asTensors} from '../core/convert.js';
import {Refusal, expected, refuse} from '../core/errors.js';
import type {Scalar, Tensor, TensorInput} from '../core/tensor.js';
import {Variable, variables} from '../core/variable.js';
import {tidy, type NamedTensorMap} from '../utilities/lifetimes.js';
import {isContinuous} from './backward.js';
import {expectFunction, forward, published, required, seedFor, within} from './pullback.js';
import {RULES} from './rules/index.js';
import {differentiate} from './tape.js';

type Dy = TensorInput | null | undefined;

function listOf(args: unknown): Tensor[] {
  if (!Array.isArray(args) || !args.length) expected('args', 'a list of at least one tensor', args);
  return asTensors(args, 'args', (x, name) => asTensor(x, name));
}

/** The value of `f`, and then its gradients. `given` is one argument, or with `isList` all of them. */
function evaluate(name: string, f: (...args: never[]) => unknown, given: unknown, isList: boolean, dy: Dy): Tensor[] {
  return tidy(() => {
    const sources = within(name, () => (isList ? listOf(given) : [asTensor(given, 'x')]));
    return differentiate(RULES, sources, (tape) => {
      const y = forward(name, tape, () => f(...(sources as never[])));
      const gradients = tape.gradients(y, seedFor(name, y, dy)).map((gradient, at) => {
        return published(required(name, tape, sources[at], gradient, isList ? `args[${at}]` : 'x'), y);
      });
      return [y, ...gradients];
    });
  });
}

function withoutValue([value, ...gradients]: Tensor[]): Tensor[] {
  value.dispose();
  return gradients;
}

/**
 * The function that gives the gradient of `f` at `x`. If the result of `f` is no scalar, that is the gradient of its sum, with
 * each element weighted by `dy`.
 * @example
 * const slope = tf.grad((x) => x.square());
 * slope([1, 2, 3]).print(); // → [2, 4, 6]
 */
export function grad(f: (x: Tensor) => Tensor): (x: TensorInput, dy?: TensorInput) => Tensor {
  expectFunction('grad', f);
  return (x, dy) => withoutValue(evaluate('grad', f, x, false, dy))[0];
}

/**
 * Like `grad`, for a function of several tensors.
 * @example
 * const [da, db] = tf.grads((a, b) => a.mul(b))([tf.scalar(2), tf.scalar(3)]);
 * da.print(); // → 3
 */
export function grads(f: (...args: Tensor[]) => Tensor): (args: readonly TensorInput[], dy?: TensorInput) => Tensor[] {
  expectFunction('grads', f);
  return (args, dy) => withoutValue(evaluate('grads', f, args, true, dy));
}

/** Like `grad`, and also gives the result of `f`. */
export function valueAndGrad<I extends Tensor, O extends Tensor>(
  f: (x: I) => O,
): (x: TensorInput<I>, dy?: TensorInput<O>) => {value: O; grad: I} {
  expectFunction('valueAndGrad', f);
  return (x, dy) => {
    const [value, gradient] = evaluate('valueAndGrad', f, x, false, dy);
    return {value: value as O, grad: gradient as I};
  };
}

/** Like `grads`, and also gives the result of `f`. */
export function valueAndGrads<O extends Tensor>(
  f: (...args: Tensor[]) => O,
): (args: readonly TensorInput[], dy?: TensorInput<O>) => {value: O; grads: Tensor[]} {
  expectFunction('valueAndGrads', f);
  return (args, dy) => {
    const [value, ...gradients] = evaluate('valueAndGrads', f, args, true, dy);
    return {value: value as O, grads: gradients};
  };
}

const isTrained = (variable: Variable): boolean => variable.trainable && isContinuous(variable);

function variablesIn(varList: unknown): Variable[] {
  if (varList == null) return [...variables.values()];
  if (!Array.isArray(varList)) expected('varList', 'a list of variables', varList);
  const checked = (item: unknown, at: number) => {
    if (!(item instanceof Variable)) expected(`varList[${at}]`, 'a variable', item);
    return item.isDisposed ? refuse(`varList[${at}] is disposed`) : item;
  };
  return [...new Set(Array.from(varList, checked))];
}

/** @internal `variableGrads`, for the function called `name`, with null for each listed variable that is not trained. */
export function gradientsOfVariables(
  name: string,
  f: () => Scalar,
  varList?: readonly Variable[],
): {value: Scalar; pairs: [Variable, Tensor | null][]} {
  expectFunction(name, f);
  const candidates = within(name, () => variablesIn(varList));
  const sources = candidates.filter(isTrained);
  if (!sources.length)
    throw new Refusal(`none of the ${candidates.length} variables is a trainable one of floats`, name);
  const [value, ...gradients] = differentiate(RULES, sources, (tape) => {
    const y = forward(name, tape, f);
    if (y.rank) throw new Refusal(`the result of f must be a scalar, got shape [${y.shape}]`, name);
    const found = tape.gradients(y, seedFor(name, y));
    if (!sources.some((source) => tape.reaches(source))) {
      throw new Refusal('the result of f depends on no trainable variable; the ops on them must run within f', name);
    }
    return [y, ...found.map((gradient) => gradient && published(gradient, y))];
  });
  const pairs: [Variable, Tensor | null][] = [];
  gradients.forEach((gradient, at) => gradient && pairs.push([sources[at], gradient]));
  if (varList) for (const listed of candidates) if (!isTrained(listed)) pairs.push([listed, null]);
  return {value: value as Scalar, pairs};
}

/** @internal */
export const byName = (pairs: readonly [Variable, Tensor | null][]): NamedTensorMap =>
  Object.fromEntries(pairs.map(([{name}, gradient]) => [name, gradient!]));

/**
 * The scalar that `f` gives, and by name its gradient for each trainable variable, or for those of `varList`. A variable that no
 * gradient reaches is left out, and a listed one that is not trainable gets null.
 * @example
 * const w = tf.variable(tf.tensor([1, 2]), true, 'w');
 * tf.variableGrads(() => w.square().sum()).grads.w.print(); // → [2, 4]
 * w.dispose();
 */
export function variableGrads(f: () => Scalar, varList?: readonly Variable[]): {value: Scalar; grads: NamedTensorMap} {
  const {value, pairs} = gradientsOfVariables('variableGrads', f, varList);
  return {value, grads: byName(pairs)};
}
