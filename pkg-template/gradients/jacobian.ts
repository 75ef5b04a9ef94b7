import {asTensor} from '../core/convert.js';
import {isComplex} from '../core/dtype.js';
import {Refusal} from '../core/errors.js';
import type {Tensor, TensorInput} from '../core/tensor.js';
import {range, scalar, zeros} from '../ops/create/values.js';
import {cast} from '../ops/elementwise/cast.js';
import {equal} from '../ops/elementwise/comparison.js';
import {stack} from '../ops/layout/join.js';
import {reshape} from '../ops/layout/shape.js';
import {tidy} from '../utilities/lifetimes.js';
import {gradientDtype} from './backward.js';
import {expectFunction, forward, published, required, within} from './pullback.js';
import {RULES} from './rules/index.js';
import {differentiate} from './tape.js';

function jacobianAt(name: string, f: (x: Tensor) => Tensor, given: TensorInput): Tensor {
  return tidy(() => {
    const [x] = within(name, () => [asTensor(given, 'x')]);
    return differentiate(RULES, [x], (tape) => {
      const y = forward(name, tape, () => f(x));
      if (isComplex(x.dtype) || isComplex(y.dtype)) {
        throw new Refusal(`x and the result of f must be real, got ${x.dtype} and ${y.dtype}`, name);
      }
      // This also refuses a result that is too large, before the work of finding it.
      const shape = [...y.shape, ...x.shape];
      const blank = within(name, () => zeros(shape, gradientDtype(x.dtype)));
      if (blank.size === 0) return published(blank, y);
      blank.dispose();
      const positions = reshape(range(0, y.size, 1, 'int32'), y.shape);
      const row = (at: number) => {
        const dy = cast(equal(positions, scalar(at, 'int32')), gradientDtype(y.dtype));
        return required(name, tape, x, tape.gradients(y, dy, true)[0], 'x');
      };
      const rows = Array.from({length: y.size}, (_, at) => tidy(() => row(at)));
      return published(reshape(stack(rows), shape), y);
    });
  });
}

/**
 * The function that gives the derivative of each element of `f(x)` by each of `x`, with the shape `[...f(x).shape, ...x.shape]`.
 * It runs `f` once, and one backward pass for each element of the result.
 * @example
 * tf.jacobian((x) => x.square())([1, 2]).print(); // → [[2, 0], [0, 4]]
 */
export function jacobian(f: (x: Tensor) => Tensor): (x: TensorInput) => Tensor {
  expectFunction('jacobian', f);
  return (x) => jacobianAt('jacobian', f, x);
}

/**
 * The function that gives the second derivatives of `f`, with the shape `[...f(x).shape, ...x.shape, ...x.shape]`.
 * @example
 * tf.hessian((x) => x.prod())([3, 5]).print(); // → [[0, 1], [1, 0]]
 */
export function hessian(f: (x: Tensor) => Tensor): (x: TensorInput) => Tensor {
  expectFunction('hessian', f);
  return (x) => jacobianAt('hessian', (input) => jacobianAt('hessian', f, input), x);
}
