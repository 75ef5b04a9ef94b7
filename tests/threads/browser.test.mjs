import assert from 'node:assert/strict';
import {ISOLATED, browserTest, bundle, siteOf, workerTest} from '../support/browser.mjs';
import {scenarios} from './scenarios.mjs';

const suite = await siteOf(
  `import {scenarios} from './tests/threads/scenarios.mjs'; globalThis.scenarios = scenarios;`,
  ISOLATED,
);
for (const name of Object.keys(scenarios)) {
  browserTest(name, async (open) => (await open(suite)).evaluate((name) => globalThis.scenarios[name](), name));
}

const TRY_THREE = `import * as tf from 'tilewise';
  globalThis.outcome = (async () => {
    tf.setThreadsCount(3);
    await tf.ready();
    return [tf.getThreadsCount(), tf.sum(tf.ones([1000, 1000])).arraySync()];
  })();`;

const policy = (rules) => ({...ISOLATED, 'content-security-policy': `script-src 'self' 'wasm-unsafe-eval'; ${rules}`});

for (const [where, headers, threads] of [
  ['without isolation', {}, 1],
  ['where the policy forbids the worker', policy(''), 1],
  ['where the policy allows blob workers', policy('worker-src blob:'), 3],
]) {
  browserTest(`${threads} of 3 threads run ${where}`, async (open) => {
    const page = await open({...(await siteOf(TRY_THREE, headers)), tolerated: /blocked a worker script/});
    assert.deepEqual(await page.evaluate(() => globalThis.outcome), [threads, 1e6]);
  });
}

workerTest('the pool works inside a worker', async (run) => {
  assert.deepEqual(await run(await bundle(`${TRY_THREE} outcome.then(postMessage, reportError);`)), [3, 1e6]);
});

browserTest('the backend starts a pool on an isolated page', async (open) => {
  const source = `import * as tf from '@tensorflow/tfjs-core';
    import {getThreadsCount} from 'tilewise/tfjs';
    Object.defineProperty(navigator, 'hardwareConcurrency', {value: 12});
    globalThis.outcome = tf.setBackend('tilewise').then(getThreadsCount);`;
  assert.equal(await (await open(await siteOf(source, ISOLATED))).evaluate(() => globalThis.outcome), 6);
});
