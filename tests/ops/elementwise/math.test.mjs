// The dtypes and exact results of the elementwise maths; accuracy.test.mjs has the approximate ones.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {FLOATS, INTEGERS, assertRefuses, assertTensor, test} from '../../support/index.mjs';

const bitsOf = (dtype) => Number(dtype.match(/\d+/)[0]);
const wrap = (dtype, value) => (dtype.startsWith('u') ? BigInt.asUintN : BigInt.asIntN)(bitsOf(dtype), value);
const bigInts = (x) => Array.from(x.dataSync(), BigInt);
const clamp = (x, low, high) => (x < low ? low : x > high ? high : x);

/** Small values and both ends of the range, more of them than fill a vector. */
function samples(dtype) {
  const half = 1n << BigInt(bitsOf(dtype) - 1);
  const values = [0n, 1n, 2n, 3n, 6n, 7n, 11n, 100n, half - 1n, half].flatMap((x) => [x, -x]);
  return values.map((x) => wrap(dtype, x));
}

const ON_INTEGERS = {
  abs: [[], (x) => (x < 0n ? -x : x)],
  neg: [[], (x) => -x],
  square: [[], (x) => x * x],
  sign: [[], (x) => clamp(x, -1n, 1n)],
  round: [[], (x) => x],
  relu: [[], (x) => (x < 0n ? 0n : x)],
  relu6: [[], (x) => clamp(x, 0n, 6n)],
  step: [[5], (x) => (x > 0n ? 1n : 5n)],
  clipByValue: [[-5, 8], (x) => clamp(x, -5n, 8n)],
};

for (const [name, [options, reference]] of Object.entries(ON_INTEGERS)) {
  test(`${name} keeps integers exact, and wraps`, () => {
    for (const dtype of INTEGERS) {
      const got = tf.tensor(samples(dtype), undefined, dtype)[name](...options);
      assert.deepEqual([got.dtype, bigInts(got)], [dtype, samples(dtype).map((x) => wrap(dtype, reference(x)))]);
    }
  });
}

const ON_FLOATS = {
  abs: Math.abs,
  neg: (x) => -x,
  square: (x) => x * x,
  sign: (x) => Math.sign(x) || 0,
  round: (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x)),
  ceil: Math.ceil,
  floor: Math.floor,
  relu: (x) => Math.max(x, 0),
  relu6: (x) => clamp(x, 0, 6),
  step: (x) => (Number.isNaN(x) ? x : Number(x > 0)),
  isNaN: (x) => Number(Number.isNaN(x)),
  isInf: (x) => Number(Math.abs(x) === Infinity),
  isFinite: (x) => Number(Number.isFinite(x)),
};
const EDGES = [0, 0.25, 0.5, 0.75, 1.5, 2.5, 6.5, 2 ** 40, Infinity, NaN].flatMap((x) => [x, -x]);

for (const [name, reference] of Object.entries(ON_FLOATS)) {
  test(`${name} of floats is exact`, () => {
    for (const dtype of FLOATS) {
      const got = tf[name](tf.tensor(EDGES, undefined, dtype));
      assertTensor(got, [EDGES.length], EDGES.map(reference), {dtype: name.startsWith('is') ? 'bool' : dtype});
    }
  });
}

test('functions with fractional results turn integers into floats, or refuse them as tfjs does', () => {
  const converting =
    'exp expm1 log1p asin acos atan sinh asinh acosh atanh erf reciprocal selu softplus logSigmoid leakyRelu';
  const refusing = 'ceil floor sqrt rsqrt log sin cos tan cosh tanh sigmoid elu softmax';
  for (const dtype of [...INTEGERS, 'bool']) {
    const x = tf.tensor([0, 1], [2], dtype);
    const float = ['uint32', 'int64', 'uint64'].includes(dtype) ? 'float64' : 'float32';
    for (const name of converting.split(' ')) {
      assertTensor(tf[name](x), [2], tf[name](x.cast(float)).dataSync(), {dtype: float, label: `${name} of ${dtype}`});
    }
    for (const name of refusing.split(' ')) assertRefuses(() => tf[name](x), new RegExp(`^${name}: .*${dtype}`));
    assertTensor(tf.isFinite(x), [2], [1, 1], {dtype: 'bool'});
  }
});

test('integer powers wrap and never pass through floats', () => {
  for (const dtype of INTEGERS) {
    const [bases, exponents] = [samples(dtype), [0n, 1n, 2n, 5n, 39n, 127n]];
    const got = tf.pow(tf.tensor(bases, [bases.length, 1], dtype), tf.tensor(exponents, undefined, dtype));
    const want = bases.flatMap((base) => exponents.map((exponent) => wrap(dtype, base ** exponent)));
    assert.deepEqual([got.dtype, bigInts(got)], [dtype, want]);
  }
});

test('negative integer powers are truncated', () => {
  const ints = (values) => tf.tensor(values, undefined, 'int32');
  assertTensor(tf.pow(ints([1, -1, -1, 2, 0]), ints([-3, -3, -(2 ** 31), -1, -1])), [5], [1, -1, 1, 0, 0]);
});

test('pow is exact where the result is a float32, and 1 for a base of 1', () => {
  assertTensor(
    tf.pow([3, 10, 7, 81, -2, 1, 1], [2, 10, 8, 0.25, 5, NaN, Infinity]),
    [7],
    [9, 1e10, 7 ** 8, 3, -32, 1, 1],
  );
});

test('a single exponent still broadcasts and promotes', () => {
  assertTensor(tf.pow([1, 2], [[2]]), [1, 2], [1, 4]);
  assertTensor(tf.pow(tf.tensor([4, 9], [2], 'int32'), 0.5), [2], [2, 3], {dtype: 'float32'});
  assertTensor(tf.pow(tf.tensor([0.1], [1], 'float64'), 2), [1], [0.1 ** 2], {dtype: 'float64'});
});

test('parameters keep the precision of the input', () => {
  const x = tf.tensor([-1, 1, NaN], [3], 'float64');
  assertTensor(x.leakyRelu(0.1), [3], [-0.1, 1, NaN]);
  assertTensor(x.step(0.1), [3], [0.1, 1, NaN]);
  assertTensor(x.clipByValue(-0.1, 0.1), [3], [-0.1, 0.1, NaN]);
  assertTensor(tf.step(tf.tensor([-1, 1], [2], 'int32'), 0.5), [2], [0.5, 1], {dtype: 'float32'});
});

test('bounds past an integer dtype clip nothing', () => {
  for (const dtype of INTEGERS) {
    const x = tf.tensor(samples(dtype), undefined, dtype);
    assert.deepEqual(bigInts(x.clipByValue(-Infinity, 1e30)), samples(dtype));
  }
});

test('complex numbers have a modulus, a negative and a square', () => {
  const z = tf.complex([3, 2 ** 100, NaN], [-4, 0, Infinity]);
  assertTensor(z.abs(), [3], [5, 2 ** 100, Infinity], {dtype: 'float32'});
  assert.deepEqual([...z.neg().dataSync().slice(0, 2), ...z.square().dataSync().slice(0, 2)], [-3, 4, -7, -24]);
  assertRefuses(() => z.erf(), /^erf: .*complex64/);
});

test('bad arguments are refused', () => {
  assertRefuses(
    () => tf.clipByValue([1], 2, 1),
    /^clipByValue: clipValueMin must be at most clipValueMax, got 2 and 1$/,
  );
  assertRefuses(() => tf.clipByValue([1], NaN, 1), /^clipByValue: .*NaN/);
  assertRefuses(() => tf.clipByValue(['a'], 0, 1), /^clipByValue: x has dtype string/);
  assertRefuses(() => tf.leakyRelu([1], '1'), /^leakyRelu: alpha must be a number/);
  assertRefuses(() => tf.pow(['a'], 2), /^pow: .*string/);
});

test('integers that are clipped by a tensor at one end only keep their dtype', () => {
  const [x, bound] = [tf.tensor([1, 2 ** 24 + 3], [2], 'int32'), tf.scalar(2 ** 24 + 1, 'int32')];
  assertTensor(tf.clipByValue(x, bound, Infinity), [2], [2 ** 24 + 1, 2 ** 24 + 3], {dtype: 'int32'});
  assertTensor(tf.clipByValue(x, -Infinity, bound), [2], [1, 2 ** 24 + 1], {dtype: 'int32'});
});

test('plain numbers beside a Float64Array are not rounded', () => {
  const one = Float64Array.of(1);
  for (const got of [tf.mul(one, 0.1), tf.pow(0.1, one), tf.convolve(one, [0.1]), tf.complex(one, [0.1]).imag()]) {
    assertTensor(got, [1], [0.1], {dtype: 'float64', tolerance: 1e-15});
  }
});
