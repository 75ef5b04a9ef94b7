// What tfjs-core's engine expects of any backend.
import assert from 'node:assert/strict';
import * as own from 'tilewise';
import {test, tf} from './support.mjs';

test('views share one data id, which lives until the last of them goes', () => {
  const backend = tf.backend();
  const x = tf.tensor([1, 2, 3, 4]);
  const views = [tf.clone(x), tf.reshape(x, [2, -1]), tf.expandDims(x, 0)];
  assert.deepEqual([backend.numDataIds(), backend.refCount(x.dataId), tf.memory().numDataBuffers], [1, 4, 1]);
  tf.dispose([x, views[0], views[2]]);
  assert.deepEqual(
    tf.tidy(() => tf.sum(views[1], 0).arraySync()),
    [4, 6],
  );
  assert.equal(backend.refCount(x.dataId), 1);
  views[1].dispose();
  assert.deepEqual([backend.numDataIds(), backend.refCount(x.dataId), own.memory().numBytes], [0, 0, 0]);
});

test('disposeData says whether the data is gone, and can be forced', () => {
  const backend = tf.backend();
  const dataId = backend.write(Int32Array.of(7), [1], 'int32');
  backend.incRef(dataId);
  backend.incRef(dataId);
  assert.equal(backend.disposeData(dataId), false);
  assert.equal(backend.disposeData(dataId, true), true);
  assert.equal(backend.disposeData(dataId), true);
  assert.throws(() => backend.readSync(dataId), /disposed/);
});

test('each dtype reads back as tfjs stores it, in a copy', async () => {
  const x = tf.tensor([1.5, 2]);
  x.dataSync().fill(0);
  assert.deepEqual(await x.data(), Float32Array.of(1.5, 2));
  assert.deepEqual(tf.tensor([1, -2], [2], 'int32').dataSync(), Int32Array.of(1, -2));
  assert.deepEqual(tf.tensor([true, false]).dataSync(), Uint8Array.of(1, 0));
  assert.deepEqual(tf.complex([1, 2], [3, 4]).dataSync(), Float32Array.of(1, 3, 2, 4));
  assert.deepEqual(tf.tile(tf.tensor(['é', '']), [2]).dataSync(), ['é', '', 'é', '']);
  assert.deepEqual(await tf.tensor([Uint8Array.of(255, 0)], [1], 'string').bytes(), [Uint8Array.of(255, 0)]);
});

test('live tensors follow a switch of backend, with their reference counts', async () => {
  const ours = tf.backend();
  const x = tf.tensor([1, 2, 3, 4]);
  const matrix = tf.reshape(x, [2, 2]);
  await tf.setBackend('cpu');
  const doubled = tf.add(matrix, matrix);
  assert.deepEqual([ours.numDataIds(), tf.backend().refCount(x.dataId)], [0, 2]);
  await tf.setBackend('tilewise');
  assert.deepEqual(tf.sub(doubled, matrix).arraySync(), [
    [1, 2],
    [3, 4],
  ]);
  assert.equal(ours.refCount(x.dataId), 2);
  assert.deepEqual(tf.neg(x).arraySync(), [-1, -2, -3, -4]);
});

test('strings, complex numbers and variables move in from another backend', async () => {
  await tf.setBackend('cpu');
  const [words, z, initial] = [tf.tensor(['a', 'bé']), tf.complex([1, 2], [3, 4]), tf.tensor([5, 6])];
  await tf.setBackend('tilewise');
  assert.deepEqual(tf.concat([words, words]).arraySync(), ['a', 'bé', 'a', 'bé']);
  assert.deepEqual(tf.imag(z).arraySync(), [3, 4]);
  const variable = tf.variable(initial);
  variable.assign(tf.add(variable, initial));
  assert.deepEqual(variable.arraySync(), [10, 12]);
});

test("a cast that shares the cpu backend's data keeps its own dtype here", async () => {
  await tf.setBackend('cpu');
  const integers = tf.tensor([1, 2], [2], 'int32');
  const floats = tf.cast(integers, 'float32');
  assert.equal(floats.dataId, integers.dataId);
  await tf.setBackend('tilewise');
  assert.deepEqual(tf.div(floats, tf.add(floats, floats)).dataSync(), Float32Array.of(0.5, 0.5));
  assert.deepEqual(tf.add(integers, integers).dataSync(), Int32Array.of(2, 4));
});

test('time, profile and memory report', async () => {
  const x = tf.ones([64, 64]);
  assert.ok((await tf.time(() => tf.exp(x))).kernelMs >= 0);
  assert.deepEqual((await tf.profile(() => tf.exp(x))).kernelNames, ['Exp']);
  const {numBytes, unreliable, heapBytes} = tf.memory();
  assert.deepEqual([numBytes, unreliable, heapBytes], [own.memory().numBytes, false, own.memory().heapBytes]);
});

test('removing the backend frees its memory, and it can be registered again', async () => {
  const [orphan, factory] = [tf.ones([100]), tf.findBackendFactory('tilewise')];
  tf.removeBackend('tilewise');
  assert.equal(own.memory().numBytes, 0);
  tf.registerBackend('tilewise', factory);
  await tf.setBackend('tilewise');
  assert.throws(() => tf.neg(orphan), /disposed/);
  assert.deepEqual(tf.neg([1, 2]).arraySync(), [-1, -2]);
});

test("tfjs's tensors outlive a tidy of the main entry, and ours one of tfjs", () => {
  const theirs = own.tidy(() => tf.add([1, 2], tf.tensor([3, 4])).dataId);
  assert.deepEqual(tf.backend().readSync(theirs), Float32Array.of(4, 6));
  let ours;
  tf.tidy(() => void (ours = own.add([1, 2], 1)));
  assert.deepEqual(ours.arraySync(), [2, 3]);
  ours.dispose();
});

test('a kernel refuses bad attributes by name, and leaks nothing', () => {
  const x = tf.ones([2, 3]);
  const run = (name, attrs) => () => tf.engine().runKernel(name, {x}, attrs);
  assert.throws(run('Reshape', {shape: [-2, -3]}), /^Error: Reshape: /);
  assert.throws(run('Tile', {reps: [2 ** 20, 2 ** 20]}), /^Error: Tile: /);
  assert.throws(run('Slice', {begin: [0, 2], size: [1, 2]}), /^Error: Slice: /);
  assert.throws(run('Add'), /^Error: Add: /);
  assert.deepEqual([tf.backend().numDataIds(), own.memory().numTensors], [1, 1]);
});

test('a dtype that tfjs lacks is refused before there is a result to leak', () => {
  assert.throws(() => tf.engine().runKernel('Fill', {}, {shape: [2], value: 1, dtype: 'int8'}), /Fill: dtype must be/);
});
