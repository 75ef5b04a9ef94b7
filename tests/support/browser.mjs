// Runs tests in every browser on this machine.
import {after, test} from 'node:test';
import esbuild from 'esbuild';
import {ensureBrowsers, launch, launchUndriven} from '../../scripts/browsers.mjs';
import {ISOLATED, serve} from '../../scripts/server.mjs';
import {root} from '../../scripts/toolchain.mjs';
import {LOST_WORKER} from './warnings.mjs';

export {ISOLATED};

const browsers = await ensureBrowsers();
const started = new Map();
after(() => Promise.all([...started.values()].map(async (browser) => (await browser).close())));

/**
 * Declares a test for each browser. `body(open, browserName)` calls `open(site)` for a Puppeteer page that has loaded the
 * site, which is what `serve` takes, with an optional `path`. An uncaught error in a page fails the test,
 * unless its message matches the optional `tolerated`. So does the loss of one of the library's workers.
 */
export function browserTest(title, body) {
  for (const browser of browsers) {
    test(`${title} (${browser.name})`, {timeout: 300e3}, async (context) => {
      if (!started.has(browser)) started.set(browser, launch(browser));
      let fail;
      const failure = new Promise((_, reject) => (fail = reject));
      const open = async (site) => {
        const server = await serve(site);
        context.after(() => server.close());
        const page = await (await started.get(browser)).newPage();
        context.after(() => page.close());
        page.on('pageerror', (error) => site.tolerated?.test(error.message) || fail(error));
        page.on('console', (message) => LOST_WORKER.test(message.text()) && fail(new Error(message.text())));
        await page.goto(new URL(site.path ?? '', server.url).href, {timeout: 120e3});
        return page;
      };
      await Promise.race([body(open, browser.name), failure]);
    });
  }
}

const WORKER_PAGE = `<!doctype html><script>
  const report = (outcome) => fetch('/report?' + new URLSearchParams({outcome: JSON.stringify(outcome)}));
  const worker = new Worker('/worker.js', {type: 'module'});
  worker.onmessage = ({data}) => report(data);
  worker.onerror = ({message}) => report({error: message ?? 'the worker did not load'});
</script>`;

/**
 * Declares a test for each browser, in which `body(run)` calls `run(script)` for the first message that the script posts from
 * a worker on an isolated page. No driver is attached: under one, Firefox can deadlock when a worker starts another.
 */
export function workerTest(title, body) {
  for (const browser of browsers) {
    test(`${title} (${browser.name})`, {timeout: 300e3}, async (context) => {
      await body(async (script) => {
        let report;
        const outcome = new Promise((resolve) => (report = resolve));
        const onRequest = ({url}) => url.startsWith('/report?') && report(new URL(url, server.url).searchParams);
        const files = {'/index.html': WORKER_PAGE, '/worker.js': script};
        const server = await serve({files, headers: ISOLATED, onRequest});
        context.after(() => server.close());
        const running = await launchUndriven(browser, server.url);
        context.after(() => running.close());
        return JSON.parse((await outcome).get('outcome'));
      });
    });
  }
}

/** `source` and all that it imports, as one module. */
export async function bundle(source) {
  const options = {stdin: {contents: source, resolveDir: root}, bundle: true, write: false, format: 'esm'};
  return (await esbuild.build(options)).outputFiles[0].text;
}

/** A site whose page runs `source`. By default that makes the package the global `tf`. */
export async function siteOf(source = `import * as tf from 'tilewise'; globalThis.tf = tf;`, headers = {}) {
  const page = '<!doctype html><script type="module" src="/main.js"></script>';
  return {files: {'/index.html': page, '/main.js': await bundle(source)}, headers};
}
