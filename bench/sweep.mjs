// Times ops over dtypes and awkward shapes, and prints the cases that break the rule: a narrow integer dtype takes at most
// 3 times as long as float32, float64 at most 6 times, and float32 no longer than tfjs's wasm backend.
// `node bench/sweep.mjs [--only NAME_REGEX] [--all]`, where `--all` prints every case.
import {createRequire} from 'node:module';
import {fileURLToPath} from 'node:url';
import {parseArgs} from 'node:util';
import {setFlagsFromString} from 'node:v8';
import {CASES} from './sweep-cases.mjs';
import {bestTime} from './timing.mjs';

// Optimised code from the first call on, which spares each of the many cases a warm-up.
setFlagsFromString('--no-liftoff');
const tilewise = await import('../pkg/index.js');

/** The most that each dtype may take, as a multiple of float32's time. */
const LIMITS = {float64: 6, uint8: 3, int16: 3};
const BUDGET_MS = 3;

async function loadTfjs() {
  const require = createRequire(import.meta.url);
  const core = require('@tensorflow/tfjs-core');
  require('@tensorflow/tfjs-backend-wasm');
  await core.setBackend('wasm');
  return core;
}

const NOISE = Float32Array.from({length: 1 << 21}, (_, i) => Math.abs(Math.sin(i * 12.9898) * 43758.5453) % 1);

/** Milliseconds for one call, or NaN if the library lacks the op or refuses the dtype. */
function time(tf, {shapes, call, range: [low, high] = [0, 1]}, dtype, budget) {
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
  const best = bestTime(job, budget);
  tf.dispose(inputs);
  return best;
}

/** float32's time, and each other column's ratio with its limit. */
function measure(tfjs, each, budget) {
  const base = time(tilewise, each, 'float32', budget);
  const ratios = Object.entries(LIMITS).map(([dtype, limit]) => [time(tilewise, each, dtype, budget) / base, limit]);
  ratios.push([base / time(tfjs, each, 'float32', budget), 1]);
  return {base, ratios, breaks: ratios.some(([ratio, limit]) => ratio > limit)};
}

export async function run({only = '', all = false} = {}) {
  const tfjs = await loadTfjs();
  const columns = ['float32, ms', ...Object.keys(LIMITS), 'float32 / tfjs-wasm'];
  console.log(`\n| Case | ${columns.join(' | ')} |\n|---|${'--:|'.repeat(columns.length)}`);
  const chosen = CASES.filter(({name}) => new RegExp(only).test(name));
  let broken = 0;
  for (const each of chosen) {
    let row = measure(tfjs, each, BUDGET_MS);
    // A second, longer look keeps a moment's noise from being reported.
    if (row.breaks) row = measure(tfjs, each, 3 * BUDGET_MS);
    broken += row.breaks;
    const cell = ([ratio, limit]) => (ratio > limit ? `**${ratio.toFixed(1)}**` : ratio ? ratio.toFixed(1) : '');
    if (all || row.breaks) console.log(`| ${[each.name, row.base.toFixed(3), ...row.ratios.map(cell)].join(' | ')} |`);
  }
  console.log(`\n${broken} of ${chosen.length} cases break the rule.`);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await run(parseArgs({options: {only: {type: 'string'}, all: {type: 'boolean'}}}).values);
}
