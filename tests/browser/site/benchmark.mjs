import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import * as tf from 'tilewise';
import {headline} from '../../../www/benchmark/headline.js';
import {PROGRAM} from '../../../www/benchmark/jobs.js';
import {timeWarm} from '../../../www/benchmark/timer.js';
import {ISOLATED, browserTest} from '../../support/browser.mjs';
import {assertTensor} from '../../support/index.mjs';
import {DESKTOP, PHONE, folder, press, screenshot, scrollsSideways, textOf, textsOf, waitForText} from './drive.mjs';

test("the benchmark's program and its loop compute the same", () => {
  const inputs = PROGRAM.shapes.map((_, seed) => tf.randomUniform([100], 0.1, 1, 'float32', seed + 1));
  const results = Array.from({length: 3}, () => new Float32Array(100));
  PROGRAM.loop(
    inputs.map((x) => x.dataSync()),
    results,
  );
  PROGRAM.call(tf, ...inputs).forEach((x, i) => assertTensor(x, [100], results[i], {tolerance: 1e-6}));
});

test('the headline gives a win, a tie and a loss in words that cannot round to nothing', () => {
  const withTime = (ms) =>
    headline([{tilewise: {ms}, 'tfjs wasm': {ms: 1}, 'tfjs cpu': {ms: 9}}], {
      'tilewise, compiled': {ms},
      'JavaScript loop': {ms: 1},
    });
  assert.match(withTime(0.4), /ops ran 2\.5 times as fast as .* program ran 2\.5 times as fast as /);
  assert.match(withTime(1.02), /ops ran about as fast as .* program ran about as fast as /);
  assert.match(withTime(50), /ops took 50\.0 times as long as .* program took 50\.0 times as long as /);
});

test("a job's slow first calls are not in its time", async (context) => {
  let [clock, calls] = [0, 0];
  context.mock.method(performance, 'now', () => clock);
  assert.equal(await timeWarm(() => (clock += ++calls <= 5 ? 50 : 1)), 1);
});

const tfjsWorker = readFileSync(path.join(folder, 'benchmark', 'tfjs.js'));

/** With it, a worker still runs every job but repeats it far less. It never stands still, so no time is 0. */
const FAST_CLOCK = `{
  const real = performance.now.bind(performance);
  let readings = 0;
  performance.now = () => 100 * real() + ++readings;
}`;

async function runBenchmark(page) {
  await press(page, '#run');
  await waitForText(page, '#run', 'Run again');
  return textOf(page, '#summary');
}

browserTest(
  'the benchmark finishes with the focus kept, and the page fits a desktop and a phone',
  async (open, browser) => {
    // Isolation makes the page's workers start others, which a driven Firefox cannot be trusted with (docs/threads.md).
    const isolated = browser !== 'firefox';
    // tilewise keeps the true clock, by which it gives up on a thread.
    const files = {'/benchmark/tfjs.js': `${tfjsWorker};${FAST_CLOCK}`};
    const page = await open({folder, files, headers: isolated ? ISOLATED : {}});
    const summary = await runBenchmark(page);
    assert.match(summary, /^On one thread, .* as those of the faster tfjs backend.* the JavaScript loop\.$/);
    assert.equal(await page.evaluate(() => document.activeElement.id), 'run');
    const figures = await textsOf(page, '.result > :last-child');
    assert.ok(figures.length >= 29 && figures.every((text) => /^[\d.]+ [µm]s$/.test(text)), `${figures}`);
    const [relaxed, threads] = await textsOf(page, '.badge');
    assert.match(relaxed, /^Relaxed SIMD: (on|off)$/);
    assert.match(threads, isolated ? /^Threads: (\d|off)$/ : /not cross-origin isolated/);
    for (const size of [DESKTOP, PHONE]) {
      await page.setViewport(size);
      assert.equal(await scrollsSideways(page), false, `at ${size.width}`);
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
  files['/benchmark/tfjs.js'] = `${tfjsWorker};
    { const real = onmessage; onmessage = (job) => (job.data.setting === 'cpu' ? postMessage({ms: 77}) : real(job)); }`;
  files['/benchmark/tfjs-backend-wasm-simd.wasm'] = 'not a module';
  assert.match(
    await runBenchmark(page),
    /^tfjs wasm failed: the backend did not start\. .* 77\.0 times as fast as those of tfjs cpu /,
  );
});
