// Holds selection to a plain sort.
import * as tf from 'tilewise';
import {REALS, assertTensor, seeded, test} from '../../support/index.mjs';

function quantileOf(values, fraction) {
  const sorted = Float64Array.from(values, Number).sort();
  if (Number.isNaN(sorted.at(-1))) return NaN;
  const rank = fraction * (sorted.length - 1);
  const [low, high] = [sorted[Math.floor(rank)], sorted[Math.ceil(rank)]];
  return low + (high - low) * (rank % 1);
}

const PATTERNS = {
  random: (x) => x,
  rising: (x) => x.sort(),
  falling: (x) => x.sort(-1, true),
  twoValues: (x) => x.greater(0).cast(x.dtype),
  constant: (x) => x.onesLike(),
};

test('quantiles agree with a sort, for every dtype, length and order', () => {
  const {int, next, pick, tensor} = seeded(1);
  for (let round = 0; round < 300; round++) {
    tf.tidy(() => {
      const [rows, length] = [int(1, 3), pick([1, 2, 3, 16, 17, 100, 255, 256, 257, 5000])];
      const [pattern, dtype] = [pick(Object.keys(PATTERNS)), pick(REALS)];
      const x = PATTERNS[pattern](tensor([rows, length], dtype));
      const fractions = Array.from({length: pick([1, 2, 30])}, () => pick([0, 0.5, 1, next(), next()]));
      const values = x.arraySync();
      const want = ([at, row]) => quantileOf(values[row], fractions[at]);
      const options = {tolerance: 1e-6, label: `${pattern} ${dtype}`};
      assertTensor(x.quantile(fractions, 1), [fractions.length, rows], want, options);
      assertTensor(x.transpose().quantile(fractions, 0), [fractions.length, rows], want, options);
    });
  }
});

test('many rows are shared out whole, and a NaN of either sign spoils only its own', () => {
  const values = seeded(2).tensor([5001, 7]).dataSync();
  values[3] = NaN;
  const x = tf.tensor(values, [5001, 7]);
  for (const rows of [x, x.neg()]) {
    const plain = rows.arraySync();
    assertTensor(rows.median(1), [5001], ([row]) => quantileOf(plain[row], 0.5));
  }
});

test('the ends of each range keep their order', () => {
  assertTensor(tf.median([-Infinity, -1e-45, 3e38]), [], [Math.fround(-1e-45)]);
  assertTensor(tf.quantile(Int8Array.of(127, -128), [0, 1]), [2], [-128, 127]);
  assertTensor(tf.quantile([2n ** 63n - 1n, -(2n ** 63n), -1n], [0, 0.5, 1]), [3], [-(2 ** 63), -1, 2 ** 63]);
  assertTensor(tf.median([2n ** 64n - 1n, 0n, 2n ** 63n]), [], [2 ** 63]);
});
