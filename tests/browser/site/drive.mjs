// The demo page, as `npm start` serves it, and ways to drive it.
import {mkdirSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {buildSite} from '../../../scripts/site.mjs';
import {root} from '../../../scripts/toolchain.mjs';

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

export const waitForRun = (page) =>
  page.waitForFunction(() => document.getElementById('output')?.ariaBusy === 'false', {timeout: 200e3, polling: 10});

export const codeIn = (page) => page.$eval('#code', (editor) => editor.value);

/** Replaces the playground's code, and starts it at once, as Ctrl+Enter does. */
export const enterCode = (page, code) =>
  page.$eval(
    '#code',
    (editor, value) => {
      Object.assign(editor, {value}).dispatchEvent(new Event('input'));
      editor.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter', ctrlKey: true}));
    },
    code,
  );

/** What the playground shows once its run has ended. */
export async function outcome(page) {
  await waitForRun(page);
  return page.evaluate(() => {
    const texts = (selector) =>
      [...document.querySelectorAll(`#output:not([inert]) ${selector}`)].map((node) => node.textContent.trim());
    const error = document.getElementById('error').textContent;
    return {captions: texts('figcaption'), cells: texts('.cell'), lines: texts('pre'), error};
  });
}

export async function outcomeOf(page, code) {
  await enterCode(page, code);
  return outcome(page);
}

export const scrollsSideways = (page) => page.evaluate(() => document.documentElement.scrollWidth > innerWidth);

/** Activates the first element that matches, by keyboard. */
export async function press(page, selector) {
  await page.focus(selector);
  await page.keyboard.press('Enter');
}

/** Saves a picture of the whole page in target/screenshots/, for a person to look at. */
export async function screenshot(page, name) {
  const screenshots = path.join(root, 'target', 'screenshots');
  mkdirSync(screenshots, {recursive: true});
  writeFileSync(path.join(screenshots, `${name}.png`), await page.screenshot({fullPage: true}));
}
