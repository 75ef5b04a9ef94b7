import assert from 'node:assert/strict';
import {existsSync, readFileSync, readdirSync} from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import * as tf from 'tilewise';
import {PROGRAM} from '../../www/benchmark/jobs.js';
import {EXAMPLES} from '../../www/playground/examples.js';
import {ISOLATED, browserTest} from '../support/browser.mjs';
import {assertTensor} from '../support/index.mjs';
import {DESKTOP, PHONE, enterCode, folder, isInView, outcomeOf, screenshot} from './site.mjs';
import {textOf, textsOf, waitForRun, waitForText} from './site.mjs';

browserTest('the first screen has the install command, the manual and a result', async (open) => {
  const page = await open({folder});
  await waitForRun(page);
  for (const size of [DESKTOP, PHONE]) {
    await page.setViewport(size);
    for (const selector of ['#install', 'nav a[href^=manual]', '#output figure:last-child']) {
      assert.ok(await isInView(page, selector), `${selector} at ${size.width}`);
    }
  }
  const command = await textOf(page, '#install pre');
  await Promise.all([page.waitForNavigation(), page.click('nav a[href^=manual]')]);
  assert.ok((await textOf(page, 'main')).includes(command), 'the README gives the same command');
  assert.ok(await page.$('#documentation'));
});

test("every link within the site's manual leads to a file", () => {
  const pages = readdirSync(path.join(folder, 'manual'), {recursive: true}).filter((file) => file.endsWith('.html'));
  assert.ok(pages.includes(path.join('docs', 'api.html')));
  for (const page of pages.map((file) => path.join(folder, 'manual', file))) {
    for (const [, href] of readFileSync(page, 'utf8').matchAll(/href="(?!\w+:|#)([^"#]+)/g)) {
      assert.ok(existsSync(path.join(page, '..', href)), `${page} links to ${href}`);
    }
  }
});

browserTest('each example runs, and every grid has its shape and dtype', async (open) => {
  const page = await open({folder});
  const wanted = {
    broadcastTo: 'result [2,3,4] float32',
    tile: 'result [4,6] float32',
    pad: 'mirrored [4,6] float32',
    bandPart: 'band [5,5] float32',
    paddedBatch: 'batch [3,4] float32',
    arithmetic: 'sum [3,4] float32',
    dtypes: 'big [1] int649007199254740993',
    compile: 'next [4] float320.281250.625',
  };
  for (const [i, name] of Object.keys(EXAMPLES).entries()) {
    await page.click(`#examples button:nth-child(${i + 1})`);
    await waitForRun(page);
    assert.equal(await textOf(page, '#error'), '', name);
    assert.ok((await textOf(page, '#output')).includes(wanted[name]), name);
  }
  assert.match(await textOf(page, '#output pre'), /clipByValue/, "the compiled function's explanation");
});

browserTest('values are exact or marked as rounded, and colours follow them', async (open) => {
  const page = await open({folder});
  const sum =
    'show({sum: tf.add([[1000], [2000]], [4, 4.5, 5, 5.5])}, [1 / 3, 0.33334, 0.1, 1004.5], [-0, NaN, 123456.7])';
  const {cells} = await outcomeOf(page, sum);
  assert.deepEqual(cells.slice(0, 4), ['1004', '1004.5', '1005', '1005.5']);
  assert.deepEqual(cells.slice(8), ['≈0.3333', '0.33334', '0.1', '1004.5', '-0', 'NaN', '≈123457']);

  await outcomeOf(page, 'show([0.33333331, 0.33333334, 1 / 3])');
  const hues = await page.$$eval('.cell', (nodes) => nodes.map((node) => node.style.getPropertyValue('--hue')));
  assert.ok(hues[0] !== hues[1] && hues[1] === hues[2], `${hues}`);
  await page.hover('.cell:last-child');
  await waitForText(page, '#exact', 'Exactly 0.33333334');
  assert.equal((await page.$$('.cell.followed')).length, 2);
});

browserTest('show takes several values and large ones, and text stays text', async (open) => {
  const page = await open({folder});
  await page.setViewport(PHONE);
  const large = await outcomeOf(page, 'show(tf.range(0, 1225).reshape([35, 35]), tf.range(0, 40, 1, "int32"))');
  assert.deepEqual(large.captions, ['[35,35] float32, a corner of [8,8]', '[40] int32']);
  assert.deepEqual(large.cells.slice(7, 9), ['7', '35']);
  await page.waitForSelector('figure:last-child > .more:not([hidden])');
  assert.ok(await page.$('figure:first-child > .more[hidden]'), 'only the grid that scrolls says so');

  await outcomeOf(page, 'show(tf.range(1, 9).div(7))');
  const isCut = (cells) => cells.some((cell) => cell.scrollWidth > cell.clientWidth);
  assert.equal(await page.$$eval('.cell', isCut), false, 'no value is cut off to make a grid fit');

  const {cells, lines} = await outcomeOf(page, `show({'<i>name</i>': ['<i>cell</i>']}); console.log('<i>line</i>')`);
  assert.deepEqual([cells, lines, await page.$('#output i')], [['<i>cell</i>'], ['<i>line</i>'], null]);
});

browserTest("the page's own snippets, imports and logging work in the playground", async (open) => {
  const page = await open({folder});
  assert.match(await textOf(page, '#help'), /show\(x\)/);
  const [direct, backend] = await textsOf(page, '#usage pre');
  assert.deepEqual((await outcomeOf(page, direct)).lines, ['Tensor\n    [[1, 2, 3],\n     [1, 2, 3]]']);
  assert.equal((await outcomeOf(page, backend)).error, '');
  assert.match(await textOf(page, '#status'), /showed nothing/);
  const gradient = await outcomeOf(page, `${backend}\nshow(tf.grad((x) => x.square())(tf.scalar(3)))`);
  assert.deepEqual(gradient.cells, ['6']);
  const logged = `import {det} from 'tilewise/linalg';\nconsole.log('det', {of: det([[2]]).dataSync()}, [1n, 'a'])`;
  assert.deepEqual((await outcomeOf(page, logged)).lines, [`det {of: [2]} [1n, 'a']`]);
});

browserTest("an error gives its line and names the visitor's own call", async (open) => {
  const page = await open({folder});
  for (const [code, message] of [
    ['\nconst a = ;', /^Line 2: SyntaxError: Unexpected token$/],
    ['\n\nshow({a: undefined})', /^Line 3: show: a must be a tensor.* got undefined$/],
    ['tf.broadcastTo([1, 2], [3])', /^Line 1: broadcastTo: x of shape \[2\] does not broadcast to shape \[3\]$/],
    [`\nimport 'left-pad'`, /^Line 2: 'left-pad' is not here/],
  ]) {
    assert.match((await outcomeOf(page, code)).error, message);
  }
});

browserTest('a run frees the one before, and a long one shows that it is running', async (open) => {
  const page = await open({folder});
  const hoard = 'console.log(tf.memory().numBytes); self.kept = tf.keep(tf.zeros([1000, 1000]));';
  for (let run = 0; run < 2; run++) assert.deepEqual((await outcomeOf(page, hoard)).lines, ['0']);
  await enterCode(page, 'for (;;);');
  assert.equal(await textOf(page, '#status'), 'Running…');
  assert.ok(await page.$('#output.stale'), 'the old result is dimmed');
  assert.deepEqual((await outcomeOf(page, 'show(7)')).cells, ['7']);
  assert.equal(await textOf(page, '#status'), '');
});

browserTest('an edit survives another example and a reload, and so does the original', async (open) => {
  const page = await open({folder});
  const code = () => page.$eval('#code', (editor) => editor.value);
  await page.click('#examples button:nth-child(2)');
  await enterCode(page, 'show(42)');
  await page.click('#examples button:nth-child(1)');
  assert.equal(await code(), EXAMPLES.broadcastTo);
  await page.click('#examples button:nth-child(2)');
  assert.equal(await code(), 'show(42)');
  await page.reload();
  for (const wanted of ['show(42)', EXAMPLES.tile, 'show(42)']) {
    assert.equal(await code(), wanted);
    await page.click('#swap');
  }
});

/** Drops a red picture of this size on the page, or else a file of this text and type. */
const drop = (page, {size, text, type}) =>
  page.evaluate(
    async (size, text, type) => {
      const canvas = size && new OffscreenCanvas(...size);
      if (size) Object.assign(canvas.getContext('2d'), {fillStyle: 'red'}).fillRect(0, 0, ...size);
      const files = [new File([size ? await canvas.convertToBlob() : text], 'dropped', {type})];
      document.getElementById('picture').dispatchEvent(Object.assign(new Event('drop'), {dataTransfer: {files}}));
    },
    size,
    text,
    type,
  );

const pixelOf = (page, selector) =>
  page.$eval(selector, (canvas) => [...canvas.getContext('2d').getImageData(9, 9, 1, 1).data]);

browserTest('a portrait goes through each filter in view, an SVG is shown, and text is refused', async (open) => {
  const page = await open({folder});
  await page.setViewport(PHONE);
  await drop(page, {size: [33, 60]});
  await waitForText(page, '#timing', '33 × 60');
  for (const [i, red] of [0, 255, 255, 255].entries()) {
    await page.$eval('#filters', (filters) => filters.scrollIntoView({block: 'end'}));
    await page.click(`#filters button:nth-child(${i + 1})`);
    assert.deepEqual(await pixelOf(page, '#after'), [red, 0, 0, 255]);
    assert.ok(await isInView(page, '#after'));
  }
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 2"><path d="M0 0h4v2H0z" fill="blue"/></svg>';
  await drop(page, {text: svg, type: 'image/svg+xml'});
  await waitForText(page, '#timing', '960 ×');
  assert.match(await textOf(page, '#timing'), /960 × 480/);
  assert.deepEqual(await pixelOf(page, '#after'), [0, 0, 255, 255]);
  await drop(page, {text: 'words'});
  await waitForText(page, '#picture-error', 'dropped is not a picture');
});

test("the benchmark's program and its loop compute the same", () => {
  const inputs = PROGRAM.shapes.map((_, seed) => tf.randomUniform([100], 0.1, 1, 'float32', seed + 1));
  const results = Array.from({length: 3}, () => new Float32Array(100));
  PROGRAM.loop(
    inputs.map((x) => x.dataSync()),
    results,
  );
  PROGRAM.call(tf, ...inputs).forEach((x, i) => assertTensor(x, [100], results[i], {tolerance: 1e-6}));
});

async function runBenchmark(page) {
  await page.focus('#run');
  await page.keyboard.press('Enter');
  await waitForText(page, '#run', 'Run again');
  return textOf(page, '#summary');
}

browserTest(
  'the benchmark finishes with the focus kept, and the page fits a desktop and a phone',
  async (open, browser) => {
    // Isolation makes the page's workers start others, which a driven Firefox cannot be trusted with (docs/threads.md).
    const isolated = browser !== 'firefox';
    const page = await open({folder, headers: isolated ? ISOLATED : {}});
    const summary = await runBenchmark(page);
    assert.match(
      summary,
      /^On one thread, .* [\d.]+ times as fast as the faster tfjs backend.* the JavaScript loop\.$/,
    );
    assert.equal(await page.evaluate(() => document.activeElement.id), 'run');
    const figures = await textsOf(page, '.result > :last-child');
    assert.ok(figures.length >= 29 && figures.every((text) => /^[\d.]+ [µm]s$/.test(text)), `${figures}`);
    const [relaxed, threads] = await textsOf(page, '.badge');
    assert.match(relaxed, /^Relaxed SIMD: (on|off)$/);
    assert.match(threads, isolated ? /^Threads: (\d|off)$/ : /not cross-origin isolated/);
    for (const size of [DESKTOP, PHONE]) {
      await page.setViewport(size);
      const fits = await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth);
      assert.ok(fits, `no sideways scrolling at ${size.width}`);
      await screenshot(page, `${browser}-${size.width}`);
    }
  },
);

/** A benchmark worker that gives every job the same time at once. */
const instant = (ms) => `onmessage = () => postMessage({ms: ${ms}});`;

browserTest('the benchmark says who failed, and can be cancelled and run again', async (open) => {
  const files = {'/benchmark/tilewise.js': instant(1), '/benchmark/tfjs.js': `import './missing.js';`};
  const page = await open({folder, files, tolerated: /missing\.js/});
  const neither = await runBenchmark(page);
  assert.match(neither, /^tfjs wasm failed: .*\. tfjs cpu failed: /);
  assert.doesNotMatch(neither, /single ops/);

  files['/benchmark/tfjs.js'] = '// never answers';
  await page.click('#run');
  await waitForText(page, '#summary', 'in tfjs wasm…');
  assert.equal(await runBenchmark(page), 'Cancelled.');

  // The wasm backend really fails to start, and only the slow cpu backend's times are made up.
  files['/benchmark/tfjs.js'] = `${readFileSync(path.join(folder, 'benchmark', 'tfjs.js'))};
    { const real = onmessage; onmessage = (job) => (job.data.setting === 'cpu' ? postMessage({ms: 77}) : real(job)); }`;
  files['/benchmark/tfjs-backend-wasm-simd.wasm'] = 'not a module';
  assert.match(
    await runBenchmark(page),
    /^tfjs wasm failed: the backend did not start\. .* 77\.0 times as fast as tfjs cpu /,
  );
});
