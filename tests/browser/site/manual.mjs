import assert from 'node:assert/strict';
import {existsSync, readFileSync, readdirSync} from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {runsInPlayground} from '../../../scripts/snippet.mjs';
import {examplesIn, pages} from '../../docs/examples.mjs';
import {browserTest} from '../../support/browser.mjs';
import {PHONE, codeIn, enterCode, folder, isInView, outcome, outcomeOf, press} from './drive.mjs';
import {screenshot, scrollsSideways, textOf, textsOf, waitForText} from './drive.mjs';

const examples = JSON.parse(readFileSync(path.join(folder, 'manual', 'examples.json'), 'utf8'));
const htmlOf = (page) => readFileSync(path.join(folder, 'manual', page.replace(/md$/, 'html')), 'utf8');

test('every link within the site leads to a file, and to an element if it names one', () => {
  const files = readdirSync(folder, {recursive: true}).filter((file) => file.endsWith('.html'));
  const html = new Map(files.map((file) => [file, readFileSync(path.join(folder, file), 'utf8')]));
  assert.ok(files.length > pages.length);
  for (const [file, text] of html) {
    for (const [link, href, id] of text.matchAll(/(?:href|src)="(?!\w+:)([^"#?]*)[^"#]*#?([^"]*)"/g)) {
      const target = href ? path.join(file, '..', href) : file;
      assert.ok(existsSync(path.join(folder, target)), `${file} has ${link}`);
      assert.ok(!id || html.get(target).includes(`id="${id}"`), `${file} has ${link}`);
    }
  }
});

test('whether the playground can run an example follows from its code', () => {
  for (const code of [
    'tf.ones([2]).print();',
    `import {det} from 'tilewise/linalg'; const process = det; setTimeout(process);`,
    `import * as tf from '@tensorflow/tfjs'; await import('tilewise/tfjs'); console.log('layer.weight');`,
  ]) {
    assert.equal(runsInPlayground(code), true, code);
  }
  for (const code of [
    `import 'node:fs';`,
    `await import('tilewise/tfjs-node');`,
    'console.log(process.argv);',
    'tf.browser.fromPixels(document.images[0]);',
    `tf.loadGraphModel('model/model.json');`,
    `await fetch('/weights');`,
  ]) {
    assert.equal(runsInPlayground(code), false, code);
  }
});

test('each example of the manual has Copy, and a link to the playground if it runs there', () => {
  for (const page of pages) {
    const count = (text) => htmlOf(page).split(text).length - 1;
    assert.ok(count('class="copy"') >= examplesIn(page).length, page);
    assert.equal(count('>Open in the playground<'), examplesIn(page).filter(runsInPlayground).length, page);
  }
  assert.equal(new Set(examples.map(({key}) => key)).size, examples.length);
  assert.ok(examples.length > 150);
});

browserTest('every example that links to the playground runs there', async (open) => {
  const page = await open({folder});
  // A run takes a fresh worker, which is slow. So examples become the blocks of a program, unless they mean tfjs by `tf`.
  const blockOf = ({code}) =>
    code
      .replace(`import * as tf from 'tilewise';`, '')
      .replace(/^import (\{[\w, ]+\}) from ('tilewise\/(?!tfjs)\w+');/gm, 'const $1 = await import($2);');
  const alone = examples.filter((example) => /^import |tfjs'/m.test(blockOf(example)));
  const others = examples.filter((example) => !alone.includes(example));
  const programs = [...alone];
  // Few enough at a time that a busy machine keeps within the playground's time limit.
  while (others.length) {
    const blocks = others.splice(0, 60).map((example) => `{\n${blockOf(example)}\n}\ntf.disposeVariables();`);
    programs.push({url: 'several examples', code: blocks.join('\n')});
  }
  const failures = [];
  for (const {url, code} of programs) {
    const {error} = await outcomeOf(page, code);
    if (error) failures.push(`${url}: ${error}\n${code.split('\n')[error.match(/^Line (\d+)/)?.[1] - 1]}`);
  }
  assert.deepEqual(failures, []);
});

browserTest(
  'on a phone and by keyboard, an example is copied, and opens beside earlier edits',
  async (open, browser) => {
    const page = await open({folder});
    await page.setViewport(PHONE);
    await enterCode(page, 'show(42)');
    const go = (selector) => Promise.all([page.waitForNavigation(), press(page, selector)]);
    await go('nav a[href$="README.html"]');
    await press(page, '#open-contents');
    await go('#contents a[href$="api.html"]');
    assert.equal(await scrollsSideways(page), false);
    await press(page, '#open-contents');
    await press(page, '#contents a[href="#index"]');
    assert.equal(await isInView(page, '#contents'), false);
    await press(page, '#index + ul a[href="#det"]');
    assert.ok(await isInView(page, '#det'));
    assert.equal(await textOf(page, '#det + .signature'), 'det(a)\n');

    const {code} = examples.find(({url}) => url.endsWith('api.html#det'));
    await press(page, '#det ~ .code .copy');
    await waitForText(page, '#det ~ .code .copy', 'Copied');
    await page.focus('#query');
    await page.evaluate(() =>
      addEventListener('paste', (event) => (self.pasted = event.clipboardData.getData('text'))),
    );
    await page.keyboard.down('Control');
    await page.keyboard.press('v');
    await page.keyboard.up('Control');
    assert.equal(await page.evaluate(() => self.pasted), code);

    await go('#det ~ .code a');
    assert.deepEqual((await outcome(page)).lines, ['Tensor\n    -2']);
    assert.equal(await codeIn(page), code);
    assert.ok(await isInView(page, '#output pre'));
    assert.deepEqual(await textsOf(page, '#drafts button'), ['broadcastTo, edited']);
    await screenshot(page, `${browser}-example`);
    await go('#source');
    assert.match(page.url(), /api\.html#det$/);

    await page.goto(new URL('/?open=gone', page.url()).href);
    await waitForText(page, '#notice', 'is not here');
  },
);
