// Published packages, unchanged, on the backend: the table in docs/tfjs-backend.md and the recipe in docs/tfjs-node.md.
import assert from 'node:assert/strict';
import {readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {root} from '../../scripts/toolchain.mjs';
import {browserTest} from '../support/browser.mjs';
import {copyOf, install, pack, run, tool} from './project.mjs';

const folder = copyOf('published');
const within = (file) => path.join(folder, file);
const [recipe] = readFileSync(path.join(root, 'docs', 'tfjs-node.md'), 'utf8').match(
  /"@tensorflow\/tfjs-node": "file:.*"/,
);
const manifest = JSON.parse(readFileSync(within('package.json'), 'utf8'));
Object.assign(manifest.dependencies, JSON.parse(`{${recipe}}`), {tilewise: `file:${await pack()}`});
writeFileSync(within('package.json'), JSON.stringify(manifest));
await install(folder, ['--ignore-scripts']);

const FACE_API = 'node_modules/@vladmandic/face-api';
/** It shows three people. */
const PHOTO = `${FACE_API}/demo/sample1.jpg`;

/** What `body` returns, in a CommonJS program that has `photo`, the bytes of a JPEG. Some packages print as well. */
async function outcomeOf(body) {
  const source = `const photo = require('node:fs').readFileSync('${PHOTO}');
    (async () => {${body}})().then((outcome) => console.log(JSON.stringify(outcome)));`;
  return JSON.parse((await run(folder, process.execPath, ['--eval', source])).split('\n').at(-1));
}

test('face-api finds the faces in its sample photo', async () => {
  const [backend, scores] = await outcomeOf(`const faceapi = require('@vladmandic/face-api');
    await faceapi.tf.setBackend('tensorflow');
    await faceapi.nets.ssdMobilenetv1.loadFromDisk('${FACE_API}/model');
    const faces = await faceapi.detectAllFaces(faceapi.tf.node.decodeImage(photo));
    return [faceapi.tf.getBackend(), faces.map(({score}) => score)];`);
  assert.equal(backend, 'tilewise');
  assert.deepEqual(
    scores.map((score) => score > 0.8),
    [true, true, true],
  );
});

test("the modules within tfjs-node's dist resolve under its name", async () => {
  const kinds = await outcomeOf(`const within = (file) => '@tensorflow/tfjs-node/dist/' + file;
    return [
      require(within('image')).decodeImage,
      require(within('io/file_system')).fileSystem,
      (await import(within('io/file_system.js'))).NodeFileSystem,
      (await import(within('io/node_http.js'))).nodeHTTPRequest,
      (await import(within('index.js'))).loadLayersModel,
    ].map((exported) => typeof exported);`);
  assert.deepEqual(kinds, Array(5).fill('function'));
});

test('Human finds them too', async () => {
  const outcome = await outcomeOf(`const {Human} = require('@vladmandic/human');
    const off = {enabled: false};
    const human = new Human({
      backend: 'tilewise',
      modelBasePath: 'file://node_modules/@vladmandic/human/models/',
      face: {detector: {maxDetected: 5}, iris: off, description: off, emotion: off},
      body: off,
      hand: off,
    });
    const {face} = await human.detect(human.tf.node.decodeImage(photo));
    return [human.tf.getBackend(), face.length];`);
  assert.deepEqual(outcome, ['tilewise', 3]);
});

/** Asserts that `compute`, the text of an async function that gives numbers, gives on our backend what it does on tfjs's own. */
async function assertLikeCpu(setUp, compute, tolerance) {
  const [backend, got, want] = await outcomeOf(`${setUp}
    const [backend, got] = [tf.getBackend(), await (${compute})()];
    await tf.setBackend('cpu');
    return [backend, got, await (${compute})()];`);
  assert.deepEqual([backend, got.length], ['tilewise', want.length]);
  assert.ok(got.length > 0 && got.every((value, i) => Math.abs(value - want[i]) < tolerance), `${got} against ${want}`);
}

test('nsfwjs classifies as on the cpu backend', () =>
  assertLikeCpu(
    `const tf = require('tilewise/tfjs-node');
    const model = await require('nsfwjs').load();
    const image = tf.node.decodeJpeg(photo, 3, 4);`,
    `async () => (await model.classify(image)).map(({probability}) => probability)`,
    1e-3,
  ));

test('upscaler enlarges as on the cpu backend', () =>
  assertLikeCpu(
    `const upscaler = new (require('upscaler/node'))();
    const tf = require('@tensorflow/tfjs-node');
    const file = await tf.node.encodePng(tf.node.decodeJpeg(photo, 3, 8).slice([60, 100], [12, 16]));`,
    `async () => [...(await upscaler.upscale(file, {output: 'tensor'})).dataSync()]`,
    0.01,
  ));

test('a package that picks its own backend on import runs on ours if that is set afterwards', async () => {
  const picky = `const tf = require('@tensorflow/tfjs');
    tf.setBackend('cpu');
    const weights = tf.tensor([1, 2]);
    module.exports = (x) => tf.mul(weights, x).arraySync();`;
  writeFileSync(within('picky.js'), picky);
  const outcome = await outcomeOf(`const tf = require('@tensorflow/tfjs');
    require('tilewise/tfjs');
    const scale = require('./picky.js');
    await tf.setBackend('tilewise');
    return [scale(3), tf.getBackend()];`);
  assert.deepEqual(outcome, [[3, 6], 'tilewise']);
});

test('the recipe also serves import and TypeScript, and survives in the lock file', async () => {
  const program = `import tf, {node, tensor, type Tensor3D} from '@tensorflow/tfjs-node';
    const image: Tensor3D = tensor([[[7]]]);
    node.encodePng(image).then((file) => console.log(tf.node.decodePng(file).dataSync()[0], tf.getBackend()));`;
  const files = ['typed.mts', 'typed.cts'];
  for (const file of files) writeFileSync(within(file), program);
  await tool(folder, 'typescript/bin/tsc', '--strict', '--skipLibCheck', '--module', 'node16', ...files);
  for (const file of ['typed.mjs', 'typed.cjs'])
    assert.equal(await run(folder, process.execPath, [file]), '7 tilewise');
  await run(folder, 'npm', ['ci', '--dry-run', '--ignore-scripts', '--prefer-offline', '--no-audit']);
});

browserTest("face-api's classic script finds the faces on the backend", async (open) => {
  const html = `<script src="/${FACE_API}/dist/face-api.js"></script>
    <script>globalThis.tf = faceapi.tf</script>
    <script src="/node_modules/tilewise/pkg/tilewise-tfjs.min.js"></script>
    <img src="/${PHOTO}">`;
  const page = await open({folder, files: {'/index.html': html}});
  const outcome = await page.evaluate(async (models) => {
    const {faceapi} = globalThis;
    await faceapi.tf.setBackend('tilewise');
    await faceapi.nets.ssdMobilenetv1.load(models);
    return [faceapi.tf.getBackend(), (await faceapi.detectAllFaces(document.images[0])).length];
  }, `/${FACE_API}/model`);
  assert.deepEqual(outcome, ['tilewise', 3]);
});
