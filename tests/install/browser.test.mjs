// The packed package in browsers, through both entries.
import assert from 'node:assert/strict';
import {appendFileSync, readFileSync} from 'node:fs';
import path from 'node:path';
import {after} from 'node:test';
import {createServer} from 'vite';
import {ENTRIES} from '../../scripts/build/layout.mjs';
import {ISOLATED, browserTest, workerTest} from '../support/browser.mjs';
import {bundlers} from './bundlers.mjs';
import {addTfjs, copyOf, install, outcomeOn, pack, projectWith, run} from './project.mjs';

const tarball = await pack();
const folder = addTfjs(await projectWith(tarball));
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

siteTest('a bundle by Parcel, which ignores `exports`', 2, async () => {
  const project = copyOf('app', 'parcel');
  await install(project, ['--ignore-scripts', tarball]);
  const subpaths = Object.keys(ENTRIES).filter((name) => name !== 'index');
  const imports = subpaths.map((name) => `import 'tilewise/${name}';`).join('');
  appendFileSync(path.join(project, 'main.js'), `${imports} import tf from 'tilewise'; tf.scalar(1);`);
  await run(project, process.execPath, ['node_modules/parcel/lib/bin.js', 'build', 'index.html', '--no-autoinstall']);
  const dist = path.join(project, 'dist');
  return {folder: dist, html: readFileSync(path.join(dist, 'index.html'), 'utf8')};
});

browserTest('the classic backend script says what is missing when there is no global tfjs', async (open) => {
  const html = `<script>onerror = (message) => (globalThis.failure = message)</script>`;
  const files = {'/index.html': html + scripts(`${OWN}/tilewise-tfjs.min.js`)};
  const page = await open({folder, files, tolerated: /needs tfjs/});
  assert.match(await page.evaluate(() => globalThis.failure), /needs tfjs as the global `tf`/);
});

browserTest('a content security policy that forbids wasm gets an error that says what to allow', async (open) => {
  const files = {'/index.html': scripts(`${OWN}/tilewise.min.js`, '/start.js')};
  files['/start.js'] = 'globalThis.failure = tilewise.ready().catch((error) => error.message)';
  const headers = {'content-security-policy': `default-src 'self'`};
  const page = await open({folder, files, headers, tolerated: /Content-Security-Policy/});
  assert.match(await page.evaluate(() => globalThis.failure), /'wasm-unsafe-eval' in any content security policy/);
});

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
