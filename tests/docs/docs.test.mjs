import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import {existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {REFERENCE, entries, render} from '../../scripts/reference.mjs';
import {root} from '../../scripts/toolchain.mjs';

const manual = readdirSync(path.join(root, 'docs'), {recursive: true}).filter((file) => file.endsWith('.md'));
const pages = ['README.md', ...manual.map((file) => `docs/${file}`)];
const read = (page) => readFileSync(path.join(root, page), 'utf8');
const examplesIn = (page) => [...read(page).matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) => code);

/** Within the checkout, so that `tilewise` resolves to the built package. */
const scratch = path.join(root, 'target', 'doc-examples');
rmSync(scratch, {recursive: true, force: true});
mkdirSync(scratch, {recursive: true});

function assertRuns(code) {
  writeFileSync(path.join(scratch, 'example.mjs'), code);
  const {status, stderr} = spawnSync(process.execPath, ['example.mjs'], {cwd: scratch, encoding: 'utf8'});
  assert.equal(status, 0, `${stderr}\n${code.slice(0, 2000)}`);
}

test('everything public has a doc comment, and the reference is current', () => {
  const all = entries();
  assert.deepEqual(
    all.filter(({text}) => !text).map(({name}) => name),
    [],
  );
  assert.ok(readFileSync(REFERENCE, 'utf8') === render(all), 'docs/api.md is out of date: run `npm run docs`');
});

test("the reference's examples run", () => {
  const blocks = examplesIn('docs/api.md').map((code) => `{\n${code}}`);
  assert.ok(blocks.length > 0);
  const imports = `import * as tf from 'tilewise'; import * as npy from 'tilewise/npy'; Object.assign(globalThis, npy, await import('tilewise/linalg'), await import('tilewise/safetensors'));`;
  assertRuns([imports, ...blocks].join('\n'));
});

for (const page of pages) {
  test(`${page} has examples that run and links that lead somewhere`, () => {
    if (page !== 'docs/api.md') examplesIn(page).forEach(assertRuns);
    for (const [, target] of read(page)
      .replace(/```.*?```|`.*?`/gs, '')
      .matchAll(/\]\((?!https?:|#)([^)#]+)/g)) {
      assert.ok(existsSync(path.join(root, path.dirname(page), target)), `${page} links to ${target}`);
    }
  });
}
