// Runs tfjs's own specs on the built package.
// Usage: run.mjs api|backend [--only FILE_REGEX] [--threads N]
import assert from 'node:assert/strict';
import {createRequire} from 'node:module';
import {parseArgs} from 'node:util';
import {isRefusal} from '../support/refusal.mjs';
import {load, specFiles} from './specs.mjs';

const {values: options, positionals} = parseArgs({
  allowPositionals: true,
  options: {only: {type: 'string', default: ''}, threads: {type: 'string', default: '1'}},
});
const entry = positionals[0] ?? 'api';
const standalone = entry === 'api';

// Flags and the registry of kernels are the business of tfjs's engine, which only the backend has.
const NEEDS_ENGINE =
  /\b(engine|backend|getBackend|setBackend|env|profile|time|op)\)?\(|ENGINE|spyOn|\.(backend_util|test_util|util)\b/;
const EXCLUDED = [
  {specs: /^buffer: tf.buffer string$/, why: 'holds only if undefined equals null, so tfjs fails it here too'},
  {specs: /^ops\/mirror_pad: mirrorPad grad/, only: 'api', why: 'expects no gradient from the mirrored margins'},
  {
    specs: /avgPool gradient .* p=explicit$/,
    only: 'api',
    why: 'expects padding to take a share, which it has not in the mean',
  },
  {specs: /depthwiseConv2d gradients throws error on dilations/, only: 'api', why: 'that gradient exists here'},
  {specs: /Optimizer serialization round-trip/, only: 'api', why: "serves tfjs's layers API"},
  {specs: /MomentumOptimizer basic/, only: 'api', why: 'counts the scalars that the optimizer holds'},
  {
    specs: /AdagradOptimizer Continue training/,
    only: 'api',
    why: 'gives Adam the state of Adagrad, which is refused here',
  },
  {specs: /debug mode/, only: 'api', why: "needs tfjs's flags"},
  {
    specs:
      /sliced tensor has no mem leak|postpones disposal|AdamOptimizer Continue|not affected by tidy|does not dispose/,
    only: 'api',
    why: 'counts tensors from an engine reset',
  },
];

/** How many specs must end in each way, so that a file that stops loading, or a pattern that excludes too much, fails the run. */
const EXPECTED = {
  api: {passed: 3450, reworded: 9, failed: 0},
  backend: {passed: 3515, reworded: 0, failed: 0},
};

// Some specs compare a message with tfjs's own sentence. They count as reworded if the op refused in its own words.
const OWN_WORDS = /^Expected '(booleanMaskAsync|inTopKAsync|setdiff1dAsync|whereAsync): .*' to (be|equal|match) /s;

const own = await import(standalone ? 'tilewise' : 'tilewise/tfjs');
const threads = Number(options.threads);

async function openEntry() {
  const tf = standalone ? own : (await import('@tensorflow/tfjs-core')).default;
  own.setThreadsCount(threads);
  if (!standalone) {
    tf.env().set('IS_TEST', true);
    if (!(await tf.setBackend('tilewise'))) throw new Error('the backend did not start');
    await load(['register_all_gradients.js', 'public/chained_ops/register_all_chained_ops.js']);
  }
  await tf.ready();
  if (own.getThreadsCount() !== threads) throw new Error('the workers did not start');
  return tf;
}

globalThis.conformance = {tf: await openEntry(), standalone, backendName: 'tilewise'};
const core = createRequire(import.meta.url)('jasmine-core/lib/jasmine-core/jasmine.js');
const jasmine = core.core(core);
const runner = jasmine.getEnv({suppressLoadErrors: true});
Object.assign(globalThis, core.interface(jasmine, runner));
jasmine.DEFAULT_TIMEOUT_INTERVAL = 60000;
runner.configure({random: false});

// Any clear refusal passes, as the wording of our messages is our own.
const refuses = () => ({
  compare(call) {
    try {
      call();
    } catch (error) {
      return {pass: isRefusal(error), message: `threw: ${error?.message ?? error}`};
    }
    return {pass: false, message: 'should have thrown'};
  },
  negativeCompare(call) {
    call();
    return {pass: true};
  },
});
const rejects = () => ({
  compare: (promise) =>
    promise.then(
      () => ({pass: false}),
      (error) => ({pass: isRefusal(error)}),
    ),
});
globalThis.beforeEach(() => {
  jasmine.addMatchers({toThrow: refuses, toThrowError: refuses});
  jasmine.addAsyncMatchers({toBeRejected: rejects, toBeRejectedWithError: rejects});
});

const inScope = new Map();
const declare = globalThis.it;
let file;
globalThis.it = (title, body, timeout) => {
  const spec = declare(title, body, timeout);
  const name = `${file.replace('_test.js', '')}: ${spec.getFullName()}`;
  const excluded = EXCLUDED.some(({specs, only = entry}) => only === entry && specs.test(name));
  if (!excluded && !(standalone && NEEDS_ENGINE.test(String(body))))
    inScope.set(spec.id, {name, outcome: 'failed', message: 'did not run'});
  return spec;
};
runner.addReporter({
  specDone({id, status, failedExpectations: [first, ...others]}) {
    if (!inScope.has(id)) return;
    const isReworded = !others.length && OWN_WORDS.test(first?.message);
    const outcome = status === 'passed' ? status : isReworded ? 'reworded' : 'failed';
    Object.assign(inScope.get(id), {outcome, message: first?.message ?? status});
  },
});

await load(
  specFiles.filter((name) => new RegExp(options.only).test(name)),
  (name) => (file = name),
);
const {log} = console;
console.log = console.warn = () => {};
await runner.execute();

const counts = {passed: 0, reworded: 0, failed: 0};
for (const {name, outcome, message} of inScope.values()) {
  counts[outcome]++;
  if (outcome === 'failed') log(`${name}\n    ${message.slice(0, 200)}`);
}
log(`${entry}: ${counts.passed} passed, ${counts.reworded} differ only in an error's wording, ${counts.failed} failed`);
assert.equal(own.getThreadsCount(), threads, 'a worker was lost, so some op ran again on one thread');
if (options.only) assert.ok(inScope.size > 0 && counts.failed === 0, 'the chosen specs exist and pass');
else assert.deepEqual(counts, EXPECTED[entry]);
