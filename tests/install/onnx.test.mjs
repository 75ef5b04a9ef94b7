// The ways of docs/onnx.md to put tilewise/onnx in the place of onnxruntime.
import assert from 'node:assert/strict';
import {readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {root} from '../../scripts/toolchain.mjs';
import {modelOf} from '../onnx/files.mjs';
import {bundlers} from './bundlers.mjs';
import {install, pack, run, temporaryFolder} from './project.mjs';

const [, recipe] = readFileSync(path.join(root, 'docs', 'onnx.md'), 'utf8').match(/```json\n(.*?)```/s);
const manifest = JSON.parse(recipe);
manifest.dependencies.tilewise = `file:${await pack()}`;
const folder = temporaryFolder();
const write = (file, contents) => writeFileSync(path.join(folder, file), contents);
write('package.json', JSON.stringify(manifest));
await install(folder, ['--ignore-scripts']);

const {bytes} = modelOf((graph) => graph.named('y', 'Neg', [graph.input({type: 'float32'}, [2], 'x')]));
const PROGRAM = `InferenceSession.create(Uint8Array.of(${bytes}), {intraOpNumThreads: 1})
  .then((session) => session.run({x: new Tensor('float32', [1, -2])}))
  .then(({y}) => console.log(y.data.join()));`;

async function assertRuns(file, contents) {
  write(file, contents);
  assert.equal(await run(folder, process.execPath, [file]), '-1,2');
}

test('the recipe serves import and require, under each name', async () => {
  for (const name of ['onnxruntime-common', 'onnxruntime-node', 'onnxruntime-web']) {
    await assertRuns('named.mjs', `import {InferenceSession, Tensor} from '${name}'; ${PROGRAM}`);
    await assertRuns('whole.mjs', `import ort from '${name}'; const {InferenceSession, Tensor} = ort; ${PROGRAM}`);
    await assertRuns('required.cjs', `const {InferenceSession, Tensor} = require('${name}'); ${PROGRAM}`);
  }
});

for (const [name, bundle] of Object.entries(bundlers)) {
  test(`it serves ${name}, also for a subpath`, async () => {
    write('main.js', `import {InferenceSession, Tensor} from 'onnxruntime-web/webgpu'; ${PROGRAM}`);
    await assertRuns('bundle.mjs', await bundle(folder, './main.js'));
  });
}
