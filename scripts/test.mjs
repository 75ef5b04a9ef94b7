// `npm test`: every check, from a fresh clone. `npm test -- lint package` runs only the steps named.
import assert from 'node:assert/strict';
import {readdirSync} from 'node:fs';
import {availableParallelism} from 'node:os';
import path from 'node:path';
import {testOnArm, whyNoEmulator} from './arm.mjs';
import {crateSources, layerFaults} from './layers.mjs';
import {TARGET, installPackages, root, run, rustEnvironment} from './toolchain.mjs';

installPackages();
rustEnvironment();
const {testInBrowsers} = await import('./wasm-pack.mjs');

const node = (...args) => run(process.execPath, args);

const allTests = readdirSync(path.join(root, 'tests'), {recursive: true})
  .filter((file) => file.endsWith('.test.mjs') && !file.includes('node_modules'))
  .map((file) => `tests/${file.replaceAll(path.sep, '/')}`);

function testFiles(...folders) {
  const files = allTests.filter((file) => folders.some((folder) => file.startsWith(`tests/${folder}/`)));
  assert.ok(files.length, `there are tests in ${folders}`);
  return files;
}

/** Suites that fill gigabytes, or whose workers have deadlines that a busy machine could miss. */
const RUN_ALONE = /^tests\/limits\/|threads/;

/** Runs test files, each after the modules of tests/support that `preloads` names. */
function nodeTests(files, ...preloads) {
  const imports = ['lost-workers', ...preloads].map((name) => `--import=./tests/support/${name}.mjs`);
  const runAll = (concurrency, some) =>
    some.length && node(...imports, '--test', `--test-concurrency=${concurrency}`, '--test-reporter=spec', ...some);
  // Node's default leaves a core idle, which on two cores doubles the time.
  runAll(
    availableParallelism(),
    files.filter((file) => !RUN_ALONE.test(file)),
  );
  runAll(
    1,
    files.filter((file) => RUN_ALONE.test(file)),
  );
}

/** The families whose kernels do arithmetic on vectors of floats, or pick bytes from them. */
const NUMERIC = ['dense', 'elementwise', 'image', 'layout', 'reduce', 'signal', 'windows'].map(
  (family) => `ops/${family}`,
);

/** These have steps of their own. */
const NEEDS_DOWNLOADS = /^tests\/(examples|onnx\/compared)\//;

const leftOut = [];

const steps = {
  /** It comes first because it leaves its own build in pkg/. */
  checked() {
    node('scripts/build.mjs', '--checked');
    nodeTests(testFiles('ops', 'compile', 'gradients', 'backend'), 'two-threads');
  },
  /** Includes the type check. */
  build: () => node('scripts/build.mjs'),
  lint() {
    run('cargo', ['fmt', '--all', '--check']);
    run('cargo', ['clippy', '--workspace', '--all-targets', '--target', TARGET, '--', '--deny', 'warnings']);
    node('node_modules/prettier/bin/prettier.cjs', '--check', '.');
    node('node_modules/eslint/bin/eslint.js', '--max-warnings=0');
    node('node_modules/dependency-cruiser/bin/dependency-cruise.mjs', 'pkg-template');
    assert.deepEqual(layerFaults(crateSources()), []);
  },
  rust: () => run('cargo', ['test', '--lib']),
  wasm: testInBrowsers,
  package: () => nodeTests(allTests.filter((file) => !NEEDS_DOWNLOADS.test(file))),
  async examples() {
    installPackages(path.join(root, 'examples'));
    nodeTests(['tests/examples/hub.test.mjs']);
    const {whyNoModels} = await import('../tests/examples/support.mjs');
    const reason = await whyNoModels();
    if (reason) leftOut.push(`the examples on real models: ${reason}`);
    else nodeTests(['tests/examples/models.test.mjs']);
  },
  async onnx() {
    for (const folder of ['examples', 'tests/onnx/compared/peers']) installPackages(path.join(root, folder));
    const {whyNoSources} = await import('../tests/onnx/compared/sources.mjs');
    const reason = await whyNoSources();
    if (reason) leftOut.push(`the comparisons of tilewise/onnx: ${reason}`);
    else nodeTests(testFiles('onnx/compared'));
  },
  /** The kernels again, on the SIMD path that this Node does not take by itself. */
  'other-simd': () => nodeTests(testFiles('ops', 'compile'), 'other-simd'),
  async arm() {
    // On such a machine the other steps have run on Arm.
    if (process.arch === 'arm64') return;
    const reason = whyNoEmulator();
    if (reason) leftOut.push(`the tests on Arm, as ${reason}`);
    else await testOnArm([...testFiles(...NUMERIC), 'tests/compile/fusion.test.mjs']);
  },
  conformance() {
    for (const entry of ['api', 'backend']) {
      for (const threads of ['1', '3']) node('tests/conformance/run.mjs', entry, '--threads', threads);
    }
  },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(steps);
for (const name of chosen) {
  if (!(name in steps)) throw new Error(`the steps are ${Object.keys(steps).join(', ')}, not ${name}`);
  const start = performance.now();
  console.log(`\n== ${name}`);
  await steps[name]();
  console.log(`== ${name}: ${Math.round((performance.now() - start) / 1000)} s`);
}

for (const what of leftOut) console.error(`\n!! NOT RUN: ${what}`);
if (leftOut.length && process.env.CI) process.exitCode = 1;
