// Models on disk, through tilewise/tfjs-node.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {pathToFileURL} from 'node:url';
import tf from 'tilewise/tfjs-node';
import {temporaryFolder} from '../install/project.mjs';

/** Models of different sizes, so that one's weights cannot pass for the other's. */
const [older, newer] = [2, 5].map((units) => tf.sequential({layers: [tf.layers.dense({units, inputShape: [3]})]}));
const outputOf = (model) => model.predict(tf.tensor([[1, 2, 3]])).arraySync();
const loadedFrom = async (folder) => outputOf(await tf.loadLayersModel(`file://${folder}/model.json`));
const FILES = ['model.json', 'weights.bin'];

test('a model is saved and loaded by each way of naming its folder', async () => {
  const base = temporaryFolder();
  process.chdir(base);
  const places = {
    'new/nested': 'file://./new/nested',
    bare: 'file://bare',
    '100% é #1': `file://${base}/100% é #1`,
    'a url é': pathToFileURL(path.join(base, 'a url é')).href,
    handled: tf.io.fileSystem('handled'),
  };
  for (const [folder, place] of Object.entries(places)) {
    const {modelArtifactsInfo} = await older.save(place);
    assert.equal(modelArtifactsInfo.weightDataBytes, 32);
    assert.deepEqual(fs.readdirSync(folder), FILES);
    assert.deepEqual(outputOf(await tf.loadLayersModel(place)), outputOf(older));
    assert.deepEqual(await loadedFrom(folder), outputOf(older));
  }
});

test("a save over a model keeps its files' permissions and links", async () => {
  const [folder, elsewhere] = [temporaryFolder(), path.join(temporaryFolder(), 'kept.bin')];
  const [json, weights] = FILES.map((name) => path.join(folder, name));
  await older.save(`file://${folder}`);
  fs.renameSync(weights, elsewhere);
  fs.symlinkSync(elsewhere, weights);
  fs.chmodSync(json, 0o664);
  fs.chmodSync(weights, 0o600);
  await newer.save(`file://${folder}`);
  assert.deepEqual(
    [json, weights].map((file) => fs.statSync(file).mode & 0o777),
    [0o664, 0o600],
  );
  assert.equal(fs.readlinkSync(weights), elsewhere);
  assert.deepEqual(await loadedFrom(folder), outputOf(newer));
});

test("the optimiser's state and the user's metadata are kept", async () => {
  const url = `file://${temporaryFolder()}`;
  const model = tf.sequential({layers: [tf.layers.dense({units: 1, inputShape: [3]})]});
  model.compile({optimizer: 'adam', loss: 'meanSquaredError'});
  model.setUserDefinedMetadata({labels: ['é']});
  await model.fit(tf.ones([2, 3]), tf.ones([2, 1]));
  await model.save(url, {includeOptimizer: true});
  const loaded = await tf.loadLayersModel(`${url}/model.json`);
  const stateOf = async ({optimizer}) => (await optimizer.getWeights()).map(({tensor}) => tensor.arraySync());
  assert.deepEqual([loaded.getUserDefinedMetadata(), await stateOf(loaded)], [{labels: ['é']}, await stateOf(model)]);
});

test('a graph model loads from shards, with a byte order mark, and saves', async () => {
  const folder = temporaryFolder();
  const node = [
    {name: 'x', op: 'Placeholder'},
    {name: 'w', op: 'Const'},
    {name: 'y', op: 'Mul', input: ['x', 'w']},
  ];
  const weightsManifest = [{paths: ['1.bin', '2.bin'], weights: [{name: 'w', shape: [3], dtype: 'float32'}]}];
  const json = {format: 'graph-model', modelTopology: {node, versions: {}}, weightsManifest};
  fs.writeFileSync(path.join(folder, 'graph.json'), `\ufeff${JSON.stringify(json)}`);
  const bytes = new Uint8Array(Float32Array.of(2, 3, 4).buffer);
  fs.writeFileSync(path.join(folder, '1.bin'), bytes.subarray(0, 5));
  fs.writeFileSync(path.join(folder, '2.bin'), bytes.subarray(5));
  await (await tf.loadGraphModel(`file://${folder}/graph.json`)).save(`file://${folder}/copy`);
  assert.deepEqual(outputOf(await tf.loadGraphModel(`file://${folder}/copy/model.json`)), [[2, 6, 12]]);
});

/** Calls `visit` before each step that changes a file. */
function beforeEachWrite(context, visit) {
  for (const name of ['writeFileSync', 'renameSync', 'rmSync']) {
    const original = fs[name];
    context.mock.method(fs, name, (...args) => (visit(), original(...args)));
  }
}

test('wherever a save over an older model stops, the folder holds one of the two', async (context) => {
  const [folder, copies, snapshots] = [temporaryFolder(), temporaryFolder(), []];
  await older.save(`file://${folder}`);
  beforeEachWrite(context, () => {
    snapshots.push(path.join(copies, String(snapshots.length)));
    fs.cpSync(folder, snapshots.at(-1), {recursive: true});
  });
  await newer.save(`file://${folder}`);
  context.mock.restoreAll();

  const outputs = await Promise.all([...snapshots, folder].map(loadedFrom));
  assert.deepEqual([...new Set(outputs.map(String))], [older, newer].map(outputOf).map(String));
  for (const each of [...snapshots, folder]) {
    await older.save(`file://${each}`);
    assert.deepEqual(fs.readdirSync(each), FILES);
  }
});

test('a full disk fails the save, and leaves the older model', async (context) => {
  const folder = temporaryFolder();
  await older.save(`file://${folder}`);
  context.mock.method(fs, 'writeFileSync', () => assert.fail('ENOSPC'));
  await assert.rejects(newer.save(`file://${folder}`), /ENOSPC/);
  assert.deepEqual([await loadedFrom(folder), fs.readdirSync(folder)], [outputOf(older), FILES]);
});

test('a load that a save overtakes gives the newer model', async (context) => {
  const folder = temporaryFolder();
  await older.save(`file://${folder}`);
  let artifacts;
  await newer.save(tf.io.withSaveHandler(async (given) => (artifacts = given)));
  const {readFileSync} = fs;
  const read = context.mock.method(fs, 'readFileSync', (file) => {
    if (file.endsWith('weights.bin')) {
      read.mock.restore();
      tf.io.fileSystem(folder).save(artifacts);
    }
    return readFileSync(file);
  });
  assert.deepEqual(await loadedFrom(folder), outputOf(newer));
});

test('what is missing or in another format is named', async () => {
  const folder = temporaryFolder();
  const within = (name) => path.join(folder, name);
  await assert.rejects(loadedFrom(folder), /io.fileSystem: .*model.json does not exist/);
  await older.save(`file://${folder}`);
  await assert.rejects(older.save(`file://${within('model.json')}`), /must be a folder, but is a file/);
  await assert.rejects(tf.loadLayersModel(`file://${within('weights.bin')}`), /weights.bin is not JSON/);
  fs.rmSync(within('weights.bin'));
  await assert.rejects(loadedFrom(folder), /weights.bin does not exist, but .*model.json names it/);
  fs.writeFileSync(within('model.json'), '[]');
  await assert.rejects(loadedFrom(folder), /is not a tfjs model/);
  fs.writeFileSync(within('saved_model.pb'), '');
  await assert.rejects(tf.loadGraphModel(`file://${folder}`), /binary format; convert it/);
});
