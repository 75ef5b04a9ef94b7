import assert from 'node:assert/strict';
import {FILTERS} from '../../../www/picture/filters.js';
import {browserTest} from '../../support/browser.mjs';
import {PHONE, folder, isInView, textOf, waitForText} from './drive.mjs';

/** Drops a red picture of this size on the page, or else a file of this text and type. */
const drop = (page, {size, text, type}) =>
  page.evaluate(
    async (size, text, type) => {
      const canvas = size && new OffscreenCanvas(...size);
      if (size) Object.assign(canvas.getContext('2d'), {fillStyle: 'red'}).fillRect(0, 0, ...size);
      const files = [new File([size ? await canvas.convertToBlob() : text], 'dropped', {type})];
      document.getElementById('picture').dispatchEvent(Object.assign(new Event('drop'), {dataTransfer: {files}}));
    },
    size,
    text,
    type,
  );

const pixelOf = (page, selector) =>
  page.$eval(selector, (canvas) => [...canvas.getContext('2d').getImageData(9, 9, 1, 1).data]);

browserTest('a portrait goes through each filter in view, an SVG is shown, and text is refused', async (open) => {
  const page = await open({folder});
  await page.setViewport(PHONE);
  await page.$eval('#picture', (section) => section.scrollIntoView());
  await waitForText(page, '#timing', 'Edges, 960 × 600');
  await drop(page, {size: [33, 60]});
  await waitForText(page, '#timing', '33 × 60');
  for (const [i, red] of [0, 255, 255, 255].entries()) {
    await page.$eval('#filters', (filters) => filters.scrollIntoView({block: 'end'}));
    await page.click(`#filters button:nth-child(${i + 1})`);
    await waitForText(page, '#timing', Object.keys(FILTERS)[i]);
    assert.deepEqual(await pixelOf(page, '#after'), [red, 0, 0, 255]);
    assert.ok(await isInView(page, '#after'));
  }
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 2"><path d="M0 0h4v2H0z" fill="blue"/></svg>';
  await drop(page, {text: svg, type: 'image/svg+xml'});
  await waitForText(page, '#timing', '960 ×');
  assert.match(await textOf(page, '#timing'), /960 × 480/);
  assert.deepEqual(await pixelOf(page, '#after'), [0, 0, 255, 255]);
  await drop(page, {size: [3200, 2]});
  await waitForText(page, '#timing', '1600 × 1');
  assert.equal(await textOf(page, '#scaling'), 'Before, scaled down from 3200 × 2');
  await drop(page, {text: 'words'});
  await waitForText(page, '#picture-error', 'dropped is not a picture');
});
