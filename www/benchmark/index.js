import {hasRelaxedSimd} from '../../pkg-template/runtime/features.ts';
import {byId, element} from '../dom.js';
import {Contestant} from './contestant.js';
import {headline} from './headline.js';
import {OPS, PROGRAM} from './jobs.js';

const threads = crossOriginIsolated ? Math.min(8, navigator.hardwareConcurrency) : 1;

/** The rows of a chart. `form` says how the job is run, if not op by op. */
const OP_ROWS = [
  ...(threads > 1 ? [{name: `tilewise, ${threads} threads`, script: 'tilewise', setting: threads}] : []),
  {name: 'tilewise', script: 'tilewise', setting: 1},
  {name: 'tfjs wasm', script: 'tfjs', setting: 'wasm'},
  {name: 'tfjs cpu', script: 'tfjs', setting: 'cpu'},
];
const PROGRAM_ROWS = [
  {name: 'tilewise, compiled', script: 'tilewise', setting: 1, form: 'compiled'},
  {name: 'JavaScript loop', script: 'tilewise', setting: 1, form: 'loop'},
  ...OP_ROWS.slice(-3),
];

function duration(ms) {
  const rounded = Number(ms.toPrecision(3));
  return rounded < 1 ? `${Number((rounded * 1000).toPrecision(3))} µs` : `${rounded} ms`;
}

function drawJob(job, results) {
  const fastest = Math.min(...Object.values(results).map(({ms = Infinity}) => ms));
  const rows = Object.entries(results).map(([name, {ms, error}]) => {
    const style = `width: ${error ? 0 : (100 * fastest) / ms}%`;
    const bar = element('div', {className: name.startsWith('tilewise') ? 'speed own' : 'speed', style});
    const figure = element('span', {}, error ? 'failed' : duration(ms));
    return element('div', {className: 'result'}, element('span', {}, name), bar, figure);
  });
  return element('div', {}, element('h3', {}, job), ...rows);
}

/** Times every job, drawing each as it finishes. Gives the headline, or throws if `signal` aborts. */
async function measure(signal) {
  const [progress, summary, chart] = ['progress', 'summary', 'chart'].map(byId);
  const contestants = new Map(OP_ROWS.map(({script, setting}) => [setting, new Contestant(script, setting)]));
  signal.onabort = () => contestants.forEach((contestant) => contestant.stop('it was cancelled'));
  Object.assign(progress, {value: 0, max: Object.keys(OPS).length * OP_ROWS.length + PROGRAM_ROWS.length});
  chart.replaceChildren();

  async function timeJob(job, rows) {
    const results = {};
    for (const {name, setting, form} of rows) {
      summary.textContent = `Timing ${job} in ${name}…`;
      results[name] = await contestants.get(setting).time(job, form);
      signal.throwIfAborted();
      progress.value++;
    }
    chart.append(drawJob(job, results));
    return results;
  }

  const ops = [];
  for (const job of Object.keys(OPS)) ops.push(await timeJob(job, OP_ROWS));
  return headline(ops, await timeJob(PROGRAM.name, PROGRAM_ROWS));
}

export function startBenchmark() {
  byId('relaxed').textContent = `Relaxed SIMD: ${hasRelaxedSimd() ? 'on' : 'off'}`;
  byId('threads').textContent =
    `Threads: ${threads > 1 ? threads : crossOriginIsolated ? 'off' : 'off (the page is not cross-origin isolated)'}`;
  const [button, progress, summary] = ['run', 'progress', 'summary'].map(byId);
  let running;
  // One button both runs and cancels. It is never disabled, since that would take the keyboard's focus from it.
  button.addEventListener('click', async () => {
    if (running) return running.abort(new Error('Cancelled.'));
    running = new AbortController();
    button.textContent = 'Cancel';
    progress.hidden = false;
    summary.textContent = await measure(running.signal).catch((error) => error.message);
    running.abort(); // ends the workers
    running = undefined;
    button.textContent = 'Run again';
    progress.hidden = true;
  });
}
