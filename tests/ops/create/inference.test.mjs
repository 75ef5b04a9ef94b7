// Every plain value has a say in the dtype that is inferred for them.
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, test} from '../../support/index.mjs';

const [ODD, TOP] = [2n ** 60n + 1n, 2n ** 63n];

const MIXTURES = [
  [[Int32Array.of(1, 2), [0.5, -3.5]], 'float64'],
  [[Int32Array.of(1), [2 ** 24 + 1]], 'int32'],
  [[Int32Array.of(2 ** 24 + 1), Float32Array.of(0.5)], 'float64'],
  [[Uint8Array.of(255), Float32Array.of(NaN)], 'float32'],
  [[Uint8Array.of(255), [-1]], 'int32'],
  [[Int8Array.of(-1), Uint16Array.of(65535)], 'int32'],
  [[Int8Array.of(-1), [300]], 'float64'],
  [[Float32Array.of(0.5), Float64Array.of(0.1)], 'float64'],
  [[[0.1], Float64Array.of(0.1)], 'float64'],
  [[[0.5], Float32Array.of(0.1)], 'float32'],
  [[BigUint64Array.of(TOP + 1n), [1n]], 'uint64'],
  [[Int32Array.of(-1), [ODD]], 'int64'],
  [[1n, 2.5], 'float64'],
  [[ODD, 2], 'int64'],
  [[ODD, true], 'int64'],
  [[TOP], 'uint64'],
  [[1n, TOP + 1n], 'uint64'],
  [[true, 2], 'float32'],
];

test('mixed values keep their values, in any order', () => {
  for (const [mixture, dtype] of MIXTURES) {
    for (const values of [mixture, [...mixture].reverse()]) {
      const flat = values.flatMap((item) => (item.length ? [...item] : item));
      const want = flat.map(dtype.endsWith('int64') ? BigInt : Number);
      for (const read of [tf.tensor, tf.clone, (x) => tf.concat([x])]) {
        assertTensor(read(values).flatten(), [want.length], want, {dtype, label: `${values}`});
      }
    }
  }
  assertTensor(tf.scalar(TOP), [], [TOP], {dtype: 'uint64'});
  assertTensor(tf.fill([1], TOP), [1], [TOP], {dtype: 'uint64'});
});

test('they do so beside a tensor, and where an op prefers a dtype', () => {
  const one = (dtype) => tf.scalar(1, dtype);
  assertTensor(one('uint8').add([1n, 2.5]), [2], [2, 3.5]);
  assertTensor(one('int64').add([1, ODD]), [2], [2n, ODD + 1n]);
  assertTensor(one('int8').mul([true, 300]), [2], [1, 300]);
  assertTensor(one('float32').add([true, 2]), [2], [2, 3]);
  assertTensor(tf.scalar(TOP - 1n).less(TOP), [], [1]);
  assertTensor(tf.sqrt([[4], Float64Array.of(2)]), [2, 1], [2, Math.SQRT2], {dtype: 'float64'});
});

test('values that no dtype holds are refused, unless a dtype is named', () => {
  for (const values of [
    [ODD, 0.5],
    [0.5, ODD],
    [-1n, TOP],
    [BigInt64Array.of(ODD), Float64Array.of(1)],
  ]) {
    assertRefuses(() => tf.tensor(values), /^tensor: no dtype holds all of values exactly/);
    assertRefuses(() => tf.add(values, 1), /^add: no dtype holds all of a exactly/);
  }
  for (const values of [2n ** 64n, [1n, -TOP - 1n]]) assertRefuses(() => tf.tensor(values), /no integer dtype holds/);
  assertTensor(tf.tensor([2n ** 64n, 0.5], null, 'float64'), [2], [2 ** 64, 0.5]);
});
