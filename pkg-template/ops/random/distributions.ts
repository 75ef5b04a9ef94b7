// With a seed, these give the numbers that tfjs gives. Without one, they are seeded from `Math.random`.
import {float, intArray} from '../../core/arguments.js';
import {dtypeCode, type DataType} from '../../core/dtype.js';
import {expected} from '../../core/errors.js';
import {op} from '../../core/op.js';
import type {Rank} from '../../core/rank.js';
import type {ScalarLike, Tensor} from '../../core/tensor.js';
import {allocate, encoder} from '../../core/upload.js';
import * as rust from '../../generated/exports.js';
import {buffer} from '../create/buffer.js';
import {seededGenerator, stateFor} from './seed.js';

type Shape = readonly number[];
type Seed = number | string;

/**
 * Numbers spread evenly from `minval` up to but not including `maxval`.
 * @example
 * tf.randomUniform([2, 3], -1, 1, 'float32', 42).print();
 */
export const randomUniform = op(
  'randomUniform',
  <R extends Rank>(shape: Shape, minval: number = 0, maxval: number = 1, dtype?: DataType, seed?: Seed): Tensor<R> => {
    const [low, high, code] = [float(minval, 'minval'), float(maxval, 'maxval'), dtypeCode(dtype ?? 'float32')];
    return rust.random_uniform(intArray(shape, 'shape'), low, high, code, stateFor(seed));
  },
);

/**
 * int32s spread evenly from `minval` up to but not including `maxval`.
 * @example
 * tf.randomUniformInt([5], 1, 7).print(); // five dice
 */
export const randomUniformInt = op(
  'randomUniformInt',
  <R extends Rank>(shape: Shape, minval: number, maxval: number, seed?: Seed): Tensor<R> =>
    randomUniform(shape, minval, maxval, 'int32', seed),
);

/* @__NO_SIDE_EFFECTS__ */
function normal(name: string, truncated: boolean) {
  return op(
    name,
    <R extends Rank>(shape: Shape, mean: number = 0, stdDev: number = 1, dtype?: DataType, seed?: Seed): Tensor<R> => {
      const [centre, spread, code] = [float(mean, 'mean'), float(stdDev, 'stdDev'), dtypeCode(dtype ?? 'float32')];
      const state = stateFor(seed);
      return rust.random_normal(intArray(shape, 'shape'), centre, spread, truncated, code, state);
    },
  );
}

/**
 * Normally distributed numbers. An integer dtype takes the nearest integer.
 * @example
 * tf.randomNormal([2, 3], 10, 2).print();
 */
export const randomNormal = normal('randomNormal', false);

/** Like `randomNormal`, but a number more than two standard deviations from the mean is drawn again. */
export const truncatedNormal = normal('truncatedNormal', true);

/** `randomNormal` with a mean of 0 and a standard deviation of 1. */
export const randomStandardNormal = op(
  'randomStandardNormal',
  <R extends Rank>(shape: Shape, dtype?: DataType, seed?: Seed): Tensor<R> => randomNormal(shape, 0, 1, dtype, seed),
);

const positive = (value: number, name: string): number =>
  float(value, name) > 0 && value < Infinity ? value : expected(name, 'positive and finite', value);

/** Gamma-distributed numbers of shape `alpha` and rate `beta`, whose mean is `alpha / beta`. */
export const randomGamma = op(
  'randomGamma',
  <R extends Rank>(shape: Shape, alpha: number, beta?: number, dtype?: DataType, seed?: Seed): Tensor<R> => {
    const [form, rate, code] = [positive(alpha, 'alpha'), positive(beta ?? 1, 'beta'), dtypeCode(dtype ?? 'float32')];
    const uniforms = seededGenerator(seed);
    const normals = seededGenerator(uniforms());
    return rust.random_gamma(
      intArray(shape, 'shape'),
      form,
      rate,
      code,
      stateFor(seed, uniforms),
      stateFor(seed, normals),
    );
  },
);

/** A tensor whose elements, in order, are what `randFunction` returns. */
export const rand = op(
  'rand',
  <R extends Rank>(shape: Shape, randFunction: () => ScalarLike, dtype?: DataType): Tensor<R> => {
    if (typeof randFunction !== 'function') expected('randFunction', 'a function', randFunction);
    const cells = buffer<R, DataType>(shape, dtype);
    // A result that does not fit is refused now, rather than after every call.
    allocate(cells.shape, cells.dtype).dispose();
    const store = encoder(cells.dtype, 'the results of randFunction');
    const values = cells.values as unknown[];
    for (let i = 0; i < cells.size; i++) values[i] = dtype === 'string' ? randFunction() : store(randFunction());
    return cells.toTensor();
  },
);
