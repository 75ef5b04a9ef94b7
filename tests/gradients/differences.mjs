// Holds the gradients of a function to its finite differences.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {assertTensor, seeded} from '../support/index.mjs';

/**
 * A function to check. Each input is a shape, which is filled from -1 to 1, or `{shape, low, high}`, or `{values}`. For an op that
 * computes in float32 whatever it is given, `single` takes larger steps. `orders` is how many times it is differentiated.
 */
export const check = (name, inputs, f, {single = false, orders = 2, step = single ? 2e-3 : 1e-6} = {}) => ({
  name,
  inputs,
  f,
  single,
  orders,
  step,
});

export function inputsOf({inputs}, random = seeded(1)) {
  return inputs.map((input) => {
    const {values, shape = input, low = -1, high = 1} = Array.isArray(input) ? {} : input;
    if (values !== undefined) return tf.tensor(values, undefined, 'float64');
    // Rounded, so that float32 holds the same numbers.
    return random
      .tensor(shape, 'float64')
      .add(1)
      .mul((high - low) / 2)
      .add(low)
      .cast('float32')
      .cast('float64');
  });
}

/** `f` as one number, with each element of its results weighted. Its operands and results are freed before the backward pass. */
export function weighted(f) {
  return (...inputs) =>
    tf.tidy(() => {
      const random = seeded(2);
      const results = [f(...inputs.map((x) => x.clone()))].flat();
      const parts = results.flatMap((y) => (y.dtype.startsWith('complex') ? [y.real(), y.imag()] : y));
      return tf.addN(parts.map((y) => y.cast('float64').mul(random.tensor(y.shape, 'float64')).sum()));
    });
}

const DIRECTIONS = 3;

function assertSlopes(loss, inputs, {step, single}, label) {
  const random = seeded(3);
  const gradients = tf.grads(loss)(inputs);
  inputs.forEach((x, at) => {
    const varying = (value) => loss(...inputs.with(at, value));
    const options = {dtype: 'float64', tolerance: 1e-12, label: `${label}, of input ${at} alone,`};
    assertTensor(tf.grad(varying)(x), x.shape, gradients[at].dataSync(), options);
    for (let trial = 0; trial < DIRECTIONS; trial++) {
      const direction = random.tensor(x.shape, 'float64');
      const [ahead, behind] = [step, -step].map((by) => +varying(x.add(direction.mul(by))));
      const [got, want] = [+gradients[at].mul(direction).sum(), (ahead - behind) / (2 * step)];
      const isClose = Math.abs(got - want) <= (single ? 2e-3 : 1e-6) * Math.max(1, Math.abs(want));
      assert.ok(isClose, `${label}, of input ${at}: the slope is ${got}, but the differences give ${want}`);
    }
  });
  return gradients;
}

/** A function of the gradients of `loss`. Through the square, what arrives at each rule depends on the inputs too. */
const nextOrder = (loss) =>
  weighted((...xs) =>
    tf.grads((...ys) =>
      loss(...ys)
        .add(1)
        .square()
        .mul(0.1),
    )(xs),
  );

/** Runs every rule that `assertGradients` checks. */
export function differentiateOnce(testCase) {
  let loss = weighted(testCase.f);
  for (let order = 2; order <= testCase.orders; order++) loss = nextOrder(loss);
  tf.tidy(() => void tf.grads(loss)(inputsOf(testCase)));
}

/** Checks each order in float64, and the gradient in float32 against that in float64. */
export function assertGradients(testCase) {
  const inputs = inputsOf(testCase);
  let loss = weighted(testCase.f);
  const gradients = assertSlopes(loss, inputs, testCase, 'order 1');
  tf.grads(loss)(inputs.map((x) => x.cast('float32'))).forEach((gradient, at) => {
    const options = {dtype: 'float32', tolerance: 2e-4, label: `float32, of input ${at},`};
    assertTensor(gradient, inputs[at].shape, gradients[at].dataSync(), options);
  });
  for (let order = 2; order <= testCase.orders; order++) {
    loss = nextOrder(loss);
    assertSlopes(loss, inputs, testCase, `order ${order}`);
  }
}
