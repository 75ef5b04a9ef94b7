// tilewise/linalg in the packed package.
import assert from 'node:assert/strict';
import {readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {bundlers} from './bundlers.mjs';
import {pack, projectWith, run} from './project.mjs';

const folder = await projectWith(await pack());

async function output(source) {
  writeFileSync(path.join(folder, 'program.cjs'), source);
  return run(folder, process.execPath, ['program.cjs']);
}

async function bundled(source) {
  writeFileSync(path.join(folder, 'entry.js'), source);
  return bundlers.esbuild(folder, './entry.js');
}

test('it works when required, and as a classic script', async () => {
  assert.equal(await output(`console.log(require('tilewise/linalg').inv([[4]]).sum().arraySync());`), '0.25');
  const script = readFileSync(path.join(folder, 'node_modules/tilewise/pkg/tilewise-linalg.min.js'), 'utf8');
  const use = `const {bandPart, inv} = tilewise.linalg; console.log(inv(bandPart([[4]], 0, 0)).sum().arraySync());`;
  assert.equal(await output(script + use), '0.25');
});

test('its module is only in the bundles that import it', async () => {
  const main = `import * as tf from 'tilewise'; globalThis.tf = tf;`;
  const both = await bundled(`${main} import {det} from 'tilewise/linalg'; console.log(det([[3]]).arraySync());`);
  assert.equal(await output(both), '3');
  assert.ok(both.length - (await bundled(main)).length > 200000);
});
