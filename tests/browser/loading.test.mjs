import assert from 'node:assert/strict';
import {browserTest, ISOLATED, siteOf} from '../support/browser.mjs';

for (const [kind, headers] of Object.entries({ordinary: {}, isolated: ISOLATED})) {
  browserTest(`ops run on an ${kind} page, also after the memory has grown`, async (open) => {
    const page = await open(await siteOf(undefined, headers));
    const results = await page.evaluate(() => {
      const {tf} = globalThis;
      const row = tf.tensor([1, 2, 3]);
      const large = tf.broadcastTo(row, [1 << 22, 3]);
      return [
        crossOriginIsolated,
        large
          .slice([(1 << 22) - 1])
          .add(row)
          .arraySync(),
      ];
    });
    assert.deepEqual(results, [kind === 'isolated', [[2, 4, 6]]]);
  });
}
