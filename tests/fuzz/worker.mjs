// Fuzzes each target in turn, and posts its faults and its totals.
import {parentPort, workerData} from 'node:worker_threads';
import {seeded} from '../support/index.mjs';
import {attempt} from './attempt.mjs';
import {examplesOf} from './examples.mjs';
import {recipes} from './recipes.mjs';

const {targets, callsPerWeight, seed, current} = workerData;
const CALLERS = {
  tilewise: './callers.mjs',
  'tilewise/tfjs': './tfjs-callers.mjs',
  'tilewise/onnx': './onnx-callers.mjs',
};
const {callers} = await import(CALLERS[targets[0].entry]);

const announcement = Buffer.from(current.buffer);

/** How many more calls than its share a target gets while none has been accepted. */
const MOST_SEARCHING = 2000;

// With 8 MiB, a huge but legal size meets the out-of-memory path at once rather than taking seconds.
const {Memory} = WebAssembly;
WebAssembly.Memory = function (limits) {
  return new Memory({...limits, maximum: 128});
};

// Stacks are most of what a refusal costs.
Error.stackTraceLimit = 3;
let panic = '';
Object.assign(console, {log() {}, warn() {}, error: (message) => (panic = `${message}`.split('\n\n')[0])});

async function fuzzTarget(target) {
  const {name, via, path, parameters, weight} = target;
  const call = callers[via](path);
  const random = seeded([...name].reduce((hash, letter) => (31 * hash + letter.charCodeAt(0)) % 1e6, seed));
  // A wrong type given to one of tfjs's ops tests only tfjs, which loops for ever on some.
  const {plausible, mutated} = recipes(random, via === 'tfjs');
  const examples = examplesOf(name);
  /** Calls that were accepted are the best place to look for the edge of what is checked. */
  const accepted = {full: [], empty: []};
  const reported = new Set();
  const totals = {calls: 0, accepted: 0, slowest: {ms: 0}};

  function nextRecipes() {
    if (totals.calls < examples.length) return examples[totals.calls];
    const roll = random.next();
    const known = roll < 0.2 ? accepted.empty : accepted.full;
    if (known.length && roll < 0.8) return mutated(parameters, random.pick(known));
    return roll < 0.2 ? mutated(parameters, plausible(parameters)) : plausible(parameters);
  }

  while (totals.calls < weight * callsPerWeight + (accepted.full.length ? 0 : MOST_SEARCHING)) {
    const args = nextRecipes();
    while (args.at(-1) === 'undefined') args.pop();
    const source = `${name}(${args.join(', ')})`;
    announcement.write(`${totals.calls++} ${source}\0`);
    const start = performance.now();
    try {
      const outcome = await attempt(target, call, args);
      if (outcome) totals.accepted++;
      if (outcome) accepted[outcome.isFull ? 'full' : 'empty'].push(args);
    } catch (error) {
      // After a trap the module cannot be trusted, so the supervisor starts another.
      if (error instanceof WebAssembly.RuntimeError) throw new Error(`${error} ${panic}`, {cause: error});
      const kind = `${error}`.replace(/\d+/g, '');
      if (!reported.has(kind)) parentPort.postMessage({fault: `${source}\n    ${error.stack}`});
      reported.add(kind);
    }
    const ms = Math.round(performance.now() - start);
    if (ms > totals.slowest.ms) totals.slowest = {ms, source};
  }
  return {...totals, reached: accepted.full.length > 0};
}

for (const target of targets) parentPort.postMessage({finished: await fuzzTarget(target)});
