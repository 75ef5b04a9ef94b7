// Times tilewise beside its peers in headless Chromium. Each library has its own page, they take turns, and every result
// is checked against the first library's.
import {fileURLToPath} from 'node:url';
import esbuild from 'esbuild';
import {findBrowsers, launch} from '../scripts/browsers.mjs';
import {ISOLATED, serve} from '../scripts/server.mjs';
import {convertModels} from './convert.mjs';
import {libraries} from './libraries.mjs';
import {groups} from './pages/workloads.js';
import {geometricMean, race} from './timer.js';

const folder = fileURLToPath(new URL('.', import.meta.url));
const OWN_ENTRIES = {tilewise: '../pkg/index.js', 'tilewise/tfjs': '../pkg/tfjs/index.js'};
const isOwn = (name) => ['tilewise', 'compiled', 'pure', 'accelerated', 'backend'].includes(name);

/** Who is timed in each group. `limits` are shown, and are no peers. For `firsts`, the first call is shown too. */
const ON_OPS = {own: ['tilewise'], peers: ['tfjs-cpu', 'js', 'tfjs-wasm', 'ort', 'jax-js'], tolerance: 1e-4};
const THROUGH_TFJS = {own: ['accelerated', 'backend'], firsts: ['tfjs-wasm', 'backend'], tolerance: 2e-3};
const COMPILING = {...ON_OPS, own: ['compiled', 'pure', 'tilewise']};
const MOVING_DATA = {...ON_OPS, limits: ['copy']};
const LINEUPS = {
  broadcast: MOVING_DATA,
  layout: MOVING_DATA,
  math: MOVING_DATA,
  programs: {...COMPILING, peers: ['js', 'tfjs-wasm', 'jax-js']},
  models: {...THROUGH_TFJS, peers: ['tfjs-wasm', 'ort', 'litert']},
  training: {...COMPILING, peers: ['tfjs-cpu', 'tfjs-wasm']},
};

/** Hides relaxed SIMD from tilewise's loader, whose probe for it ends in the opcode's last byte. */
export const HIDE_RELAXED = `{const {validate} = WebAssembly; WebAssembly.validate = (b) => b.at(-2) !== 2 && validate(b);}`;

/** Opens each library's page on first use, and calls the `bench` object that it exposes. */
function pagesIn(browser, server, files, {threads, plain}) {
  const pages = new Map();
  async function open(name) {
    const {outputFiles} = await esbuild.build({
      stdin: {contents: libraries[name], resolveDir: `${folder}/pages`},
      absWorkingDir: folder,
      alias: OWN_ENTRIES,
      banner: {js: plain && isOwn(name) ? HIDE_RELAXED : ''},
      define: {THREADS: `${threads}`},
      bundle: true,
      write: false,
      format: 'esm',
      logLevel: 'error',
    });
    files[`/${name}.js`] = outputFiles[0].text;
    files[`/${name}.html`] = `<script type="module" src="/${name}.js"></script>`;
    const page = await (await browser.createBrowserContext()).newPage();
    const failure = new Promise((_, reject) => page.on('pageerror', reject));
    await page.goto(`${server.url}${name}.html`);
    await Promise.race([page.waitForFunction('globalThis.bench !== undefined'), failure]);
    return page;
  }
  return async (name, method, argument) => {
    if (!pages.has(name)) pages.set(name, open(name));
    return (await pages.get(name)).evaluate((m, a) => globalThis.bench[m](a), method, argument);
  };
}

function agrees(got, want, tolerance) {
  const close = ({length, values}, output) => {
    const scale = Math.max(...values.map(Math.abs));
    return output.length === length && values.every((v, i) => Math.abs(output.values[i] - v) <= tolerance * scale);
  };
  // A converted model may give its outputs in another order.
  return got.length === want.length && want.every((wanted) => got.some((output) => close(wanted, output)));
}

/** Opens the job in every library, drops those that cannot do it or disagree, then times the rest in turns. */
async function measure(call, job, names, {rounds, tolerance}) {
  const cells = {};
  let reference;
  for (const name of names) {
    const opened = await call(name, 'open', {...job, outBytes: reference?.outBytes}).catch((error) => {
      if (isOwn(name)) throw error;
      console.error(`${name} is left out of the next row: ${error.message.split('\n')[0].slice(0, 200)}`);
    });
    if (!opened) continue;
    reference ??= opened;
    const {firstMs, samples} = opened;
    const slow = name === 'tfjs-cpu' && firstMs > 50; // so far behind that its first call is timing enough
    const right = name === 'copy' || agrees(samples, reference.samples, tolerance);
    if (!right && isOwn(name)) throw new Error(`${name} gives a wrong result`);
    if (right) cells[name] = {ms: firstMs, firstMs, slow};
    else console.error(`${name} is left out of the next row: its result disagrees`);
  }
  const racing = Object.keys(cells).filter((name) => !cells[name].slow);
  const times = await race(racing, {rounds, measure: (name) => call(name, 'time')});
  racing.forEach((name, i) => (cells[name].ms = times[i]));
  return cells;
}

const microseconds = (ms) => (ms === undefined ? '-' : (ms * 1000).toFixed(ms < 0.01 ? 2 : 0));
const printRow = (cells) => console.log(`| ${cells.join(' | ')} |`);

async function runGroup(call, group, {only, rounds}) {
  const {own, peers, limits = [], firsts = [], tolerance} = LINEUPS[group] ?? ON_OPS;
  const names = [...peers, ...own, ...limits];
  const leadTitles = own.length > 1 ? own.map((name) => `lead, ${name}`) : ['lead'];
  const header = [group, ...names, ...leadTitles, ...firsts.map((name) => `first call, ${name}`)];
  console.log();
  printRow(header);
  printRow(header.map((_, column) => (column ? '--:' : '---')));
  const leads = [];
  for (const [index, {name: title}] of groups[group].entries()) {
    if (!new RegExp(only).test(title)) continue;
    const cells = await measure(call, {group, index}, names, {rounds, tolerance});
    const missing = group === 'models' && peers.find((name) => !cells[name]);
    if (missing) throw new Error(`${missing} fails on ${title}, or gives a wrong result`);
    const fastest = Math.min(...peers.map((name) => cells[name]?.ms ?? Infinity));
    leads.push(own.map((name) => fastest / cells[name].ms));
    const [steady, first] = [names.map((name) => cells[name]?.ms), firsts.map((name) => cells[name]?.firstMs)];
    printRow([
      title,
      ...steady.map(microseconds),
      ...leads.at(-1).map((lead) => lead.toFixed(2)),
      ...first.map(microseconds),
    ]);
  }
  for (const [column, title] of leads.length ? leadTitles.entries() : []) {
    const values = leads.map((row) => row[column]);
    console.log(`\n${group}: ${title} ${geometricMean(values).toFixed(2)}x, worst ${Math.min(...values).toFixed(2)}x`);
  }
}

export async function run(chosen, options) {
  const chrome = findBrowsers().find(({name}) => name === 'chrome');
  if (!chrome) throw new Error('the benchmark needs Chromium or Chrome: install one, or set CHROMIUM to its path');
  if (chosen.includes('models')) convertModels(groups.models);
  const files = {};
  const server = await serve({folder, files, headers: options.threads > 1 ? ISOLATED : {}});
  const browser = await launch(chrome);
  try {
    console.log(
      `${await browser.version()}, ${options.threads} thread(s); µs per call; lead = fastest peer / tilewise`,
    );
    const call = pagesIn(browser, server, files, options);
    for (const group of chosen) await runGroup(call, group, options);
  } finally {
    await browser.close();
    server.close();
  }
}
