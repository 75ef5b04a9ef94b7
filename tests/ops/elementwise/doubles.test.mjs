// Holds each float64 function to the error that docs/accuracy.md states for it: on a few arguments against recorded true
// values, and on many against JavaScript's own maths.
import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import * as tf from 'tilewise';
import {BOUNDS} from '../../support/error-bounds.mjs';
import {UNARY, pow} from '../../support/maths.mjs';
import {assertTensor, seeded, test} from '../../support/index.mjs';

const TRUE_VALUES = JSON.parse(readFileSync(new URL('../../vectors/numpy/doubles.json', import.meta.url), 'utf8'));
/** What JavaScript's functions, and the references that are made of them, may themselves be off by. */
const REFERENCE_ULPS = {erf: 60, default: 3};

const ulpOf = (x) => 2 ** (Math.max(-1022, Math.floor(Math.log2(Math.abs(x)))) - 52);
const apply = (name, ...operands) => tf[name](...operands.map((values) => Float64Array.from(values))).dataSync();

function assertLikeReference(name, reference, ...operands) {
  const bound = BOUNDS.float64.get(name) + (REFERENCE_ULPS[name] ?? REFERENCE_ULPS.default);
  apply(name, ...operands).forEach((got, i) => {
    const args = operands.map((values) => values[i]);
    const want = reference(...args);
    const agrees = Object.is(got, want) || (got !== want && Math.abs(got - want) / ulpOf(want) <= bound);
    if (!agrees) assert.fail(`${name} of ${args} is ${got}, want ${want}`);
  });
}

const random = seeded(1);
const SPECIAL = [
  0,
  1,
  2,
  3,
  0.5,
  2.5,
  5e-324,
  2 ** -1022,
  2 ** 20,
  2 ** 53,
  2 ** 53 - 1,
  709.78,
  709.79,
  710.4,
  710.5,
  746,
]
  .concat([Number.MAX_VALUE, Infinity, NaN])
  .flatMap((x) => [x, -x]);
const ORDINARY = Array.from({length: 6000}, (_, i) => (2 * random.next() - 1) * [1.1, 10.1, 700.1][i % 3]);
const ANY_BITS = new Float64Array(Uint32Array.from({length: 12000}, () => random.int(0, 2 ** 32 - 1)).buffer);

for (const [name, rows] of Object.entries(TRUE_VALUES)) {
  test(`${name} of float64 is within ${BOUNDS.float64.get(name)} ULP`, () => {
    const operands = rows[0].slice(2).map((_, column) => rows.map((row) => row[column]));
    apply(name, ...operands).forEach((got, i) => {
      const [nearest, excess] = rows[i].slice(-2);
      assert.ok(Math.abs((got - nearest) / ulpOf(nearest) - excess) <= BOUNDS.float64.get(name), `${rows[i]}: ${got}`);
    });
  });
}

for (const [name, reference] of Object.entries(UNARY)) {
  test(`${name} of float64 agrees with JavaScript, and does not depend on its neighbours`, () => {
    for (const xs of [SPECIAL, ORDINARY, ANY_BITS]) assertLikeReference(name, reference, xs);
    const xs = ORDINARY.slice(0, 200).map(Math.abs);
    const mixed = apply(
      name,
      xs.flatMap((x, i) => [x, SPECIAL[i % SPECIAL.length]]),
    );
    assert.deepEqual(
      mixed.filter((_, i) => i % 2 === 0),
      apply(name, xs),
    );
  });
}

test("pow and atan2 of float64 have IEEE 754's special cases", () => {
  const pairs = [SPECIAL.flatMap(() => SPECIAL), SPECIAL.flatMap((y) => SPECIAL.map(() => y))];
  assertLikeReference('atan2', Math.atan2, ...pairs);
  assertLikeReference('atan2', Math.atan2, ANY_BITS, ANY_BITS.toReversed());
  // Far from 1, JavaScript's own power is too rough to compare with.
  const roughly = (x, y) => tf.pow(Float64Array.from(x), Float64Array.from(y));
  const want = pairs[0].map((x, i) => pow(x, pairs[1][i]));
  assertTensor(roughly(...pairs), [want.length], want, {tolerance: 1e-13});
  roughly(...pairs)
    .dataSync()
    .forEach((got, i) => assert.ok(want[i] !== 0 || Object.is(got, want[i]), `zero at ${i}`));
});

test('powers and logarithms that are whole numbers come out exactly', () => {
  for (let base = -99n; base < 100n; base++) {
    const exponents = Array.from({length: 54}, (_, n) => n).filter((n) => (base ** BigInt(n)) ** 2n <= 2n ** 106n);
    const want = exponents.map((n) => Number(base ** BigInt(n)));
    assertTensor(tf.pow(tf.scalar(Number(base), 'float64'), exponents), [want.length], want);
  }
  for (const [dtype, twos, tens] of [
    ['float32', 127, 10],
    ['float64', 1023, 300],
  ]) {
    const around = (most) => Array.from({length: 2 * most + 1}, (_, i) => i - most);
    const of = (values) => tf.tensor(values, undefined, dtype);
    assertTensor(of(around(twos).map((n) => 2 ** n)).log2(), [2 * twos + 1], around(twos), {dtype});
    assertTensor(of(around(tens).map((n) => Number(`1e${n}`))).log10(), [2 * tens + 1], around(tens), {dtype});
  }
});

test('mod of float64 is exact', () => {
  const near = ORDINARY.map((x, i) => x * (i % 50));
  for (const [xs, ys] of [
    [ORDINARY, ORDINARY.toReversed()],
    [near, ORDINARY],
    [ANY_BITS, ANY_BITS.toReversed()],
  ]) {
    const want = (_, i) => {
      const remainder = xs[i] % ys[i];
      return remainder !== 0 && remainder < 0 !== ys[i] < 0 ? remainder + ys[i] : remainder;
    };
    assertTensor(tf.mod(Float64Array.from(xs), Float64Array.from(ys)), [xs.length], want);
  }
});
