import assert from 'node:assert/strict';
import {EXAMPLES} from '../../../www/playground/examples.js';
import {browserTest} from '../../support/browser.mjs';
import {codeIn, enterCode, folder, outcome, press, textOf, textsOf, waitForText} from './drive.mjs';

/** Each draft's code by its name, read by opening it. */
async function draftsIn(page) {
  const codes = {};
  for (const [i, name] of (await textsOf(page, '#drafts button')).entries()) {
    await press(page, `#drafts button:nth-child(${i + 1})`);
    codes[name] = await codeIn(page);
  }
  return codes;
}

browserTest('an edit outlives typing in the original and a reload, and is deleted only on a yes', async (open) => {
  const page = await open({folder});
  await press(page, '#examples [value=tile]');
  await enterCode(page, 'show(4)');
  await enterCode(page, 'show(42)');
  await press(page, '#original');
  assert.equal(await codeIn(page), EXAMPLES.tile);
  await page.$eval('#code', (editor) => editor.select());
  await page.type('#code', 'show(7)');
  await waitForText(page, '#output', 'float327');
  await page.reload();
  assert.deepEqual((await outcome(page)).cells, ['7']);
  assert.deepEqual(await draftsIn(page), {'tile, edited': 'show(42)', 'tile, edited 2': 'show(7)'});

  page.once('dialog', (dialog) => dialog.dismiss());
  await press(page, '#delete');
  assert.equal(await codeIn(page), 'show(7)');
  page.once('dialog', (dialog) => dialog.accept());
  await press(page, '#delete');
  assert.equal(await codeIn(page), EXAMPLES.tile);
  assert.deepEqual(await draftsIn(page), {'tile, edited': 'show(42)'});
});

browserTest("two tabs keep each other's edits, also of one draft", async (open) => {
  const first = await open({folder});
  await enterCode(first, 'show(1)');
  const second = await first.browser().newPage();
  await second.goto(new URL('/', first.url()).href);
  assert.equal(await codeIn(second), 'show(1)', 'a new visit opens the last edit');
  await enterCode(second, 'show(2)');
  await waitForText(second, '#drafts', 'edited 2');
  await press(second, '#examples [value=pad]');
  await enterCode(second, 'show(3)');
  await second.close();

  await waitForText(first, '#drafts', 'pad');
  await first.reload();
  assert.equal(await codeIn(first), 'show(1)');
  assert.deepEqual(Object.values(await draftsIn(first)).sort(), ['show(1)', 'show(2)', 'show(3)']);
});

browserTest("the first releases' edits are kept, and so are those that storage refuses", async (open) => {
  const page = await open({folder});
  await page.evaluate(() =>
    localStorage.setItem('tilewise-playground', '{"open": "pad", "edits": {"pad": "show(5)"}}'),
  );
  await page.reload();
  await page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException('full', 'QuotaExceededError');
    };
  });
  await enterCode(page, 'show(6)');
  await press(page, '#original');
  assert.deepEqual(await draftsIn(page), {'pad, edited': 'show(5)', 'broadcastTo, edited': 'show(6)'});
  assert.match(await textOf(page, '#notice'), /not storing your edits/);
  const mayLeave = await page.evaluate(() => dispatchEvent(new Event('beforeunload', {cancelable: true})));
  assert.equal(mayLeave, false, 'the browser asks before the page closes');
});
