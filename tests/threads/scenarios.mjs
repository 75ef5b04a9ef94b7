// What the pool promises. Each scenario runs in a fresh Node process and in a fresh page of each browser.
import {spoilNextWorker} from './faults.mjs';
import * as tf from 'tilewise';
import {sameBits, sample, workloads} from './workloads.mjs';

function check(holds, claim) {
  if (!holds) throw new Error(`it is not so that ${claim}`);
}

async function until(holds, claim) {
  for (let polls = 0; !holds(); polls++) {
    check(polls < 3000, claim);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

/** `ready` gives up on workers that a busy machine starts late, so this waits for them too. */
async function useThreads(count, running = count) {
  tf.setThreadsCount(count);
  await tf.ready();
  await until(() => tf.getThreadsCount() === running, `${running} of ${count} threads run`);
}

const valuesOf = (run) => tf.tidy(() => run().dataSync());

/** A job whose answer is taken now, on one thread, and a check that it still gives that. */
function referenceJob() {
  const x = sample(tf, 2000, 1000);
  const want = valuesOf(() => tf.exp(x));
  return {
    x,
    verify: () =>
      check(
        sameBits(
          valuesOf(() => tf.exp(x)),
          want,
        ),
        'the result is right',
      ),
  };
}

/** Repeats a job on three threads until the faulty one has taken a task. */
async function runInto(fault) {
  const job = referenceJob();
  const worker = spoilNextWorker(fault);
  const warnings = [];
  console.warn = (message) => warnings.push(message);
  await useThreads(3);
  await until(() => (job.verify(), worker.hasStruck()), 'the worker takes a task');
  return {job, worker, warnings};
}

async function checkRecovery({job, warnings}) {
  check(tf.getThreadsCount() === 1, 'the pool is given up');
  check(warnings.length === 1 && /one thread/.test(warnings[0]), 'there is one warning');
  job.verify();
  await useThreads(3);
  job.verify();
}

export const scenarios = {
  async 'no worker starts unasked'() {
    tf.add(1, 2).dispose();
    await tf.ready();
    check(tf.getThreadsCount() === 1, 'one thread runs');
  },

  async 'results have the same bits for every count of threads'() {
    const jobs = Object.entries(workloads(tf)).map(([name, run]) => ({name, run, want: valuesOf(run)}));
    for (const count of [2, 8, 3, 1, 5]) {
      await useThreads(count);
      for (const {name, run, want} of jobs) check(sameBits(valuesOf(run), want), `${name} agrees on ${count} threads`);
    }
    check(tf.memory().numBytes === 0, 'nothing leaks');
  },

  async 'workers see memory that has just grown'() {
    await useThreads(4);
    const row = tf.range(0, 1000);
    const heaps = new Set();
    for (let rows = 500; heaps.size < 12; rows += 100) {
      const grid = tf.broadcastTo(row, [rows, 1000]);
      check(tf.equal(grid, row).all().dataSync()[0] === 1, `${rows} rows are right`);
      heaps.add(tf.memory().heapBytes);
    }
    check(tf.getThreadsCount() === 4, 'no worker was lost');
  },

  async 'the last of many changes of the count holds, and stacks are reused'() {
    const job = referenceJob();
    const before = tf.memory().heapBytes;
    for (let round = 0; round < 12; round++) {
      tf.setThreadsCount(5);
      const superseded = tf.ready();
      job.verify();
      await Promise.all([superseded, useThreads(2 + (round % 2))]);
      job.verify();
    }
    check(tf.memory().heapBytes - before < 24e6, 'the heap has not grown by 66 stacks');
  },

  async 'a worker that cannot start is not counted'() {
    const job = referenceJob();
    spoilNextWorker('cannot start');
    await useThreads(3, 2);
    job.verify();
  },

  async 'a worker that starts late is not waited for, and then joins'() {
    const job = referenceJob();
    const worker = spoilNextWorker('starts late');
    await useThreads(3, 2);
    job.verify();
    worker.release();
    await until(() => tf.getThreadsCount() === 3, 'it joins');
    job.verify();
  },

  async 'a slow worker is waited for'() {
    const {warnings} = await runInto('is slow');
    check(tf.getThreadsCount() === 3 && warnings.length === 0, 'the pool goes on');
  },

  async 'a replay that loses a worker is run again'() {
    const [x, compiled] = [sample(tf, 2000, 1000), tf.compile((y) => y.square().add(1).cumsum(1).sub(y).exp())];
    const want = valuesOf(() => compiled(x));
    const worker = spoilNextWorker('traps');
    console.warn = () => {};
    await useThreads(3);
    await until(
      () => (
        check(
          sameBits(
            valuesOf(() => compiled(x)),
            want,
          ),
          'the result is right',
        ),
        worker.hasStruck()
      ),
      'it strikes',
    );
    check(tf.getThreadsCount() === 1, 'the pool is given up');
  },

  'a worker that traps is survived': async () => checkRecovery(await runInto('traps')),

  'a worker that dies in a task is survived': async () => checkRecovery(await runInto('dies')),

  async 'a worker that wakes after it was given up corrupts nothing'() {
    const lost = await runInto('stalls');
    await checkRecovery(lost);
    // Whatever the abandoned call had freed, these would now occupy.
    const {shape} = lost.job.x;
    lost.job.x.dispose();
    const canaries = Array.from({length: 6}, () => tf.fill(shape, 7));
    const other = referenceJob();
    lost.worker.release();
    await until(() => (other.verify(), lost.worker.hasFinishedTask()), 'the worker finishes its task');
    for (const canary of canaries)
      check(
        canary.dataSync().every((value) => value === 7),
        'later tensors are intact',
      );
    other.verify();
    check(tf.getThreadsCount() === 3, 'the new pool goes on');
  },
};
