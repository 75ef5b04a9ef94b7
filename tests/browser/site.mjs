// The demo page, as `npm start` serves it, and ways to drive it.
import {mkdirSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {buildSite} from '../../scripts/site.mjs';
import {root} from '../../scripts/toolchain.mjs';

export const folder = await buildSite(path.join(root, 'target', 'site-under-test'));

export const DESKTOP = {width: 1280, height: 800};
export const PHONE = {width: 390, height: 720};

export const textsOf = (page, selector) => page.$$eval(selector, (nodes) => nodes.map((node) => node.textContent));
export const textOf = async (page, selector) => (await textsOf(page, selector))[0];

export function waitForText(page, selector, text) {
  const appears = (s, t) => document.querySelector(s).textContent.includes(t);
  return page.waitForFunction(appears, {timeout: 200e3, polling: 20}, selector, text);
}

/** Whether all of the first element that matches is within the window. */
export const isInView = (page, selector) =>
  page.$eval(selector, (node) => {
    const {top, bottom, height} = node.getBoundingClientRect();
    return height > 0 && top > -1 && bottom < innerHeight + 1;
  });

export const waitForRun = (page) => page.waitForSelector('#output[aria-busy=false]', {timeout: 200e3});

/** Replaces the playground's code, and waits until that has started to run. */
export const enterCode = (page, code) =>
  page.$eval(
    '#code',
    (editor, value) =>
      new Promise((resolve) => {
        const status = document.getElementById('status');
        new MutationObserver(() => status.textContent === 'Running…' && resolve()).observe(status, {childList: true});
        Object.assign(editor, {value}).dispatchEvent(new Event('input'));
      }),
    code,
  );

/** What the playground shows once `code` has run. */
export async function outcomeOf(page, code) {
  await enterCode(page, code);
  await waitForRun(page);
  const [captions, cells, lines] = await Promise.all(
    ['figcaption', '.cell', 'pre'].map((selector) => textsOf(page, `#output:not(.stale) ${selector}`)),
  );
  return {captions: captions.map((text) => text.trim()), cells, lines, error: await textOf(page, '#error')};
}

/** Saves a picture of the whole page in target/screenshots/, for a person to look at. */
export async function screenshot(page, name) {
  const screenshots = path.join(root, 'target', 'screenshots');
  mkdirSync(screenshots, {recursive: true});
  writeFileSync(path.join(screenshots, `${name}.png`), await page.screenshot({fullPage: true}));
}
