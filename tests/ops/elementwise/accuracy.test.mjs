// Holds each float32 function to the error that docs/accuracy.md states for it, against JavaScript's float64 maths.
// ULP_STEP=1 tries every float32, which takes hours; the default tries about 2^17 of them.
import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {seeded, test} from '../../support/index.mjs';
import {BOUNDS} from '../../support/error-bounds.mjs';
import {UNARY, pow} from '../../support/maths.mjs';

const STEP = Number(process.env.ULP_STEP ?? 32771);
const BATCH = 1 << 20;

const SPECIAL = [0, 1, 2, 3, 0.5, 2.5, 1e-45, 2 ** -126, 2 ** 24, 2 ** 24 - 1, 88.72283, 88.72284, 89.4159, 103.97]
  .concat([3.4028235e38, Infinity, NaN])
  .flatMap((x) => [x, -x]);

function ulps(got, want) {
  if (Object.is(got, Math.fround(want)) && !Number.isFinite(got)) return 0;
  if (got === 0 && want === 0) return Object.is(got, want) ? 0 : Infinity;
  const exponent = Math.max(-126, Math.floor(Math.log2(Math.abs(want))));
  return Math.abs(got - want) / 2 ** (exponent - 23);
}

function assertWithinBound(name, reference, ...operands) {
  const got = tf.tidy(() => tf[name](...operands).dataSync());
  const [[xs, ys], bound] = [operands, BOUNDS.float32.get(name)];
  for (let i = 0; i < got.length; i++) {
    const y = ys?.[i] ?? ys;
    const want = reference(xs[i], y);
    if (!(ulps(got[i], want) <= bound)) assert.fail(`${name} of ${[xs[i], y]} is ${got[i]}, want ${want}`);
  }
}

const floats = (length, value) => Float32Array.from({length}, (_, i) => value(i));
const fromBits = (length, bits) => new Float32Array(Uint32Array.from({length}, (_, i) => bits(i)).buffer);
const random = seeded(1);
const ORDINARY = floats(30000, (i) => (2 * random.next() - 1) * [1, 10, 110][i % 3]);
// Where the most bits cancel in reducing an angle.
const NEAR_QUARTER_TURNS = floats(10000, (i) => (Math.PI / 2) * (i % 2 ? i : random.int(0, 2 ** 24)));

for (const [name, reference] of Object.entries(UNARY)) {
  test(`${name} of float32 is within ${BOUNDS.float32.get(name)} ULP`, () => {
    for (const xs of [Float32Array.from(SPECIAL), ORDINARY, NEAR_QUARTER_TURNS]) assertWithinBound(name, reference, xs);
    for (let first = 0; first < 2 ** 32; first += BATCH * STEP) {
      const length = Math.min(BATCH, Math.ceil((2 ** 32 - first) / STEP));
      assertWithinBound(
        name,
        reference,
        fromBits(length, (i) => first + i * STEP),
      );
    }
  });

  test(`${name} of an element does not depend on its neighbours`, () => {
    const alone = tf[name](ORDINARY.subarray(0, 512)).dataSync();
    const mixed = tf[name](
      floats(1024, (i) => (i % 2 ? SPECIAL[(i >> 1) % SPECIAL.length] : ORDINARY[i / 2])),
    ).dataSync();
    assert.deepEqual([...mixed.filter((_, i) => i % 2 === 0)], [...alone]);
    for (const x of SPECIAL) {
      assertWithinBound(
        name,
        reference,
        floats(16 * 16, (i) => (i % 17 ? NaN : x)),
      );
    }
  });
}

for (const [name, reference] of Object.entries({pow, atan2: Math.atan2})) {
  test(`${name} of float32 is within ${BOUNDS.float32.get(name)} ULP, with IEEE 754's special cases`, () => {
    const count = SPECIAL.length;
    const pairs = [
      floats(count ** 2, (i) => SPECIAL[i % count]),
      floats(count ** 2, (i) => SPECIAL[Math.floor(i / count)]),
    ];
    assertWithinBound(name, reference, ...pairs);
    const anything = () => fromBits(ORDINARY.length, () => random.int(0, 2 ** 32 - 1));
    assertWithinBound(name, reference, anything(), anything());
    assertWithinBound(name, reference, ORDINARY, ORDINARY.toReversed());
    assertWithinBound(name, reference, ORDINARY, ORDINARY.toReversed().map(Math.round));
  });
}

test('pow keeps its bound where the exponent magnifies the error most', () => {
  const xs = floats(50000, () => 0.5 + 1.5 * random.next());
  assertWithinBound(
    'pow',
    pow,
    xs,
    xs.map((x) => (280 * random.next() - 151) / Math.log2(x)),
  );
});

test('pow keeps its bound for a single exponent', () => {
  for (const y of [0, 1, 2, 3, 4, 0.5, -0.5, -1, 1.5]) {
    for (const xs of [Float32Array.from(SPECIAL), ORDINARY]) assertWithinBound('pow', pow, xs, y);
  }
});
