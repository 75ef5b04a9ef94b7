// The packed package in browsers, through both doors.
import assert from 'node:assert/strict';
import {after} from 'node:test';
import {createServer} from 'vite';
import {ISOLATED, browserTest, workerTest} from '../support/browser.mjs';
import {bundlers} from './bundlers.mjs';
import {addTfjs, outcomeOn, pack, projectWith} from './project.mjs';

const folder = addTfjs(await projectWith(await pack()));
const [OWN, TFJS] = ['/node_modules/tilewise/pkg', '/node_modules/@tensorflow/tfjs-core/dist'];

const scripts = (...sources) => sources.map((source) => `<script src="${source}"></script>`).join('');
const MODULE = '<script type="module" src="/main.js"></script>';

/** Checks the app on the site that `makeSite` gives, which is made once for all browsers. */
function siteTest(title, threads, makeSite) {
  let site;
  browserTest(title, async (open) => {
    const {html, files, ...rest} = await (site ??= makeSite());
    const page = await open({
      folder,
      headers: ISOLATED,
      files: {'/index.html': `<!doctype html>${html}`, ...files},
      ...rest,
    });
    assert.deepEqual(await page.evaluate(() => globalThis.outcome), outcomeOn(threads));
  });
}

siteTest('a plain module script', 1, () => {
  const imports = {
    tilewise: `${OWN}/index.js`,
    'tilewise/npy': `${OWN}/npy/index.js`,
    'tilewise/tfjs': `${OWN}/tfjs/index.js`,
    '@tensorflow/tfjs-core': `${TFJS}/tf-core.fesm.js`,
  };
  return {html: `<script type="importmap">${JSON.stringify({imports})}</script>${MODULE}`, headers: {}};
});

siteTest('classic scripts', 2, () => ({
  html: scripts(`${TFJS}/tf-core.min.js`, `${OWN}/tilewise.min.js`, `${OWN}/tilewise-tfjs.min.js`, '/classic.js'),
}));

for (const [name, bundle] of Object.entries(bundlers)) {
  siteTest(`a bundle by ${name}`, 2, async () => ({
    html: MODULE,
    files: {'/main.js': await bundle(folder, './main.js')},
  }));
}

workerTest('a Web Worker', async (run) => {
  assert.deepEqual(await run(await bundlers.esbuild(folder, './main.js')), outcomeOn(2));
});

siteTest('a strict content security policy', 1, async () => ({
  html: MODULE,
  files: {'/main.js': await bundlers.esbuild(folder, './main.js')},
  headers: {'content-security-policy': `default-src 'self' 'wasm-unsafe-eval'`},
}));

let vite;
after(() => vite?.close());
siteTest("Vite's development server", 2, async () => {
  vite = await createServer({root: folder, logLevel: 'error', server: {host: '127.0.0.1', port: 0, headers: ISOLATED}});
  await vite.listen();
  return {path: vite.resolvedUrls.local[0]};
});
