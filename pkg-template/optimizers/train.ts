// Optimizers, with tfjs's defaults.
import {float} from '../core/arguments.js';
import {expected} from '../core/errors.js';
import {op} from '../core/op.js';
import * as methods from './methods.js';
import {Optimizer} from './optimizer.js';

const amount = (value: unknown, name: string): number =>
  float(value, name) >= 0 && Number.isFinite(value) ? (value as number) : expected(name, 'finite and 0 or more', value);

const share = (value: unknown, name: string): number =>
  amount(value, name) <= 1 ? (value as number) : expected(name, 'from 0 to 1', value);

/** A decay of 1 would make the correction for starting at 0 divide by 0. */
const beta = (value: unknown, name: string): number =>
  amount(value, name) < 1 ? (value as number) : expected(name, 'from 0 up to but not including 1', value);

/**
 * Plain gradient descent.
 * @example
 * const x = tf.variable(tf.scalar(4));
 * tf.train.sgd(0.25).minimize(() => x.square());
 * x.print(); // → 2
 */
export const sgd = op('train.sgd', (learningRate: number): Optimizer => new Optimizer(learningRate, methods.sgd()));

/** Gradient descent along a sum of past gradients, which shrinks by the factor `momentum` at each step. */
export const momentum = op(
  'train.momentum',
  (learningRate: number, momentum: number, useNesterov: boolean = false): Optimizer =>
    new Optimizer(learningRate, methods.momentum(amount(momentum, 'momentum'), !!useNesterov)),
);

/** Divides each gradient by its recent root mean square, or if `centered` by its recent deviation. */
export const rmsprop = op(
  'train.rmsprop',
  (
    learningRate: number,
    decay: number = 0.9,
    momentum: number = 0,
    epsilon: number = 1e-7,
    centered: boolean = false,
  ): Optimizer =>
    new Optimizer(
      learningRate,
      methods.rmsprop(share(decay, 'decay'), amount(momentum, 'momentum'), amount(epsilon, 'epsilon'), !!centered),
    ),
);

/** Adam: a running mean of each gradient, over the root of that of its square. */
export const adam = op(
  'train.adam',
  (learningRate: number = 0.001, beta1: number = 0.9, beta2: number = 0.999, epsilon: number = 1e-7): Optimizer =>
    new Optimizer(learningRate, methods.adam(beta(beta1, 'beta1'), beta(beta2, 'beta2'), amount(epsilon, 'epsilon'))),
);

/** Adam, with each step also taking `learningRate * weightDecay` of every value away. The defaults are those of Keras. */
export const adamw = op(
  'train.adamw',
  (
    learningRate: number = 0.001,
    weightDecay: number = 0.004,
    beta1: number = 0.9,
    beta2: number = 0.999,
    epsilon: number = 1e-7,
  ): Optimizer =>
    new Optimizer(
      learningRate,
      methods.adam(
        beta(beta1, 'beta1'),
        beta(beta2, 'beta2'),
        amount(epsilon, 'epsilon'),
        amount(weightDecay, 'weightDecay'),
      ),
    ),
);

/** Adam with a fading maximum in place of the root mean square. The rate is divided by `1 + decay * iterations`. */
export const adamax = op(
  'train.adamax',
  (
    learningRate: number = 0.002,
    beta1: number = 0.9,
    beta2: number = 0.999,
    epsilon: number = 1e-7,
    decay: number = 0,
  ): Optimizer =>
    new Optimizer(
      learningRate,
      methods.adamax(beta(beta1, 'beta1'), share(beta2, 'beta2'), amount(epsilon, 'epsilon'), amount(decay, 'decay')),
    ),
);

/** Divides each gradient by the root of the sum of all its squares so far. */
export const adagrad = op(
  'train.adagrad',
  (learningRate: number, initialAccumulatorValue: number = 0.1): Optimizer =>
    new Optimizer(learningRate, methods.adagrad(amount(initialAccumulatorValue, 'initialAccumulatorValue'))),
);

/** Scales each gradient by the ratio of the root mean squares of recent changes and of recent gradients. */
export const adadelta = op(
  'train.adadelta',
  (learningRate: number = 0.001, rho: number = 0.95, epsilon: number = 1e-7): Optimizer =>
    new Optimizer(learningRate, methods.adadelta(share(rho, 'rho'), amount(epsilon, 'epsilon'))),
);
