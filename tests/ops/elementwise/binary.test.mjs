// Arithmetic, comparisons, bitwise ops and casts against scalar JavaScript.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {
  FLOATS,
  INTEGERS,
  REALS,
  assertRefuses,
  assertTensor,
  reader,
  seeded,
  sizeOf,
  test,
} from '../../support/index.mjs';

const random = seeded(2);
const LENGTHS = [1, 2, 3, 4, 5, 15, 16, 17, 33, 63, 64, 100, 127, 128, 191, 192, 257, 513, 1025, 17000];

function randomShape() {
  const shape = Array.from({length: random.int(1, 4)}, () => random.pick(LENGTHS));
  return sizeOf(shape) <= 40000 ? shape : randomShape();
}
const stretchable = (shape) => shape.slice(random.int(0, 1)).map((length) => random.pick([1, length, length]));

test('operands broadcast in every pattern', () => {
  for (let round = 0; round < 150; round++) {
    const [target, dtype] = [randomShape(), random.pick(['float32', 'float64', 'int8', 'int16', 'int32'])];
    const [a, b, c] = [dtype, dtype, 'bool'].map((each) => random.tensor(stretchable(target), each));
    const [x, y, condition] = [a, b, c].map(reader);
    const [shape, label] = [tf.broadcastShapes(a.shape, b.shape), `${dtype} [${a.shape}] [${b.shape}] [${c.shape}]`];
    assertTensor(tf.maximum(a, b), shape, (at) => Math.max(x(at), y(at)), {label});
    assertTensor(tf.less(a, b), shape, (at) => +(x(at) < y(at)), {label});
    assertTensor(tf.where(c, a, b), tf.broadcastShapes(shape, c.shape), (at) => (condition(at) ? x(at) : y(at)), {
      label,
    });
  }
});

const bitsOf = (dtype) => Number(dtype.match(/\d+/)[0]);
const wrap = (dtype, value) => BigInt[dtype[0] === 'u' ? 'asUintN' : 'asIntN'](bitsOf(dtype), value);
const stored = (dtype, value) => (bitsOf(dtype) === 64 ? value : Number(value));
function cornersOf(dtype) {
  const bits = BigInt(bitsOf(dtype));
  const values = [
    0n,
    1n,
    -1n,
    2n,
    -2n,
    3n,
    7n,
    -7n,
    31n,
    100n,
    bits - 1n,
    bits,
    1n << (bits - 1n),
    (1n << (bits - 1n)) - 1n,
  ];
  return values.map((value) => wrap(dtype, value));
}

const floorDiv = (a, b) => (b === 0n ? 0n : a / b - BigInt(a % b !== 0n && a < 0n !== b < 0n));
const ON_INTEGERS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  floorDiv,
  mod: (a, b) => (b === 0n ? 0n : a - floorDiv(a, b) * b),
  squaredDifference: (a, b) => (a - b) ** 2n,
  maximum: (a, b) => (a > b ? a : b),
  minimum: (a, b) => (a < b ? a : b),
  bitwiseAnd: (a, b) => a & b,
  bitwiseOr: (a, b) => a | b,
  bitwiseXor: (a, b) => a ^ b,
  leftShift: (a, b) => (b < 0n || b > 64n ? 0n : a << b),
  rightShift: (a, b) => a >> (b < 0n || b > 64n ? 64n : b),
};
const COMPARISONS = {
  equal: (a, b) => a === b,
  notEqual: (a, b) => a !== b,
  less: (a, b) => a < b,
  lessEqual: (a, b) => a <= b,
  greater: (a, b) => a > b,
  greaterEqual: (a, b) => a >= b,
};

/** Checks `op` on every pair of `values`. */
function crossed(op, dtype, values, want, options) {
  const [x, n] = [tf.tensor(values, undefined, dtype), values.length];
  assertTensor(tf[op](x.reshape([n, 1]), x), [n, n], ([i, j]) => want(values[i], values[j]), {
    label: `${op} ${dtype}`,
    ...options,
  });
}

test('integers wrap and never pass through floats', () => {
  for (const dtype of INTEGERS) {
    for (const [op, exact] of Object.entries(ON_INTEGERS)) {
      crossed(op, dtype, cornersOf(dtype), (a, b) => stored(dtype, wrap(dtype, exact(a, b))), {dtype});
    }
    for (const [op, holds] of Object.entries(COMPARISONS)) crossed(op, dtype, cornersOf(dtype), (a, b) => +holds(a, b));
  }
});

test('floorDiv and mod of int32 are exact on both sides of the size where they leave float32', () => {
  for (const scale of [2 ** 16, 2 ** 22 - 2, 2 ** 22, 2 ** 24]) {
    const values = [0, 1, 2, 3, 255, 4097, scale - 1, scale, scale + 1].flatMap((x) => [x, -x || 0]);
    for (const op of ['floorDiv', 'mod']) {
      crossed(op, 'int32', values, (a, b) => Number(ON_INTEGERS[op](BigInt(a), BigInt(b))), {dtype: 'int32'});
    }
  }
});

const ON_FLOATS = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  mod: (a, b) => (a % b !== 0 && a % b < 0 !== b < 0 ? (a % b) + b : a % b),
  maximum: Math.max,
  minimum: Math.min,
  prelu: (a, b) => (a < 0 ? a * b : a),
};

test('floats are right for NaN, infinities and extreme quotients', () => {
  const values = [0, -0, 1, -1, 0.1, -7.3, 3e38, -1e-40, 16777216, 1e10, Infinity, -Infinity, NaN].map(Math.fround);
  for (const dtype of FLOATS) {
    const round = dtype === 'float32' ? Math.fround : Number;
    for (const [op, exact] of Object.entries(ON_FLOATS))
      crossed(op, dtype, values, (a, b) => round(exact(a, b)), {dtype});
    for (const [op, holds] of Object.entries(COMPARISONS)) crossed(op, dtype, values, (a, b) => +holds(a, b));
  }
});

test('maximum and minimum keep a NaN from either side when one operand is a column or a scalar', () => {
  const values = [NaN, -1, 2, Infinity];
  for (const [dtype, op] of FLOATS.flatMap((dtype) => ['max', 'min'].map((op) => [dtype, op]))) {
    const [row, apply] = [tf.tensor(values, [4], dtype).tile([35]), tf[`${op}imum`]];
    for (const held of [values, ...values.map((value) => [value])]) {
      const column = tf.tensor(held, [held.length, 1], dtype);
      for (const got of [apply(row, column), apply(column, row)]) {
        assertTensor(got, [held.length, 140], ([i, j]) => Math[op](held[i], values[j % 4]), {dtype});
      }
    }
  }
});

test('casts from integers wrap, round once or test for zero', () => {
  for (const from of INTEGERS) {
    const values = [...cornersOf(from), ...cornersOf(from), ...cornersOf(from)];
    const x = tf.tensor(values, undefined, from);
    for (const to of REALS) {
      const convert = {float32: (v) => Math.fround(Number(v)), float64: Number, bool: (v) => +(v !== 0n)}[to];
      assertTensor(x.cast(to), x.shape, values.map(convert ?? ((v) => stored(to, wrap(to, v)))), {
        dtype: to,
        label: `${from} to ${to}`,
      });
    }
  }
});

test('dtypes promote as in tfjs among its own, and as in NumPy otherwise', () => {
  const promotions = [
    'int32 float32 float32',
    'bool int32 int32',
    'int8 uint8 int16',
    'int16 uint8 int16',
    'int8 uint16 int32',
    'int32 uint32 int64',
    'int8 uint64 float64',
    'uint8 uint32 uint32',
    'int16 float32 float32',
    'int64 float32 float64',
  ];
  for (const [a, b, result] of promotions.map((line) => line.split(' '))) {
    for (const pair of [
      [a, b],
      [b, a],
    ])
      assert.equal(tf.add(...pair.map((dtype) => tf.ones([], dtype))).dtype, result, `${pair}`);
  }
});

test("a plain number takes the other operand's dtype when it fits", () => {
  const bytes = tf.tensor([250], [1], 'uint8');
  assertTensor(tf.add(bytes, 10), [1], [4], {dtype: 'uint8'});
  assertTensor(tf.add(bytes, 300), [1], [550], {dtype: 'float64'});
  assertTensor(tf.mul(0.1, tf.ones([1], 'float64')), [1], [0.1], {dtype: 'float64'});
  assertTensor(tf.add(tf.tensor([2n ** 60n]), 1), [1], [2n ** 60n + 1n], {dtype: 'int64'});
  const odd = tf.tensor([16777217], [1], 'int32');
  assertTensor(tf.equal(odd, 16777216), [1], [0]);
  assertTensor(tf.bitwiseAnd(odd, 1), [1], [1], {dtype: 'int32'});
  assertTensor(tf.div(tf.tensor([51], [1], 'int32'), 255), [1], [Math.fround(0.2)], {dtype: 'float32'});
});

test('errors name the op and what it got', () => {
  assertRefuses(() => tf.add([1, 2], [1, 2, 3]), /^add: shapes \[2\] and \[3\] do not broadcast together$/);
  assertRefuses(() => tf.add('a', 1), /^add: dtypes string and float32 do not mix$/);
  assertRefuses(() => tf.mul({}, 1), /^mul: a must be .*, got an object$/);
  assertRefuses(() => tf.divNoNan(1, null), /^divNoNan: b must be .*, got null$/);
});
