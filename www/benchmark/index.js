import {hasRelaxedSimd} from '../../pkg-template/runtime/features.ts';
import {byId, element} from '../dom.js';
import {JOBS} from './jobs.js';

const threads = crossOriginIsolated ? Math.min(8, navigator.hardwareConcurrency) : 1;

const OWN = {name: 'tilewise', library: 'tilewise', setting: 1};
const CONTESTANTS = [
  ...(threads > 1 ? [{name: `tilewise, ${threads} threads`, library: 'tilewise', setting: threads}] : []),
  OWN,
  {name: 'tfjs wasm', library: 'tfjs', setting: 'wasm'},
  {name: 'tfjs cpu', library: 'tfjs', setting: 'cpu'},
];

function ask(worker, message) {
  return new Promise((resolve) => {
    worker.onmessage = ({data}) => resolve(data);
    worker.onerror = (event) => resolve({error: event.message ?? 'the worker did not load'});
    worker.postMessage(message);
  });
}

const duration = (ms) => (ms < 1 ? `${Number((ms * 1000).toPrecision(3))} µs` : `${Number(ms.toPrecision(3))} ms`);

function drawJob(job, results) {
  const fastest = Math.min(...results.map(({ms = Infinity}) => ms));
  const rows = results.map(({name, library, ms, error}) => {
    const style = `width: ${error ? 0 : (100 * fastest) / ms}%`;
    const bar = element('div', {className: library === 'tilewise' ? 'bar own' : 'bar', style});
    const figure = element('span', {title: error ?? ''}, error ? 'failed' : duration(ms));
    return element('div', {className: 'result'}, element('span', {}, name), bar, figure);
  });
  return element('div', {}, element('h3', {}, job), ...rows);
}

function leadOf(results) {
  const peers = results.filter(({library}) => library === 'tfjs').map(({ms = Infinity}) => ms);
  return Math.min(...peers) / results[CONTESTANTS.indexOf(OWN)].ms;
}

async function run() {
  const [button, progress, summary, chart] = ['run', 'progress', 'summary', 'chart'].map(byId);
  const workers = CONTESTANTS.map(({library}) => new Worker(`benchmark/${library}.js`, {type: 'module'}));
  Object.assign(progress, {hidden: false, value: 0, max: Object.keys(JOBS).length * CONTESTANTS.length});
  button.disabled = true;
  chart.replaceChildren();
  const leads = [];
  for (const job of Object.keys(JOBS)) {
    const results = [];
    for (const [i, contestant] of CONTESTANTS.entries()) {
      summary.textContent = `Timing ${job} in ${contestant.name}…`;
      results.push({...contestant, ...(await ask(workers[i], {job, setting: contestant.setting}))});
      progress.value++;
    }
    chart.append(drawJob(job, results));
    leads.push(leadOf(results));
  }
  workers.forEach((worker) => worker.terminate());
  const lead = leads.reduce((product, each) => product * each) ** (1 / leads.length);
  summary.textContent = Number.isFinite(lead)
    ? `On one thread, tilewise ran ${lead.toFixed(1)} times as fast as the faster tfjs backend (geometric mean).`
    : 'Some jobs failed; point at one to see why.';
  button.disabled = false;
  progress.hidden = true;
}

export function startBenchmark() {
  byId('relaxed').textContent = `Relaxed SIMD: ${hasRelaxedSimd() ? 'on' : 'off'}`;
  byId('threads').textContent =
    `Threads: ${threads > 1 ? threads : crossOriginIsolated ? 'off' : 'off (the page is not cross-origin isolated)'}`;
  byId('run').addEventListener('click', run);
}
