import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {test} from './support.mjs';

const {array} = tf.data;
const seen = (x) => [x.dtype, x.arraySync()];

test('batch and paddedBatch keep integers that are given a dtype', async (own) => {
  const first = async (dataset) => own(await dataset.toArray())[0];
  for (const step of ['batch', 'paddedBatch']) {
    const times = await first(array([1700000001, 5])[step](2, {dtype: 'int32'}));
    assert.deepEqual(seen(times), ['int32', [1700000001, 5]]);
    const rows = [{ids: [2 ** 40], score: 0.5, text: 'a', x: own(tf.scalar(1))}];
    const each = await first(array(rows)[step](2, {dtype: {ids: 'int64'}}));
    assert.deepEqual(
      [seen(each.ids), seen(each.score)],
      [
        ['int64', [[2n ** 40n]]],
        ['float32', [0.5]],
      ],
    );
    const all = await first(array(rows)[step](2, {dtype: 'float64'}));
    assert.deepEqual(
      Object.values(all).map(({dtype}) => dtype),
      ['float64', 'float64', 'string', 'float32'],
    );
  }
  for (const ids of [
    [[7, 1700000001], [], [3]],
    [Uint32Array.of(7, 1700000001), [], Uint8Array.of(3)],
  ]) {
    const padded = await first(array(ids).paddedBatch(3, {dtype: 'int32', paddingValues: -1}));
    assert.deepEqual(seen(padded), [
      'int32',
      [
        [7, 1700000001],
        [-1, -1],
        [3, -1],
      ],
    ]);
  }
  assert.equal(array([1, 2, 3]).batch(2, {smallLastBatch: false}).size, 1);
});

test('a value that the dtype does not hold is refused, as is an unknown dtype', async () => {
  for (const step of ['batch', 'paddedBatch']) {
    const batched = (dataset, dtype) => dataset[step](1, {dtype});
    const read = (value, dtype) => batched(array([[value]]), dtype).toArray();
    await assert.rejects(read(0.5, 'int32'), /must be a value of dtype int32, got 0.5/);
    await assert.rejects(read(256, 'uint8'), /must be a value of dtype uint8, got 256/);
    await assert.rejects(read(1, 'int'), /dtype for element must be one of float32/);
  }
});

test('a ragged batch points to paddedBatch', async (own) => {
  for (const rows of [[[1, 2], [3]], own([tf.ones([2]), tf.ones([1])])]) {
    await assert.rejects(array(rows).batch(2).toArray(), /^Error: batch: .*shapes \[2\] and \[1\]; paddedBatch/);
  }
});
