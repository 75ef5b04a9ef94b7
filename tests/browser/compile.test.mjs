import assert from 'node:assert/strict';
import {browserTest, ISOLATED, siteOf} from '../support/browser.mjs';

const STRICT = {'content-security-policy': `default-src 'self' 'wasm-unsafe-eval'`};
const SOURCE = `import * as tf from 'tilewise';
  const f = tf.compile((x) => x.sub(x.mean(1, true)).square().exp().greater(2).sum());
  const total = (values) => f(tf.tensor(values).tile([5000, 2])).arraySync();
  globalThis.outcome = [total([[0, 0, 0]]), total([[0, 1, 2]]), f.explain().includes('refused')];`;

for (const [kind, headers] of Object.entries({ordinary: STRICT, isolated: {...STRICT, ...ISOLATED}})) {
  browserTest(`compile generates its loops on an ${kind} page with a strict policy`, async (open) => {
    const page = await open(await siteOf(SOURCE, headers));
    assert.deepEqual(await page.evaluate(() => globalThis.outcome), [0, 20000, false]);
  });
}
