// Prints matMul's speed as a share of the most that multiply-adds reach in the same Chromium, with and without relaxed SIMD.
import {findBrowsers, launch} from '../scripts/browsers.mjs';
import {ISOLATED, serve} from '../scripts/server.mjs';
import {root} from '../scripts/toolchain.mjs';
import {HIDE_RELAXED} from './speed.mjs';

const SIZES = [
  [64, 64, 64],
  [256, 256, 256],
  [1024, 1024, 1024],
  [9216, 16, 96],
  [49, 960, 160],
];

export async function run() {
  const chrome = findBrowsers().find(({name}) => name === 'chrome');
  if (!chrome) throw new Error('the benchmark needs Chromium or Chrome: install one, or set CHROMIUM to its path');
  // Isolation makes the clock finer.
  const server = await serve({folder: root, files: {'/index.html': '<!doctype html>'}, headers: ISOLATED});
  const browser = await launch(chrome);
  try {
    const columns = [];
    for (const relaxed of [true, false]) {
      const page = await browser.newPage();
      await page.goto(server.url);
      if (!relaxed) await page.evaluate(HIDE_RELAXED);
      const measure = async (...options) =>
        (await import('/bench/pages/peak.js')).measure(await import('/pkg/index.js'), ...options);
      columns.push(await page.evaluate(measure, relaxed, SIZES));
    }
    console.log(`\n| GFLOP/s, ${await browser.version()} | Relaxed SIMD | Plain SIMD |\n|---|--:|--:|`);
    ['multiply-adds alone', ...SIZES.map((size) => `matMul ${size.join(' x ')}`)].forEach((title, row) => {
      const cells = columns.map((rates) => `${rates[row].toFixed(1)} (${Math.round((100 * rates[row]) / rates[0])}%)`);
      console.log(`| ${title} | ${cells.join(' | ')} |`);
    });
  } finally {
    await browser.close();
    server.close();
  }
}
