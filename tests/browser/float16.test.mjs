// Node 20 has no Float16Array.
import assert from 'node:assert/strict';
import {browserTest, siteOf} from '../support/browser.mjs';

browserTest('a Float16Array is read as float32', async (open) => {
  const page = await open(await siteOf());
  const results = await page.evaluate(() => {
    const {tf} = globalThis;
    const halves = Float16Array.of(0.5, -3, 65504);
    const tensors = [tf.tensor(halves), tf.tensor([halves]), tf.add(halves, 1), tf.tensor(halves, [3], 'int32')];
    return tensors.map((x) => [x.dtype, x.arraySync()]);
  });
  assert.deepEqual(results, [
    ['float32', [0.5, -3, 65504]],
    ['float32', [[0.5, -3, 65504]]],
    ['float32', [1.5, -2, 65505]],
    ['int32', [0, -3, 65504]],
  ]);
});
