// A loop that forgets its tensors, in Node and in browsers, whose collectors must be moved to free them.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import * as tf from 'tilewise';
import {browserTest, siteOf} from '../support/browser.mjs';

/** The mebibytes of memory after 1.4 GiB of results, one in each task. It is run as text in a page, so it uses only `tf`. */
async function forget() {
  const x = tf.ones([224, 224, 3]);
  const {port1, port2} = new MessageChannel();
  const post = (resolve) => {
    port2.onmessage = resolve;
    port1.postMessage(0);
  };
  for (let turn = 0; turn < 2500; turn++) {
    x.add(1);
    await new Promise(globalThis.setImmediate ?? post);
  }
  port1.close();
  return tf.memory().heapBytes / 2 ** 20;
}

test('code that disposes of its tensors gives the collector no work', async (context) => {
  const x = tf.ones([4, 2 ** 20]);
  async function frame() {
    const y = x.add(1);
    await new Promise(setImmediate);
    y.dispose();
  }
  await frame();
  const {mock} = context.mock.method(FinalizationRegistry.prototype, 'register');
  for (let turn = 0; turn < 20; turn++) await frame();
  assert.deepEqual(
    mock.calls.map((call) => call.arguments[0] instanceof tf.Tensor),
    Array(20).fill(true),
  );
  x.dispose();
});

test('forgotten tensors stay under 500 MiB', async () => {
  const mebibytes = await forget();
  assert.ok(mebibytes < 500, `${mebibytes} MiB`);
});

browserTest('forgotten tensors are collected in time', async (open, browser) => {
  const mebibytes = await (await open(await siteOf())).evaluate(forget);
  // Firefox collects in timed slices, during which the loop runs on.
  assert.ok(mebibytes < (browser === 'firefox' ? 1000 : 500), `${mebibytes} MiB`);
});
