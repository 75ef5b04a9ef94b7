// Ops that make a tensor from a shape, or at random.
import {isInteger, type DataType} from '../../core/dtype.js';
import {refuse} from '../../core/errors.js';
import type {Tensor} from '../../core/tensor.js';
import {dtypeOfCode} from '../element-types.js';
import * as tf from '../tf.js';
import {converted, plain, reshaped} from '../values/layout.js';
import {elementIn, numberIn, wholesIn} from '../values/reading.js';
import {MAX_SMALL, Small, smallScalar, type Shape} from '../values/small.js';
import {shapeOf, upTo, type Value} from '../values/value.js';
import {add, cast, multiply} from './arithmetic.js';
import {COUNT, IGNORED, INTS, NUMBER, TENSOR, operator, optional, type Operator} from './operator.js';
import {expanded} from './shapes.js';
import {diagonalOffsets} from './slicing.js';

function range(start: Value, limit: Value, delta: Value): Value {
  const [first, last] = [elementIn(start, 'start'), elementIn(limit, 'limit')];
  const [from, to, step] = [Number(first), Number(last), numberIn(delta, 'delta')];
  // Large int64s that lie close together are the same number.
  const span = isInteger(start.dtype) && isInteger(limit.dtype) ? Number(BigInt(last) - BigInt(first)) : to - from;
  const count = Math.max(0, Math.ceil(span / step));
  if (step === 0 || !Number.isFinite(count)) refuse(`there is no range from ${from} to ${to} in steps of ${step}`);
  const {dtype} = start;
  const isExact = isInteger(dtype) && Number.isSafeInteger(Math.abs(from) + Math.abs(to));
  if (isExact && count > MAX_SMALL) return tf.range(from, to, step, dtype);
  const counted = count > MAX_SMALL ? tf.range(0, count, 1, dtype) : new Small(dtype, [count], upTo(count));
  return add(multiply(counted, reshaped(delta, [])), reshaped(start, []));
}

const dtypeOr = (code: number | undefined, fallback: DataType): DataType =>
  code === undefined ? fallback : dtypeOfCode(code);

/** Gives the seed for each run of a node. With one of its own, a session's runs differ, but repeat those of any other. */
function seeds(seed: number | undefined): () => string | undefined {
  let runs = 0;
  return () => (seed === undefined ? undefined : `${seed} ${runs++}`);
}

const SEEDED = {dtype: optional(NUMBER), seed: optional(NUMBER)};
const atRandom = (each: Operator): Operator => ({...each, isRandom: true});

type Draw = (shape: Shape, first: number, second: number, dtype: DataType, seed?: string) => Tensor;

/** The op that is told a shape, and the one that takes it from its input. `defaults` has the two parameters of `draw`. */
function distribution(draw: Draw, defaults: Record<string, number>): [Operator, Operator] {
  const [first, second] = Object.keys(defaults);
  const make = (p: {dtype?: number; seed?: number; shape?: number[]}) => {
    const [nextSeed, parameters] = [seeds(p.seed), p as Record<string, number>];
    return (like?: Value) => {
      const dtype = dtypeOr(p.dtype, like?.dtype ?? 'float32');
      return converted(
        draw(p.shape ?? like!.shape, parameters[first], parameters[second], 'float32', nextSeed()),
        dtype,
      );
    };
  };
  return [
    atRandom(operator('', {...defaults, ...SEEDED, shape: INTS}, make)),
    atRandom(operator('input', {...defaults, ...SEEDED}, make)),
  ];
}

const [RandomNormal, RandomNormalLike] = distribution(tf.randomNormal, {mean: 0, scale: 1});
const [RandomUniform, RandomUniformLike] = distribution(tf.randomUniform, {low: 0, high: 1});

const uniformLike = (x: Value, seed?: string): Tensor => tf.randomUniform(x.shape, 0, 1, 'float32', seed);

export const CREATION = {
  ConstantOfShape: operator('input', {value: optional(TENSOR, smallScalar(0, 'float32'))}, ({value}) => {
    const element = reshaped(value, []);
    return (shape) => expanded(element, wholesIn(shape, 'input'));
  }),
  Range: operator('start limit delta', {stash_type: IGNORED}, () => range),
  EyeLike: operator('input', {dtype: optional(NUMBER), k: 0}, (p) => (x) => {
    const [rows, columns] = shapeOf(x, 'input', 2);
    return tf.cast(tf.equal(diagonalOffsets(rows, columns), p.k), dtypeOr(p.dtype, x.dtype));
  }),
  RandomNormal,
  RandomNormalLike,
  RandomUniform,
  RandomUniformLike,
  Bernoulli: atRandom(
    operator('input', SEEDED, (p) => {
      const nextSeed = seeds(p.seed);
      return (x) => cast(tf.less(uniformLike(x, nextSeed()), plain(x)), dtypeOr(p.dtype, x.dtype));
    }),
  ),
  Multinomial: atRandom(
    operator('input', {...SEEDED, sample_size: optional(COUNT, 1)}, (p) => {
      const nextSeed = seeds(p.seed);
      return (x) => cast(tf.multinomial(plain(x), p.sample_size, nextSeed()), dtypeOr(p.dtype, 'int32'));
    }),
  ),
  Dropout: atRandom(
    operator('data ratio? training_mode?', {ratio: 0.5, seed: optional(NUMBER)}, (p, node) => {
      const [nextSeed, wantsMask] = [seeds(p.seed), node.wants(1)];
      return (x, ratio, training) => {
        if (!training || !numberIn(training, 'training_mode')) return wantsMask ? [x, tf.ones(x.shape, 'bool')] : x;
        const rate = ratio ? numberIn(ratio, 'ratio') : p.ratio;
        const mask = tf.greaterEqual(uniformLike(x, nextSeed()), rate);
        return [tf.where(mask, tf.div(plain(x), 1 - rate), 0), mask];
      };
    }),
  ),
};
