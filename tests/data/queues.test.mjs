import assert from 'node:assert/strict';
import {getEventListeners} from 'node:events';
import * as tf from 'tilewise';
import {seeded} from '../support/index.mjs';
import {drained, nextTurn, range, test} from './support.mjs';

const {FIFOQueue, PaddingFIFOQueue, PriorityQueue, RandomShuffleQueue} = tf.queue;
const SCALARS = {dtypes: ['int32'], shapes: [[]]};
const fifo = (capacity) => new FIFOQueue({capacity, ...SCALARS});
const last = async (dequeued) => drained(await dequeued).at(-1);

async function isWaiting(promise) {
  const settled = promise.then(
    () => false,
    () => false,
  );
  return Promise.race([settled, nextTurn().then(() => true)]);
}

test('enqueues wait for room, and each side is served in order', async () => {
  const queue = fifo(2);
  const [many, one] = [queue.enqueueMany([range(5)]), queue.enqueue([5])];
  assert.ok((await isWaiting(many)) && (await isWaiting(one)));
  assert.equal(queue.size(), 2);
  const [seven, next] = [queue.dequeueMany(7), queue.dequeue()];
  await Promise.all([many, one]);
  assert.ok((await isWaiting(seven)) && (await isWaiting(next)));
  assert.equal(queue.size(), 0);
  assert.deepEqual(await last(queue.dequeueMany(0)), []);
  await queue.enqueueMany([[6, 7]]);
  assert.deepEqual([await last(seven), await last(next)], [range(7), 7]);
});

test('close lets waiting enqueues finish, and a short dequeueMany puts back what it took', async () => {
  const queue = fifo(1);
  const waiting = queue.enqueueMany([range(3)]);
  queue.close();
  assert.throws(() => queue.close(), {code: 'Cancelled'});
  await assert.rejects(queue.enqueue([9]), {code: 'Cancelled', message: /^FIFOQueue.enqueue: /});
  await queue.enqueueMany([[]]);
  await assert.rejects(queue.dequeueMany(4), {code: 'OutOfRange'});
  await waiting;
  assert.deepEqual(await last(queue.dequeueUpTo(4)), range(3));
  await assert.rejects(queue.dequeueUpTo(1), {code: 'OutOfRange'});
});

test('a cancelling close fails waiting enqueues, and says how many rows went in', async () => {
  const queue = fifo(2);
  const [many, one] = [queue.enqueueMany([range(5)]), queue.enqueue([5])];
  queue.close();
  queue.close({cancelPendingEnqueues: true});
  await assert.rejects(many, {code: 'Cancelled', enqueued: 2});
  await assert.rejects(one, {code: 'Cancelled', enqueued: 0});
  assert.deepEqual(await last(queue.dequeueUpTo(9)), [0, 1]);
});

test('an aborted call gives its place, and what it took, to the next', async () => {
  const [queue, controller] = [fifo(4), new AbortController()];
  const {signal} = controller;
  await queue.enqueueMany([[1, 2]], {signal});
  assert.equal(getEventListeners(signal, 'abort').length, 0);
  const [three, alsoAborted, one] = [queue.dequeueMany(3, {signal}), queue.dequeue({signal}), queue.dequeue()];
  controller.abort('enough');
  for (const call of [three, alsoAborted, queue.dequeue({signal}), queue.enqueue([3], {signal})]) {
    await assert.rejects(call, {name: 'AbortError', code: 'Cancelled', cause: 'enough'});
  }
  assert.deepEqual([await last(one), await last(queue.dequeue()), queue.size()], [1, 2, 0]);
});

test('equal priorities leave in arrival order, and priorities keep all 64 bits', async () => {
  const queue = new PriorityQueue(SCALARS);
  const waiting = queue.dequeueMany(3);
  for (const [value, priority] of [2n ** 62n + 1n, 2n ** 62n, -1].entries()) await queue.enqueue([priority, value]);
  assert.deepEqual(await last(waiting), [2, 1, 0]);
  await queue.enqueueMany([range(40).map((i) => i % 3), range(40)]);
  queue.close();
  assert.deepEqual(
    await last(queue.dequeueUpTo(99)),
    range(40).sort((a, b) => (a % 3) - (b % 3)),
  );
});

test('a shuffle queue keeps its minimum until it closes, and repeats with a seed', async () => {
  const order = async (seed) => {
    const queue = new RandomShuffleQueue({...SCALARS, minAfterDequeue: 5, seed});
    await queue.enqueueMany([range(20)]);
    const all = queue.dequeueMany(20);
    assert.ok(await isWaiting(all));
    assert.equal(queue.size(), 5);
    queue.close();
    return last(all);
  };
  assert.deepEqual(await order(0), await order(0));
  assert.notDeepEqual(await order(0), await order(1));
});

test('calls within tidy lose nothing, and what they give obeys tidy again', async () => {
  const queue = fifo(1);
  const waiting = queue.dequeueMany(2);
  const put = tf.tidy(() => queue.enqueueMany(tf.range(0, 5, 1, 'int32')));
  const got = await tf.tidy(() => queue.dequeue());
  assert.equal(got[0].kept, false);
  assert.deepEqual([await last(waiting), await last(got)], [[0, 1], 2]);
  queue.dispose();
  await assert.rejects(put, {code: 'Cancelled', enqueued: 4});
});

test('bad options and elements are InvalidArgument', async (own) => {
  for (const make of [
    () => new FIFOQueue(),
    () => new FIFOQueue({dtypes: []}),
    () => new FIFOQueue({dtypes: ['float']}),
    () => new FIFOQueue({...SCALARS, capacity: 0}),
    () => new FIFOQueue({...SCALARS, shapes: [[-1]]}),
    () => new PaddingFIFOQueue({dtypes: ['int32']}),
    () => new RandomShuffleQueue({...SCALARS, capacity: 2, minAfterDequeue: 2}),
    () => new FIFOQueue({dtypes: ['int8']}).enqueueMany(own(tf.zeros([2 ** 31 - 1, 0], 'int8'))),
    () => new PriorityQueue({dtypes: ['int8']}).enqueue([[1], 1]),
    () => fifo().enqueue(['a']),
    () => fifo().dequeueMany(NaN),
    () => fifo().dequeue({signal: 1}),
  ]) {
    await assert.rejects(async () => make(), {code: 'InvalidArgument', message: /^\w+Queue[.:]/}, String(make));
  }
});

/** Producers and consumers that pause, choose calls and abort them at random. Gives the numbers that arrived. */
async function exchange(queue, random, producers, each) {
  const pause = async () => {
    for (let ticks = random.int(0, 12); ticks > 0; ticks--) await null;
  };
  const mayAbort = () => {
    const controller = new AbortController();
    if (random.next() < 0.3) pause().then(() => controller.abort());
    return {signal: controller.signal};
  };
  const elementOf = (values) => (queue instanceof PriorityQueue ? [values, values] : [values]);
  async function produce(producer) {
    for (let left = range(each).map((i) => producer * each + i); left.length; await pause()) {
      const values = left.slice(0, random.int(1, 6));
      const call = values.length > 1 ? 'enqueueMany' : 'enqueue';
      const sent = await queue[call](elementOf(values.length > 1 ? values : values[0]), mayAbort()).then(
        () => values.length,
        (error) => (error.name === 'AbortError' ? error.enqueued : Promise.reject(error)),
      );
      left = left.slice(sent);
    }
  }
  const arrived = [];
  async function consume() {
    for (; ; await pause()) {
      const call = random.pick(['dequeue', 'dequeueMany', 'dequeueUpTo']);
      try {
        const args = call === 'dequeue' ? [mayAbort()] : [random.int(1, 4), mayAbort()];
        arrived.push(await last(queue[call](...args)));
      } catch (error) {
        if (error.code === 'OutOfRange' && call !== 'dequeueMany') return;
        assert.ok(error.code === 'OutOfRange' || error.name === 'AbortError', error);
      }
    }
  }
  const consumers = range(random.int(1, 5)).map(consume);
  await Promise.all(range(producers).map(produce));
  queue.close();
  await Promise.all(consumers);
  return arrived.flat();
}

for (const [kind, extra] of [
  [FIFOQueue],
  [PaddingFIFOQueue],
  [PriorityQueue],
  [RandomShuffleQueue, {minAfterDequeue: 2}],
]) {
  test(`every element passes through a ${kind.name} exactly once, whatever the schedule`, async () => {
    for (let seed = 0; seed < 25; seed++) {
      const random = seeded(seed);
      const [queue, producers] = [new kind({...SCALARS, ...extra, capacity: random.int(4, 8)}), random.int(1, 6)];
      const arrived = await exchange(queue, random, producers, 20);
      assert.deepEqual(
        arrived.sort((a, b) => a - b),
        range(producers * 20),
        `seed ${seed}`,
      );
    }
  });
}

test('a plain value that the dtype cannot hold is refused', async () => {
  const refusal = {code: 'InvalidArgument', message: /must be a value of dtype/};
  await assert.rejects(new PriorityQueue(SCALARS).enqueue([0.5, 1]), refusal);
  const bytes = new FIFOQueue({dtypes: ['uint8']});
  for (const value of [300.5, 256n, -1, NaN, [[1, 256]], Float32Array.of(0.5)]) {
    await assert.rejects(bytes.enqueue([value]), refusal);
  }
  await assert.rejects(bytes.enqueueMany([[1, 256]]), refusal);
  assert.equal(bytes.size(), 0);
  await bytes.enqueue([[Float32Array.of(0, 255), [true, 7n]]]);
  assert.deepEqual((await last(bytes.dequeue())).flat(), [0, 255, 1, 7]);
});

test('a detached typed array is refused like any other wrong priority', async () => {
  const detached = new Float32Array(1);
  structuredClone(detached.buffer, {transfer: [detached.buffer]});
  await assert.rejects(new PriorityQueue(SCALARS).enqueue([[detached], 1]), {code: 'InvalidArgument'});
});

test('null is a free length, in a PaddingFIFOQueue only', async () => {
  const options = {dtypes: ['int32'], shapes: [[null]]};
  const queue = new PaddingFIFOQueue(options);
  for (const row of [[1], [2, 3]]) await queue.enqueue([row]);
  assert.deepEqual((await last(queue.dequeueMany(2))).flat(), [1, 0, 2, 3]);
  assert.throws(() => new FIFOQueue(options), /fully known.*got \[null\]/);
});
