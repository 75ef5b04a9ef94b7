// How a tensor shows itself to JavaScript.
import assert from 'node:assert/strict';
import {inspect} from 'node:util';
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, test} from '../../support/index.mjs';

test("Node's console shows the dtype, the shape and a summary", () => {
  assert.equal(inspect(tf.scalar(3, 'int64')), 'Tensor int64 [] 3');
  assert.equal(
    inspect(
      tf.tensor([
        [1, 2],
        [3, 4],
      ]),
    ),
    'Tensor float32 [2,2]\n    [[1, 2],\n     [3, 4]]',
  );
  assert.equal(inspect(tf.range(0, 5000)), 'Tensor float32 [5000] [0, 1, 2, ..., 4997, 4998, 4999]');
  assert.ok(inspect(tf.zeros([20, 20, 20])).split('\n').length < 60);
  const x = tf.ones([2]);
  x.dispose();
  assert.equal(inspect({x}), '{ x: Tensor float32 [2] (disposed) }');
});

test('a tensor of one number stands for it, and others throw rather than compare as false', () => {
  assert.deepEqual([tf.scalar(3) > 2, tf.scalar(3) < tf.tensor([[2]]), Math.sqrt(tf.scalar(9))], [true, false, 3]);
  assert.deepEqual([tf.scalar(4n) * 2, Number(tf.scalar(true)), tf.scalar(2n ** 53n + 1n) > 2 ** 53], [8, 1, true]);
  const pair = tf.tensor([3, 4]);
  assertRefuses(() => pair > 2, /^Tensor: float32 \[2\] is not one real number/);
});

test('as text, a tensor is still what toString gives', () => {
  for (const x of [tf.scalar(3), tf.tensor([3, 4]), tf.scalar('a')]) {
    for (const text of [`${x}`, String(x), '' + x]) assert.equal(text, x.toString());
  }
  assert.equal(Number(tf.scalar('3')), NaN);
});

test('JSON has the shape, dtype and values, from which tensor makes the tensor again', () => {
  const matrix = tf.tensor([[1.5, NaN]]);
  assert.equal(JSON.stringify({matrix}), '{"matrix":{"shape":[1,2],"dtype":"float32","values":[[1.5,null]]}}');
  assert.deepEqual(tf.tensor([-5n, 2n ** 53n + 1n]).toJSON().values, [-5, '9007199254740993']);
  for (const x of [matrix, tf.scalar(7n), tf.zeros([0, 3], 'int8'), tf.tensor(['a', '']), tf.tensor([true, false])]) {
    const {values, shape, dtype} = JSON.parse(JSON.stringify(x));
    assertTensor(tf.tensor(values, shape, dtype), x.shape, x.dataSync(), {dtype: x.dtype});
  }
});
