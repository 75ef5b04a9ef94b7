import assert from 'node:assert/strict';
import * as tf from 'tilewise';
import {drained, live, nextTurn, test, valuesOf} from './support.mjs';

const {array, generator, zip} = tf.data;

const FAILURE = new Error('the source failed');
const elementAt = (i, failAt) => {
  if (i === failAt) throw FAILURE;
  return {xs: tf.fill([2], i), ys: [tf.fill([2, 1], i)]};
};

const SOURCES = {
  sync: (failAt) =>
    generator(function* () {
      for (let i = 0; ; i++) yield elementAt(i, failAt);
    }),
  async: (failAt) =>
    generator(async function* () {
      for (let i = 0; ; i++) yield await nextTurn().then(() => elementAt(i, failAt));
    }),
};

const PIPELINES = {
  batch: (source) => source.batch(3),
  paddedBatch: (source) => source.paddedBatch(3).unbatch(),
  unbatch: (source) => source.unbatch(),
  slidingWindow: (source) => source.slidingWindow(3, {stride: 2}).slidingWindow(1, {shift: 2}),
  map: (source) => source.map(({xs}) => ({xs, twice: xs.add(xs).add(0)})),
  mapAsync: (source) => source.mapAsync(async ({ys}) => ys),
  filter: (source) => source.filter(({xs}) => xs.add(1).dataSync()[0] % 2).skip(2),
  shuffle: (source) => source.shuffle(5, 1),
  repeat: (source) => source.take(2).concatenate(source.shuffle(2).take(20)).repeat(),
  zip: (source) => zip([source.shuffle(2), source.batch(2)]),
  prefetch: (source) => source.prefetch(2).batch(2).prefetch(3),
  requeue: (source) =>
    source.prependFromQueueAndPaddedBatch(2).map(({batch, enqueue}) => {
      enqueue({xs: batch.xs.slice(0, 1), ys: [batch.ys[0].slice(0, 1)]});
      return batch;
    }),
};

for (const [kind, source] of Object.entries(SOURCES)) {
  for (const [name, pipeline] of Object.entries(PIPELINES)) {
    test(`${name} over an endless ${kind} source holds little, and nothing after a break or an error`, async () => {
      const before = live();
      // An element that the source is waiting for is freed when it arrives.
      const assertFreed = async (when) => {
        if (kind === 'async' && name === 'prefetch') await nextTurn();
        assert.equal(live(), before, when);
      };
      for (const stopAt of [1, 2, 150]) {
        let count = 0;
        for await (const element of pipeline(source())) {
          tf.dispose(element);
          assert.ok(live() < before + 30);
          if (++count === stopAt) break;
        }
        await assertFreed('after a break');
      }
      for (const failAt of [0, 1, 7, 8]) {
        await assert.rejects(pipeline(source(failAt)).take(99).toArray(), FAILURE);
        await assertFreed('after an error in the source');
      }
      const [dataset, fail] = [pipeline(source()), () => elementAt(0, 0)];
      for (const failing of [dataset, dataset.map(fail), dataset.mapAsync(fail), dataset.filter(fail)]) {
        await assert.rejects(failing.forEachAsync(fail), FAILURE);
        await assertFreed('after an error in a callback');
      }
    });
  }
}

test("tensors that are older than a callback stay their owner's", async (own) => {
  const x = own(tf.tensor([1, 2]));
  for (const dataset of [
    array([x, x]),
    generator(() => [x, x]),
    array([0, 0]).map(() => x),
    array([0, 0]).mapAsync(async () => x),
  ]) {
    assert.deepEqual(await valuesOf(dataset.batch(2)), [
      [
        [1, 2],
        [1, 2],
      ],
    ]);
    assert.equal(x.isDisposed, false);
  }
});

test('forEachAsync waits for its callback before it frees the element', async () => {
  const seen = [];
  await array([1, 2])
    .batch(1)
    .forEachAsync(async (batch) => seen.push(await nextTurn().then(() => batch.arraySync())));
  assert.deepEqual(seen, [[1], [2]]);
});

test('a pass that is read within tidy keeps what it holds', async () => {
  const dataset = SOURCES.sync()
    .slidingWindow(2)
    .map(({xs}) => xs);
  const iterator = await dataset.iterator();
  for (let i = 0; i < 3; i++) {
    const {value} = await tf.tidy(() => iterator.next());
    assert.deepEqual(drained(value), [
      [i, i],
      [i + 1, i + 1],
    ]);
  }
  await iterator.return();
  assert.equal(drained(await tf.tidy(() => dataset.take(2).toArray())).length, 2);
});

test('a break ends the generator, and does not wait for a read that never ends', async () => {
  let ended = false;
  const stuck = generator(async function* () {
    try {
      yield 1;
      await new Promise(() => {});
    } finally {
      ended = true;
    }
  });
  assert.deepEqual(await stuck.prefetch(2).take(1).toArray(), [1]);
  assert.equal(ended, false);
  assert.deepEqual(await stuck.take(1).toArray(), [1]);
  assert.equal(ended, true);
});

test('prefetch gives the elements before an error first', async () => {
  let count = 0;
  await assert.rejects(
    SOURCES.sync(3)
      .prefetch(9)
      .forEachAsync(() => nextTurn().then(() => count++)),
    FAILURE,
  );
  assert.equal(count, 3);
});
