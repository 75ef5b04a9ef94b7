import * as tf from 'tilewise';
import {REALS, assertRefuses, assertTensor, seeded, test} from '../../support/index.mjs';

const compare = (a, b) => (Number.isNaN(a) || Number.isNaN(b) ? Number.isNaN(a) - Number.isNaN(b) : (a > b) - (a < b));

test('sort and argsort are stable on both sides of the radix sort, in every dtype', () => {
  const random = seeded(1);
  const special = [NaN, -NaN, 0, -0, Infinity, -Infinity, 1, 1];
  const value = () => (random.int(0, 3) ? (random.next() - 0.5) * 2 ** random.int(0, 64) : random.pick(special));
  for (const dtype of REALS) {
    for (const length of [1, 17, 127, 128, 1000]) {
      const x = tf.tensor(Array.from({length: 2 * length}, value), [2, length], dtype);
      const rows = x.arraySync();
      for (const sign of [1, -1]) {
        const orders = rows.map((row) => [...row.keys()].sort((a, b) => sign * compare(row[a], row[b])));
        assertTensor(x.argsort(1, sign < 0), x.shape, orders.flat(), {dtype: 'int32', label: dtype});
        assertTensor(x.transpose().sort(0, sign < 0), [length, 2], ([at, row]) => rows[row][orders[row][at]], {dtype});
      }
    }
  }
});

test('strings sort by their bytes', () => {
  assertTensor(tf.sort(['b', 'é', '', 'B', 'b']), [5], ['', 'B', 'b', 'b', 'é']);
});

test('bad axes and indices are refused', () => {
  assertRefuses(() => tf.sort([1, 2], 1), /^sort: axis 1 is out of range for shape \[2\]/);
  assertRefuses(() => tf.argsort(3), /^argsort: axis -1 is out of range/);
  for (const index of [2, -3]) {
    assertRefuses(() => tf.takeAlongAxis([1, 2], [index], 0), new RegExp(`^takeAlongAxis: indices holds ${index},`));
  }
  assertRefuses(() => tf.takeAlongAxis([[1, 2]], [0], 1), /indices must be integers with the rank of x \[1,2\]/);
});

test('the extremes of a segment keep NaN and infinities', () => {
  const [x, ids] = [
    [1, NaN, 2, -Infinity, Infinity],
    [0, 0, 0, 1, 2],
  ];
  for (const extreme of [tf.unsortedSegmentMin, tf.unsortedSegmentMax]) {
    assertTensor(extreme(x, ids, 3), [3], [NaN, -Infinity, Infinity]);
    assertRefuses(() => extreme(x, ids, 2), /segmentIds holds 2, which is out of range/);
  }
});
