// How long the first result takes once the script has loaded: unpacking, compiling and starting the module, and one op.
import {setTimeout} from 'node:timers/promises';
import esbuild from 'esbuild';
import {ensureBrowsers, launch} from '../scripts/browsers.mjs';
import {serve} from '../scripts/server.mjs';
import {root} from '../scripts/toolchain.mjs';
import {median} from './timer.js';

const PAGES = 7;
const MAIN = `import * as tf from 'tilewise';
  tf.broadcastTo(tf.tensor([1, 2, 3]), [2, 3]).add(1).dataSync();
  globalThis.elapsed = performance.now() - loaded;`;

export async function run() {
  const options = {stdin: {contents: MAIN, resolveDir: root}, bundle: true, minify: true, write: false, format: 'esm'};
  const script = (await esbuild.build({...options, banner: {js: 'const loaded = performance.now();'}})).outputFiles[0];
  console.log();
  for (const each of await ensureBrowsers()) {
    const browser = await launch(each);
    const times = [];
    for (let i = 0; i < PAGES; i++) {
      // A new context shares no compiled code with the last.
      const context = await browser.createBrowserContext();
      const server = await serve({
        files: {'/index.html': '<script type="module" src="/main.js"></script>', '/main.js': script.text},
      });
      const page = await context.newPage();
      // The browser is still busy opening the context.
      await setTimeout(700);
      await page.goto(server.url);
      times.push(await page.evaluate('elapsed'));
      await context.close();
      server.close();
    }
    await browser.close();
    console.log(`startup: ${each.name} ${median(times).toFixed(0)} ms, median of ${PAGES}`);
  }
}
