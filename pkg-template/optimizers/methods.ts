// The arithmetic of each optimizer's step.
import type {Tensor} from '../core/tensor.js';
import {add, div, maximum, mul, sub} from '../ops/elementwise/arithmetic.js';
import {cast} from '../ops/elementwise/cast.js';
import {abs, expm1, neg, sqrt, square} from '../ops/elementwise/math.js';
import {scalar} from '../ops/create/values.js';

/** @internal Gives a variable's next value, and then those of its slots. */
export type Update = (value: Tensor, gradient: Tensor, ...slots: Tensor[]) => Tensor[];

/** @internal */
export interface Method {
  /** The first value of each slot, by the name that tfjs saves it under. */
  slots: Record<string, number>;
  /** Does once a step what is the same for every variable of the dtype of `rate`. `count` is 1 at the first step. */
  prepare(rate: Tensor, count: Tensor): Update;
}

/** Gives the function that moves a running average towards a new value. */
function averaging(decay: number, {dtype}: Tensor): (average: Tensor, value: Tensor) => Tensor {
  const [kept, taken] = [scalar(decay, dtype), scalar(1 - decay, dtype)];
  return (average, value) => add(mul(average, kept), mul(value, taken));
}

/** `1 - decay ** count`, the weight that an average from 0 has gathered, without the cancellation of that formula. */
const gathered = (decay: number, count: Tensor): Tensor => neg(expm1(mul(count, Math.log(decay))));

/** @internal */
export const sgd = (): Method => ({
  slots: {},
  prepare: (rate) => (value, gradient) => [sub(value, mul(gradient, rate))],
});

/** @internal */
export const momentum = (decay: number, useNesterov: boolean): Method => ({
  slots: {momentum: 0},
  prepare: (rate) => (value, gradient, velocity) => {
    const next = add(mul(velocity, decay), gradient);
    const direction = useNesterov ? add(mul(next, decay), gradient) : next;
    return [sub(value, mul(direction, rate)), next];
  },
});

/** @internal */
export const rmsprop = (decay: number, inertia: number, epsilon: number, centered: boolean): Method => ({
  slots: centered ? {rms: 0, momentum: 0, mg: 0} : {rms: 0, momentum: 0},
  prepare(rate) {
    const average = averaging(decay, rate);
    return (value, gradient, squares, velocity, centre?: Tensor) => {
      const nextSquares = average(squares, square(gradient));
      const nextCentre = centre && average(centre, gradient);
      // tfjs takes `epsilon` away from the variance, and so gives NaN for a gradient of 0. The floor prevents that.
      const spread = nextCentre
        ? maximum(sub(nextSquares, add(square(nextCentre), epsilon)), epsilon)
        : add(nextSquares, epsilon);
      const next = add(mul(velocity, inertia), div(mul(gradient, rate), sqrt(spread)));
      return [sub(value, next), nextSquares, next, ...(nextCentre ? [nextCentre] : [])];
    };
  },
});

/** @internal */
export const adam = (beta1: number, beta2: number, epsilon: number, weightDecay = 0): Method => ({
  slots: {m: 0, v: 0},
  prepare(rate, steps) {
    const [first, second] = [averaging(beta1, rate), averaging(beta2, rate)];
    const count = cast(steps, rate.dtype);
    // Both corrections for starting at 0 are moved into scalars.
    const root = sqrt(gathered(beta2, count));
    const [size, floor] = [div(mul(rate, root), gathered(beta1, count)), mul(root, epsilon)];
    const shrinking = weightDecay ? mul(rate, weightDecay) : undefined;
    return (value, gradient, m, v) => {
      const [nextM, nextV] = [first(m, gradient), second(v, square(gradient))];
      const change = mul(div(nextM, add(sqrt(nextV), floor)), size);
      return [sub(value, shrinking ? add(change, mul(value, shrinking)) : change), nextM, nextV];
    };
  },
});

/** @internal */
export const adamax = (beta1: number, beta2: number, epsilon: number, decay: number): Method => ({
  slots: {m: 0, v: 0},
  prepare(rate, steps) {
    const average = averaging(beta1, rate);
    const count = cast(steps, rate.dtype);
    const size = div(div(rate, add(mul(sub(count, 1), decay), 1)), gathered(beta1, count));
    return (value, gradient, m, peak) => {
      const [nextM, nextPeak] = [average(m, gradient), maximum(mul(peak, beta2), abs(gradient))];
      return [sub(value, mul(div(nextM, add(nextPeak, epsilon)), size)), nextM, nextPeak];
    };
  },
});

/** @internal */
export const adagrad = (initial: number): Method => ({
  slots: {accumulator: initial},
  prepare: (rate) => (value, gradient, squares) => {
    const next = add(squares, square(gradient));
    return [sub(value, mul(div(gradient, sqrt(add(next, 1e-7))), rate)), next];
  },
});

/** @internal */
export const adadelta = (rho: number, epsilon: number): Method => ({
  slots: {accum_grad: 0, accum_var: 0},
  prepare(rate) {
    const average = averaging(rho, rate);
    return (value, gradient, squares, changes) => {
      // As in tfjs, both averages are those from before this step.
      const change = mul(div(sqrt(add(changes, epsilon)), sqrt(add(squares, epsilon))), gradient);
      return [sub(value, mul(change, rate)), average(squares, square(gradient)), average(changes, square(change))];
    };
  },
});
