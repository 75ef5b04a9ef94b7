// Times ops over dtypes and awkward shapes, and prints the cases that break the rule: a narrow integer dtype or float64
// takes at most 3 times as long as float32, and float32 no longer than tfjs's wasm backend.
// `node bench/sweep.mjs [--only NAME_REGEX] [--all]`, where `--all` prints every case.
import {createRequire} from 'node:module';
import {fileURLToPath} from 'node:url';
import {parseArgs} from 'node:util';
import {setFlagsFromString} from 'node:v8';
import {CASES} from './sweep-cases.mjs';
import {time} from './timer.js';

// Optimised code from the first call on, which spares each of the many cases a warm-up.
setFlagsFromString('--no-liftoff');
const tilewise = await import('../pkg/index.js');

/** The most that each dtype may take, as a multiple of float32's time. */
const LIMITS = {float64: 3, uint8: 3, int16: 3};
const BATCH_MS = 0.5;

async function loadTfjs() {
  const require = createRequire(import.meta.url);
  const core = require('@tensorflow/tfjs-core');
  require('@tensorflow/tfjs-backend-wasm');
  await core.setBackend('wasm');
  return core;
}

const NOISE = Float32Array.from({length: 1 << 21}, (_, i) => Math.abs(Math.sin(i * 12.9898) * 43758.5453) % 1);

/** Milliseconds for one call, or NaN if the library lacks the op or refuses the dtype. */
async function timeCase(tf, {shapes, call, range: [low, high] = [0, 1]}, dtype, batchMs) {
  const inputs = shapes.map((shape, i) => {
    const values = NOISE.subarray(i, i + shape.reduce((a, b) => a * b, 1));
    const [start, span] = dtype.includes('int') ? [1, 20] : [low, high - low];
    return tf.tidy(() => tf.cast(tf.add(tf.mul(tf.tensor(values, shape), span), start), dtype));
  });
  const job = () => tf.dispose(call(tf, ...inputs));
  try {
    job();
  } catch (error) {
    if (tf === tilewise && !error.message.includes(dtype)) throw error;
    tf.dispose(inputs);
    return NaN;
  }
  const ms = await time(job, {batchMs});
  tf.dispose(inputs);
  return ms;
}

/** float32's time, and each other column's ratio with its limit. */
async function measure(tfjs, each, batchMs) {
  const base = await timeCase(tilewise, each, 'float32', batchMs);
  const ratios = [];
  for (const [dtype, limit] of Object.entries(LIMITS)) {
    ratios.push([(await timeCase(tilewise, each, dtype, batchMs)) / base, limit]);
  }
  ratios.push([base / (await timeCase(tfjs, each, 'float32', batchMs)), 1]);
  return {base, ratios, breaks: ratios.some(([ratio, limit]) => ratio > limit)};
}

export async function run({only = '', all = false} = {}) {
  const tfjs = await loadTfjs();
  const columns = ['float32, ms', ...Object.keys(LIMITS), 'float32 / tfjs-wasm'];
  console.log(`\n| Case | ${columns.join(' | ')} |\n|---|${'--:|'.repeat(columns.length)}`);
  const chosen = CASES.filter(({name}) => new RegExp(only).test(name));
  let broken = 0;
  for (const each of chosen) {
    let row = await measure(tfjs, each, BATCH_MS);
    // A second, longer look keeps a moment's noise from being reported.
    if (row.breaks) row = await measure(tfjs, each, 3 * BATCH_MS);
    broken += row.breaks;
    const cell = ([ratio, limit]) => (ratio > limit ? `**${ratio.toFixed(1)}**` : ratio ? ratio.toFixed(1) : '');
    if (all || row.breaks) console.log(`| ${[each.name, row.base.toFixed(3), ...row.ratios.map(cell)].join(' | ')} |`);
  }
  console.log(`\n${broken} of ${chosen.length} cases break the rule.`);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await run(parseArgs({options: {only: {type: 'string'}, all: {type: 'boolean'}}}).values);
}
