// Plain numbers and arrays beside tensors.
import assert from 'node:assert/strict';
import {test as asyncTest} from 'node:test';
import tfjs from '@tensorflow/tfjs-core';
import '@tensorflow/tfjs-backend-cpu';
import * as tf from 'tilewise';
import {assertRefuses, assertTensor, seeded, sizeOf, test} from '../support/index.mjs';
import {TABLE} from '../support/op-table.mjs';

const tensorsIn = (result) => (result instanceof tf.Tensor ? [result] : Object.values(result).flatMap(tensorsIn));

/** The operands of `sparseReshape` are indices, and plain indices are int32. */
const OPS = Object.keys(TABLE).filter((name) => name !== 'sparse.sparseReshape');

/** Makes values that float32 would round. */
const FINE = {float64: (random) => 0.1 + 0.8 * random.next(), int64: (random) => 2 ** 30 + 1 + 2 * random.int(0, 9)};

/** An op's results on tensors of `dtype`, but for the operand at `plainAt`, which is given as plain numbers. */
async function run(name, dtype, plainAt) {
  const random = seeded(1);
  const operands = [];
  const operand = (tensor) => (operands.push(tensor) - 1 === plainAt ? tensor.cast('float64').arraySync() : tensor);
  const values = (shape) => Array.from({length: sizeOf(shape)}, () => FINE[dtype](random));
  const x = (...shape) => operand(tf.tensor(values(shape), shape, dtype));
  x.of = (nested) => operand(tf.tensor(nested, undefined, dtype));
  const op = name.split('.').reduce((scope, key) => scope[key], tf);
  let calls = 0;
  const results = tensorsIn(await TABLE[name].call((...args) => (calls++, op(...args)), x));
  // Where the table makes several calls, each has one operand.
  const count = calls === 1 ? operands.length : 1;
  return {count, results: results.map((result) => [result.dtype, result.shape, result.dataSync()])};
}

for (const dtype of Object.keys(FINE)) {
  asyncTest(`in every op, a plain operand beside ${dtype} gives what a tensor would`, async () => {
    const wrong = [];
    for (const name of OPS.filter((each) => TABLE[each].dtypes.includes(dtype))) {
      const want = await run(name, dtype);
      for (let at = 0; want.count > 1 && at < want.count; at++) {
        try {
          assert.deepEqual(await run(name, dtype, at), want);
        } catch (error) {
          wrong.push(`${name}, operand ${at}: ${error.message.split('\n')[0]}`);
        }
      }
    }
    assert.deepEqual(wrong, []);
  });
}

test('plain items of a list follow its tensors', () => {
  const [long, double, int] = ['int64', 'float64', 'int32'].map((dtype) => tf.ones([1], dtype));
  assertTensor(tf.concat([long, [1700000001]]), [2], [1n, 1700000001n], {dtype: 'int64'});
  assertTensor(tf.concat([[0.1], tf.ones([1]), double]), [3], [0.1, 1, 1], {dtype: 'float64'});
  assertTensor(double.concat([[0.1]]), [2], [1, 0.1], {dtype: 'float64'});
  assertTensor(long.stack([[1700000001]]), [2, 1], [1n, 1700000001n], {dtype: 'int64'});
  assertTensor(tf.concat([int, [1700000001]]), [2], [1, 1700000001], {dtype: 'int32'});
  assertTensor(tf.concat([int, [0.5]]), [2], [1, 0.5], {dtype: 'float32'});
  assertTensor(tf.concat([[1], [2]]), [2], [1, 2], {dtype: 'float32'});
  const [[c], [h]] = tf.multiRNNCell([(data, ...state) => state], double, [[0.1]], [[0.2]]);
  assert.deepEqual([c.arraySync(), h.arraySync()], [[0.1], [0.2]]);
});

test('floorDiv of int32 and a plain whole number can index', () => {
  const indices = tf.tensor1d([1, 5], 'int32');
  assertTensor(indices.floorDiv(2), [2], [0, 2], {dtype: 'int32'});
  assertTensor(tf.gather([10, 20, 30], indices.floorDiv(2)), [2], [10, 30]);
  assertTensor(tf.floorDiv([16777217, -7], indices), [2], [16777217, -2], {dtype: 'int32'});
  assertTensor(indices.floorDiv(2.5), [2], [0, 2], {dtype: 'float32'});
  assertTensor(tf.floorDiv(tf.tensor([5]), 2), [1], [2], {dtype: 'float32'});
});

test('a refusal tells plain values from tensors, and our tensors from those of tfjs', () => {
  const one = tf.ones([1]);
  assertRefuses(() => tf.tensor(one), /^tensor: values must be plain numbers .* got a Tensor; clone copies/);
  assertRefuses(() => tf.add([one], 1), /^add: a must be plain numbers .* stack joins a list of them$/);
  assertRefuses(() => tf.tensor({}), /^tensor: values must be plain numbers .* got an object$/);
  assertRefuses(() => one.reshapeAs(5), /^reshapeAs: other must be a tensor, got 5$/);
  const foreign = tfjs.tensor([1, 2], [2], 'int32');
  for (const call of [
    () => tf.relu(foreign),
    () => tf.add(one.cast('float64'), foreign),
    () => tf.concat([one, foreign]),
    () => tf.tensor(foreign),
    () => tf.keep(foreign),
  ]) {
    tf.tidy(() => assert.throws(call, /got a tfjs tensor \(convert it with .*tensor\(x.dataSync\(\), x.shape/));
  }
  assertTensor(tf.tensor(foreign.dataSync(), foreign.shape, foreign.dtype), [2], [1, 2], {dtype: 'int32'});
});
