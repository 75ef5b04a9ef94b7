// `npm test`: every check, from a fresh clone. `npm test -- lint package` runs only the steps named.
import assert from 'node:assert/strict';
import {readdirSync} from 'node:fs';
import path from 'node:path';
import {crateSources, layerFaults} from './layers.mjs';
import {TARGET, installPackages, root, run, rustEnvironment} from './toolchain.mjs';

installPackages();
rustEnvironment();
const {testInBrowsers} = await import('./wasm-pack.mjs');

const node = (...args) => run(process.execPath, args);

const testFiles = (...folders) =>
  folders.flatMap((folder) => {
    const files = readdirSync(path.join(root, 'tests', folder), {recursive: true});
    return files.filter((file) => file.endsWith('.test.mjs')).map((file) => path.join('tests', folder, file));
  });

const nodeTests = (files, flags = []) => node(...flags, '--test', '--test-reporter=spec', ...files);

const steps = {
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
  package: () => nodeTests(testFiles('.')),
  /** The kernels again, on the SIMD path that this Node does not take by itself. */
  'other-simd': () => nodeTests(testFiles('ops'), ['--import', './tests/support/other-simd.mjs']),
  conformance() {
    for (const door of ['api', 'backend']) {
      for (const threads of ['1', '3']) node('tests/conformance/run.mjs', door, '--threads', threads);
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
