// What the public functions share: the checks around a function's forward and backward passes.
import {withTape} from '../core/calls.js';
import {asTensor, floatsAmong} from '../core/convert.js';
import {Refusal, describe, expected, refuse} from '../core/errors.js';
import {op} from '../core/op.js';
import {madeInScope} from '../core/scope.js';
import {sameShape} from '../core/shape.js';
import {Tensor, type TensorInput} from '../core/tensor.js';
import * as rust from '../generated/exports.js';
import {ones, scalar} from '../ops/create/values.js';
import {cast} from '../ops/elementwise/cast.js';
import {conjugate, gradientDtype, isContinuous} from './backward.js';
import {unchanged} from './rule.js';
import {currentTape, zerosFor, type GradientTape} from './tape.js';

/**
 * Runs `body` with `name` in front of its refusals. The user's function never runs this way, as its errors must go on naming
 * the op that failed.
 */
export const within = <T>(name: string, body: () => T): T => op(name, body)();

export function expectFunction(name: string, f: unknown): void {
  if (typeof f !== 'function') throw new Refusal(`f must be a function, got ${describe(f)}`, name);
}

export const tensorIn = (value: unknown, name: string): Tensor =>
  asTensor(value instanceof Tensor ? value : expected(name, 'a tensor', value), name);

const RESULT = 'the result of f';

/** Records `f`. Its result is a tensor of the present scope's own. */
export function forward(name: string, tape: GradientTape, f: () => unknown): Tensor {
  return tape.run(() => {
    const y = f();
    const isOwn = y instanceof Tensor && !y.isDisposed && !y.kept && madeInScope(y);
    return isOwn ? y : within(name, () => rust.share(tensorIn(y, RESULT)));
  });
}

/** Where the backward pass starts: `dy`, or else ones. */
export function seedFor(name: string, y: Tensor, dy?: TensorInput | null): Tensor {
  const dtype = gradientDtype(y.dtype);
  if (dy == null) return y.rank ? ones(y.shape, dtype) : scalar(1, dtype);
  return within(name, () => {
    const given = asTensor(dy, 'dy', floatsAmong(y));
    if (!isContinuous(given)) refuse(`dy must hold floats, got dtype ${given.dtype}`);
    if (!sameShape(given.shape, y.shape))
      refuse(`dy must have the shape of ${RESULT}, [${y.shape}], got [${given.shape}]`);
    return conjugate(cast(given, dtype));
  });
}

/**
 * A gradient of `y` as users get it. To a tape further out it depends on all that `y` does, so that the gradient of a constant
 * gradient is zero and no error.
 */
export function published(gradient: Tensor, y: Tensor): Tensor {
  const [tape, result] = [currentTape(), conjugate(gradient)];
  if (!tape) return result;
  const copy = withTape(undefined, () => rust.share(result));
  tape.derive('', [result, y], copy, (call) => {
    call.pass(result, [], unchanged);
    call.ignore(y);
  });
  return copy;
}

/** The gradient for a source that `y` must depend on. */
export function required(
  name: string,
  tape: GradientTape,
  x: Tensor,
  gradient: Tensor | undefined,
  label: string,
): Tensor {
  if (tape.reaches(x) || x.size === 0) return gradient ?? zerosFor(x);
  throw new Refusal(`${RESULT} does not depend on ${label}; every op between them must run within f`, name);
}
