// The demo page, as `npm start` serves it. Screenshots go to target/screenshots/.
import assert from 'node:assert/strict';
import {mkdirSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {buildSite} from '../../scripts/site.mjs';
import {root} from '../../scripts/toolchain.mjs';
import {ISOLATED, browserTest} from '../support/browser.mjs';

const folder = await buildSite(path.join(root, 'target', 'site-under-test'));
const screenshots = path.join(root, 'target', 'screenshots');
mkdirSync(screenshots, {recursive: true});

const textsOf = (page, selector) => page.$$eval(selector, (nodes) => nodes.map((node) => node.textContent));

function waitForText(page, selector, text) {
  const appears = (s, t) => document.querySelector(s).textContent.includes(t);
  return page.waitForFunction(appears, {timeout: 200e3, polling: 50}, selector, text);
}

const enterCode = (page, code) =>
  page.$eval('#code', (editor, value) => Object.assign(editor, {value}).dispatchEvent(new Event('input')), code);

browserTest('the playground draws each example, and shows errors and strings as text', async (open) => {
  const page = await open({folder});
  await waitForText(page, '#tensors', 'result [2,3,4]');
  assert.equal((await textsOf(page, '#tensors figure:last-child .cell')).join(''), '111122223333'.repeat(2));
  const captions = ['result [4,6]', 'mirrored [4,6]', 'band [5,5]', 'batch [3,4]', 'sum [3,4]'];
  for (const [i, caption] of captions.entries()) {
    await page.click(`#examples button:nth-child(${i + 2})`);
    await waitForText(page, '#tensors', caption);
  }
  await enterCode(page, 'tf.broadcastTo([1, 2], [3])');
  await waitForText(page, '#error', 'broadcastTo: x of shape [2] does not broadcast to shape [3]');
  await enterCode(page, `show({'<i>name</i>': ['<i>cell</i>']})`);
  await waitForText(page, '#tensors', '<i>cell</i>');
  assert.deepEqual([await page.$('#tensors i'), await page.$eval('#error', (node) => node.hidden)], [null, true]);
});

browserTest('a dropped picture goes through each filter, and another file is refused', async (open) => {
  const page = await open({folder});
  const drop = (isPicture) =>
    page.evaluate(async (isPicture) => {
      const canvas = new OffscreenCanvas(48, 33);
      Object.assign(canvas.getContext('2d'), {fillStyle: 'red'}).fillRect(0, 0, 48, 33);
      const files = [new File([isPicture ? await canvas.convertToBlob() : 'words'], 'dropped')];
      document.getElementById('picture').dispatchEvent(Object.assign(new Event('drop'), {dataTransfer: {files}}));
    }, isPicture);
  await drop(true);
  await waitForText(page, '#timing', '48 × 33');
  for (const [i, red] of [0, 255, 255, 255].entries()) {
    await page.click(`#filters button:nth-child(${i + 1})`);
    const pixel = await page.$eval('#after', (canvas) => [...canvas.getContext('2d').getImageData(9, 9, 1, 1).data]);
    assert.deepEqual(pixel, [red, 0, 0, 255]);
  }
  await drop(false);
  await waitForText(page, '#picture-error', 'dropped is not a picture');
});

browserTest('the benchmark finishes, and the page fits a desktop and a phone', async (open, browser) => {
  // Isolation makes the page's workers start others, which a driven Firefox cannot be trusted with (docs/threads.md).
  const isolated = browser !== 'firefox';
  const page = await open({folder, headers: isolated ? ISOLATED : {}});
  await page.click('#run');
  await page.waitForSelector('#run:not(:disabled)', {timeout: 250e3});
  assert.match((await textsOf(page, '#summary'))[0], /tilewise ran [\d.]+ times/);
  const figures = await textsOf(page, '.result > :last-child');
  assert.ok(figures.length >= 24 && figures.every((text) => /^[\d.]+ [µm]s$/.test(text)), `${figures}`);
  const [relaxed, threads] = await textsOf(page, '.badge');
  assert.match(relaxed, /^Relaxed SIMD: (on|off)$/);
  assert.match(threads, isolated ? /^Threads: (\d|off)$/ : /not cross-origin isolated/);
  for (const width of [1280, 375]) {
    await page.setViewport({width, height: 800});
    assert.ok(
      await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
      `no sideways scrolling at ${width}`,
    );
    writeFileSync(path.join(screenshots, `${browser}-${width}.png`), await page.screenshot({fullPage: true}));
  }
});
