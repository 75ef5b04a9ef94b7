import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {pathToFileURL} from 'node:url';
import {runInNewContext} from 'node:vm';
import {searcherOf} from '../../../www/search/engine.js';
import {pages} from '../../docs/examples.mjs';
import {browserTest} from '../../support/browser.mjs';
import {PHONE, folder, isInView, scrollsSideways, textOf, waitForText} from './drive.mjs';

const passages = runInNewContext(readFileSync(path.join(folder, 'manual', 'passages.js'), 'utf8'), {self: {}});
const search = searcherOf(passages);
const headingsFor = (query, limit = 5) => search(query, limit).best.map(({heading}) => heading);

test('the search covers every page, and puts a function first when it is asked for by name', () => {
  for (const page of pages) {
    assert.ok(
      passages.some(({url}) => url.startsWith(`manual/${page.replace(/md$/, 'html')}#`)),
      page,
    );
  }
  const names = passages.filter(({url, heading}) => url.includes('/api.html#') && !heading.includes(' '));
  assert.ok(names.length > 400);
  for (const {heading} of names) assert.equal(headingsFor(heading, 1)[0], heading);
});

test('it takes a name as people type it, a part of one, a slip, and words', () => {
  for (const [query, heading] of [
    ['tf.matmul()', 'matMul'],
    ['x.reshape', 'reshape'],
    ['qr', 'linalg.qr'],
    ['bilinear', 'image.resizeBilinear'],
    ['cholesk', 'cholesky'],
    ['transpoze', 'transpose'],
    ['how to load a CSV file', 'loadTable'],
  ]) {
    assert.ok(headingsFor(query).includes(heading), `${query} gives ${headingsFor(query)}`);
  }
  for (const query of ['', '(*', 'zzzqqq']) assert.equal(search(query, 5).total, 0, query);
});

browserTest('the search works by keyboard on a phone, with no server', async (open) => {
  const page = await open({folder});
  await page.setViewport(PHONE);
  await page.goto(pathToFileURL(path.join(folder, 'manual', 'docs', 'api.html')).href);
  await page.evaluate(() => scrollTo(0, 3000));
  await page.keyboard.press('/');
  await page.keyboard.type('<i>zzzqqq');
  await waitForText(page, '#search-status', 'Nothing in the manual matches “<i>zzzqqq”');
  assert.equal(await page.evaluate(() => scrollY), 3000, 'the reader keeps their place');
  await page.keyboard.press('Escape');
  assert.equal(await isInView(page, '#found'), false);

  await page.$eval('#query', (input) => input.select());
  await page.keyboard.type('cumsum');
  await waitForText(page, '#results', 'cumsum');
  assert.ok(await isInView(page, '#found'));
  assert.equal(await scrollsSideways(page), false);
  await page.keyboard.press('ArrowDown');
  assert.equal(await page.$eval('#results [aria-selected=true]', ({id}) => id), 'result-1');
  await page.keyboard.press('ArrowUp');
  assert.equal(await textOf(page, '#results [aria-selected=true] b'), 'cumsum');
  await page.keyboard.press('Enter');
  await page.waitForSelector('#cumsum:target');
  assert.ok(await isInView(page, '#cumsum'));
  assert.equal(await isInView(page, '#found'), false);

  await page.type('#query', ' NumPy');
  await page.waitForSelector('#results a[href*="numpy.html"]');
  await Promise.all([page.waitForNavigation(), page.click('#results a[href*="numpy.html"]')]);
  assert.match(page.url(), /numpy\.html#/);
});
