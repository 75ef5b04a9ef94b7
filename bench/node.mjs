// Times the models in this Node on one thread, against tfjs's wasm backend. Node 20 has plain SIMD only, as Safari does.
import {readFile} from 'node:fs/promises';
import {createRequire} from 'node:module';
import {prepareModel} from './pages/page.js';
import {groups} from './pages/workloads.js';
import {geometricMean, race, time} from './timer.js';

const require = createRequire(import.meta.url);
const [tf, converter] = [require('@tensorflow/tfjs-core'), require('@tensorflow/tfjs-converter')];
require('@tensorflow/tfjs-backend-wasm');
const tilewise = require('../pkg/node/tfjs.cjs');

const COLUMNS = [
  {title: 'tfjs-wasm', backend: 'wasm'},
  {title: 'backend', backend: 'tilewise'},
  {title: 'accelerated', backend: 'tilewise', accelerate: tilewise.accelerate},
];

const fetchFunc = async (url) => new Response(await readFile(new URL(`.${url}`, import.meta.url)));

/** Each column's best time in milliseconds. They take turns, each with its own copy of the model. */
async function measure(url, rounds) {
  const jobs = [];
  for (const {backend, accelerate} of COLUMNS) {
    await tf.setBackend(backend);
    const model = await converter.loadGraphModel(tf.io.http(url, {fetchFunc}));
    jobs.push({backend, ...prepareModel(tf, model, accelerate)});
  }
  async function onItsBackend({backend, run}) {
    await tf.setBackend(backend);
    return time(run);
  }
  const times = await race(jobs, {rounds, measure: onItsBackend});
  jobs.forEach((job) => job.close());
  return times;
}

export async function run({only, rounds}) {
  tilewise.setThreadsCount(1);
  const titles = COLUMNS.map(({title}) => title);
  const header = [...titles, ...titles.slice(1).map((title) => `lead, ${title}`)];
  console.log(`\n| Node ${process.versions.node}, ms | ${header.join(' | ')} |\n|---|${'--:|'.repeat(header.length)}`);
  const leads = [];
  for (const {name, model} of groups.models.filter(({name}) => new RegExp(only).test(name))) {
    const [peer, ...own] = await measure(model, rounds);
    leads.push(own.map((ms) => peer / ms));
    console.log(`| ${name} | ${[peer, ...own, ...leads.at(-1)].map((value) => value.toFixed(2)).join(' | ')} |`);
  }
  for (const [column, title] of titles.slice(1).entries())
    console.log(`${title}: lead ${geometricMean(leads.map((row) => row[column])).toFixed(2)}x`);
}
