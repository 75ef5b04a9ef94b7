// Values from another realm, as under Jest, and from another library.
import assert from 'node:assert/strict';
import {runInNewContext} from 'node:vm';
import '@tensorflow/tfjs-backend-cpu';
import * as tfjs from '@tensorflow/tfjs-core';
import * as tf from 'tilewise';
import {loadNpy, saveNpy, saveNpz} from 'tilewise/npy';
import {drained, test, valuesOf} from './support.mjs';

const {array, generator, tensorSlices} = tf.data;

test('promises of another realm, and thenables, are awaited', async () => {
  for (const source of [
    'async function* () { yield 1; yield 2; }',
    'function* () { yield Promise.resolve(1); yield {then: (resolve) => void resolve(2)}; }',
    'async () => [1, 2]',
  ]) {
    const dataset = generator(runInNewContext(`(${source})`));
    assert.deepEqual(await valuesOf(dataset.take(5).batch(5)), [[1, 2]]);
  }
  assert.deepEqual(await valuesOf(array(runInNewContext('[Promise.resolve(1)]')).batch(1)), [[1]]);
  const waits = runInNewContext('async () => false');
  for (const step of ['map', 'filter']) await assert.rejects(array([1])[step](waits).toArray(), /mapAsync/);
});

test('containers and bytes of another realm are read', async () => {
  const rows = runInNewContext('[{a: Int32Array.of(1)}, {a: [2, 3]}]');
  assert.deepEqual((await valuesOf(array(rows).paddedBatch(2)))[0].a.flat(), [1, 0, 2, 3]);
  const bytes = runInNewContext('Uint8Array.from(file)', {file: saveNpy([1, 2])});
  for (const file of [bytes, bytes.buffer]) assert.deepEqual(drained(loadNpy(file)), [1, 2]);
  const nested = tf.tidy(() => runInNewContext('new Map([[0, new Set([x])]])', {x: tf.scalar(1)}));
  assert.equal([...nested.get(0)][0].isDisposed, false);
  tf.dispose(nested);
});

test('a tfjs tensor passes through steps, but is not batched, queued or saved', async () => {
  const x = tfjs.tensor([1, 2]);
  assert.equal((await array([{x}]).shuffle(2).toArray())[0].x, x);
  const queue = new tf.queue.FIFOQueue({dtypes: ['float32']});
  const calls = [
    () => saveNpy(x),
    () => saveNpz(x),
    () => saveNpz({x}),
    () => queue.enqueue(x),
    () => queue.enqueue([x]),
  ];
  for (const element of [x, {x}, [x, x], [[1], x]]) {
    const one = array([element]);
    for (const dataset of [one.batch(1), one.paddedBatch(1), one.slidingWindow(1), one.unbatch()]) {
      calls.push(() => dataset.toArray());
    }
    calls.push(() => tensorSlices(element).toArray());
  }
  for (const call of calls) await assert.rejects(async () => call(), /a tfjs tensor \(convert it/);
  await assert.rejects(
    array([x])
      .filter((element) => element)
      .toArray(),
    /predicate returned a tensor/,
  );
});
