import assert from 'node:assert/strict';
import {execFile} from 'node:child_process';
import {availableParallelism} from 'node:os';
import {test} from 'node:test';
import {promisify} from 'node:util';
import * as tf from 'tilewise';
import {root} from '../../scripts/toolchain.mjs';
import {scenarios} from './scenarios.mjs';

/** What a module prints in a process of its own, which must end by itself. */
async function printedBy(source) {
  const args = ['--import', './tests/support/lost-workers.mjs', '--input-type=module', '--eval', source];
  return (await promisify(execFile)(process.execPath, args, {cwd: root, timeout: 240e3})).stdout.trim();
}

for (const name of Object.keys(scenarios)) {
  test(name, async () => {
    const source = `import {scenarios} from './tests/threads/scenarios.mjs';
      await scenarios[${JSON.stringify(name)}]();
      console.log('done');`;
    assert.equal(await printedBy(source), 'done');
  });
}

test('a trap in a worker fails a suite that does not expect it', async () => {
  const source = `import {spoilNextWorker} from './tests/threads/faults.mjs';
    import * as tf from 'tilewise';
    await tf.ready();
    const worker = spoilNextWorker('traps');
    tf.setThreadsCount(2);
    await tf.ready();
    while (!worker.hasStruck()) tf.tidy(() => void tf.exp(tf.ones([2000, 1000])));`;
  await assert.rejects(printedBy(source), {code: 1, stderr: /^tilewise: lost a worker/});
});

test('a bad count is refused', () => {
  for (const count of [0, -1, 1.5, 65, NaN, '2', undefined]) {
    assert.throws(
      () => tf.setThreadsCount(count),
      /^Error: setThreadsCount: count must be a whole number from 1 to 64/,
    );
  }
});

test('the pool works inside a worker', async () => {
  const inner = `import('tilewise').then(async (tf) => {
    tf.setThreadsCount(3);
    await tf.ready();
    console.log(tf.getThreadsCount(), tf.sum(tf.ones([1000, 1000])).arraySync());
  })`;
  const source = `import {Worker} from 'node:worker_threads'; new Worker(${JSON.stringify(inner)}, {eval: true});`;
  assert.equal(await printedBy(source), '3 1000000');
});

const TFJS = `import tf from '@tensorflow/tfjs-core'; import {getThreadsCount, setThreadsCount} from 'tilewise/tfjs';`;

test('the backend starts a pool by itself, and needs no await', async () => {
  const source = `${TFJS}
    const early = tf.add(1, 2).arraySync();
    await tf.setBackend('tilewise');
    console.log(early, Math.min(getThreadsCount(), 4));`;
  assert.equal(await printedBy(source), `3 ${Math.min(availableParallelism(), 4)}`);
});

test("tfjs's ready waits for a new count, before and after the backend starts", async () => {
  const source = `${TFJS}
    for (const count of [3, 1, 5]) {
      setThreadsCount(count);
      await tf.ready();
      console.log(getThreadsCount(), tf.add(tf.ones([1000, 1000]), 1).dataSync().every((value) => value === 2));
    }`;
  assert.equal(await printedBy(source), '3 true\n1 true\n5 true');
});
