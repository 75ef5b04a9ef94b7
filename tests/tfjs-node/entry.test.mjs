// What tilewise/tfjs-node does on import, and what it exports.
import assert from 'node:assert/strict';
import {createRequire} from 'node:module';
import {test} from 'node:test';
import * as imported from 'tilewise/tfjs-node';
import {root} from '../../scripts/toolchain.mjs';
import {evaluate} from '../install/project.mjs';

const require = createRequire(import.meta.url);
const tf = require('tilewise/tfjs-node');

test('it is ready with no await, even after another backend was in use', async () => {
  const source = `const require = (await import('node:module')).createRequire(process.cwd() + '/');
    require('@tensorflow/tfjs').scalar(1);
    const tf = require('tilewise/tfjs-node');
    console.log(JSON.stringify([tf.getBackend(), tf.tensor([1, 2]).square().arraySync()]));`;
  assert.deepEqual(await evaluate(root, source), ['tilewise', [1, 4]]);
});

test('import and require give all of tfjs', () => {
  const tfjs = require('@tensorflow/tfjs');
  const differing = (all) => Object.keys(tfjs).filter((name) => all[name] !== tfjs[name]);
  for (const all of [tf, imported, imported.default]) {
    assert.deepEqual(differing(all).sort(), ['io', 'version']);
    assert.deepEqual([all.node, all.io.http, all.version.tfjs], [tf.node, tfjs.io.http, tfjs.version.tfjs]);
  }
});

test("tfjs-node's name for its backend leads to ours", async () => {
  await tf.setBackend('cpu');
  assert.deepEqual([await tf.setBackend('tensorflow'), tf.getBackend()], [true, 'tilewise']);
});

test("kernels give tfjs-node's results, compiled too", () => {
  const seen = (x) => [x.dtype, x.arraySync()];
  const compiled = require('tilewise/tfjs').compile(tf.floorDiv);
  for (const floorDiv of [tf.floorDiv, compiled, compiled, compiled, compiled]) {
    const quotients = floorDiv(tf.tensor([1e10, 7.5, -7.5, 1]), tf.tensor([1, 2, 2, 0]));
    assert.deepEqual(seen(quotients), ['float32', [1e10, 3, -4, Infinity]]);
  }
  assert.deepEqual(seen(tf.div(tf.tensor([7, -7], [2], 'int32'), tf.scalar(2, 'int32'))), ['int32', [3, -4]]);
  assert.deepEqual(seen(tf.sign([NaN, -2, 0, Infinity])), ['float32', [NaN, -1, 0, 1]]);
  const boxes = [
    [0, 0, 1, 1],
    [0, 0, 1, 0.9],
  ];
  const kept = (sigma) => tf.image.nonMaxSuppressionWithScore(boxes, [0.9, 0.8], 2, 0.5, 0, sigma).selectedIndices.size;
  assert.deepEqual([kept(0), kept(0.5)], [1, 2]);
});

test("the modules within tfjs-node's dist resolve, and that of files leaves the backend alone", async () => {
  const image = await import('tilewise/tfjs-node/dist/image.js');
  assert.equal(image.decodeImage, tf.node.decodeImage);
  assert.equal(image.getImageType(await image.encodePng(tf.ones([1, 1, 1]))), image.ImageType.PNG);
  assert.throws(() => image.getImageType(Buffer.from('<html>')), /no JPEG, PNG, GIF or BMP/);
  const source = `import tfjs from '@tensorflow/tfjs';
    import {NodeFileSystem, nodeFileSystemRouter} from 'tilewise/tfjs-node/dist/io/file_system';
    await tfjs.ready();
    console.log(JSON.stringify([nodeFileSystemRouter('file://a') instanceof NodeFileSystem, tfjs.getBackend()]));`;
  assert.deepEqual(await evaluate(root, source), [true, 'cpu']);
});

test('a second copy adds no second handler for files', () => {
  for (const file of Object.keys(require.cache)) if (!file.includes('node_modules')) delete require.cache[file];
  const second = require('tilewise/tfjs-node');
  assert.notEqual(second.node, tf.node);
  assert.deepEqual(
    [second.io.getLoadHandlers('file://a').length, second.io.getSaveHandlers('file://a').length],
    [1, 1],
  );
});

test('what it lacks says so', () => {
  const lacking = {
    SavedModel: ['loadSavedModel', 'getMetaGraphsFromSavedModel', 'getNumOfSavedModels'],
    TensorBoard: ['tensorBoard', 'summaryFileWriter'],
    GIF: ['decodeGif'],
    BMP: ['decodeBmp'],
  };
  for (const [what, names] of Object.entries(lacking)) {
    for (const name of names)
      assert.throws(tf.node[name], {message: new RegExp(`^node.${name}: .* not .*${what}|not ${what}`)});
  }
});
