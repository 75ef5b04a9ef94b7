import assert from 'node:assert/strict';
import {browserTest} from '../../support/browser.mjs';
import {DESKTOP, PHONE, folder, isInView, press, screenshot, scrollsSideways, textOf, waitForText} from './drive.mjs';

const numberIn = async (page, selector) => Number((await textOf(page, selector)).replaceAll(',', ''));

/** The share of the points that lie on their own label's tint. */
const shareOnOwnTint = (page) =>
  page.$eval('#chances', (canvas) => {
    const {data, width} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    const pixel = (place) => Math.floor(((Number(place) + 1) / 2) * width);
    const verdicts = [0, 1].flatMap((label) => {
      const marks = document.getElementById(`label-${label}`).getAttribute('d');
      return [...marks.matchAll(/M(\S+) (\S+?)h/g)].map(([, x, y]) => {
        const [red, , blue] = data.subarray(4 * (pixel(y) * width + pixel(x)));
        return label ? blue > red : red > blue;
      });
    });
    return verdicts.filter(Boolean).length / verdicts.length;
  });

browserTest('by keyboard on a phone, a network trains, stops, goes on and learns its points', async (open, browser) => {
  const page = await open({folder});
  await page.setViewport(PHONE);
  await page.$eval('#training .controls', (controls) => {
    controls.scrollIntoView();
    scrollBy(0, -60);
  });
  // Stops it at the first steps that are shown, as a driver could come too late.
  await page.evaluate(() => {
    const steps = document.getElementById('steps');
    const watcher = new MutationObserver(() => {
      if (steps.textContent === '0') return;
      watcher.disconnect();
      document.getElementById('train').click();
    });
    watcher.observe(steps, {childList: true});
  });
  await press(page, '#train');
  await waitForText(page, '#train', 'Go on');
  assert.match(await textOf(page, '#trained'), /^The loss is 0\.\d+ after \d+ steps?\.$/);
  const firstLoss = await numberIn(page, '#loss');
  for (const selector of ['#train', '#plane', '#loss-chart']) assert.ok(await isInView(page, selector), selector);
  assert.equal(await scrollsSideways(page), false);

  await page.keyboard.press('Enter');
  await waitForText(page, '#train', 'Restart');
  assert.equal(await textOf(page, '#steps'), '3,000');
  assert.ok((await numberIn(page, '#loss')) < firstLoss / 10);
  assert.ok((await numberIn(page, '#rate')) > 0);
  assert.ok((await shareOnOwnTint(page)) > 0.95);
  const [start, end] = await page.$eval('#losses', ({points}) => [points[0].y, points[points.length - 1].y]);
  assert.ok(end > start, 'the curve falls');
  await page.setViewport(DESKTOP);
  await screenshot(page, `${browser}-training`);
});

browserTest('a training that stops is asked for no more, and one that fails says so', async (open) => {
  // A worker whose every burst is one step, with the number of its bursts as the loss.
  const counting = `let asked = 0; onmessage = () => postMessage({losses: [++asked], ms: 4, chances: [1]});`;
  const files = {'/training/worker.js': counting};
  const page = await open({folder, files, tolerated: /no room/});
  const clickInOneTurn = (times) =>
    page.$eval('#train', (button, length) => Array.from({length}, () => button.click()), times);
  await clickInOneTurn(4);
  await waitForText(page, '#trained', 'after 1 step.');
  await clickInOneTurn(2);
  await waitForText(page, '#trained', 'The loss is 2.0 after 2 steps.');
  assert.equal(await textOf(page, '#rate'), '250');

  files['/training/worker.js'] = `onmessage = () => { throw new Error('no room'); };`;
  await press(page, '#patterns [value=Rings]');
  await waitForText(page, '#training-error', 'no room');
  assert.deepEqual([await textOf(page, '#train'), await textOf(page, '#steps')], ['Restart', '0']);
});
