// Times `model.fit` in this Node on one thread: on tfjs's cpu and wasm backends, and on ours with and without `accelerate`.
import {createRequire} from 'node:module';
import {race, timeCalls} from './timer.js';

const require = createRequire(import.meta.url);
const tf = require('@tensorflow/tfjs');
require('@tensorflow/tfjs-backend-wasm');
const {accelerate, setThreadsCount} = require('../pkg/node/tfjs.cjs');
const {layers} = tf;

const BATCH_SIZE = 32;
const CLASSES = 10;

const dense = () => [
  layers.dense({inputShape: [32], units: 64, activation: 'relu'}),
  layers.dropout({rate: 0.2}),
  layers.dense({units: 32, activation: 'relu'}),
];
const recurrent = (kind) => () => [
  layers[kind]({inputShape: [20, 16], units: 32, recurrentInitializer: 'glorotNormal'}),
];
const block = (options) => [
  layers.conv2d({kernelSize: 3, ...options}),
  layers.batchNormalization(),
  layers.reLU(),
  layers.maxPooling2d({poolSize: 2}),
];
const convolutional = () => [
  ...block({inputShape: [28, 28, 1], filters: 8}),
  ...block({filters: 16}),
  layers.flatten(),
];

/** Each has a softmax on top. One that `isNew` is made afresh for each timing, so that tracing and planning count. */
const JOBS = [
  {name: 'dense 32-64-32 with dropout', body: dense, batches: 100},
  {name: 'GRU, 20 steps, 32 wide', body: recurrent('gru'), batches: 20},
  {name: 'LSTM, 20 steps, 32 wide', body: recurrent('lstm'), batches: 20},
  {name: 'two convolutions with batch norm on 28x28', body: convolutional, batches: 20},
  {name: 'the dense one, new, for 4 batches', body: dense, batches: 4, isNew: true},
  {name: 'the dense one, new, for 40 batches', body: dense, batches: 40, isNew: true},
  {name: 'the LSTM, new, for 40 batches', body: recurrent('lstm'), batches: 40, isNew: true},
];

const COLUMNS = [
  // One batch of it takes as long as an epoch of the others.
  {title: 'tfjs-cpu', backend: 'cpu', mostBatches: 2},
  {title: 'tfjs-wasm', backend: 'wasm', mostBatches: 10},
  {title: 'tilewise', backend: 'tilewise'},
  {title: 'accelerated', backend: 'tilewise', prepare: accelerate},
];

function modelFor({body}, {prepare}) {
  const model = tf.sequential({layers: [...body(), layers.dense({units: CLASSES, activation: 'softmax'})]});
  model.compile({optimizer: 'adam', loss: 'categoricalCrossentropy', metrics: ['accuracy']});
  return prepare?.(model) ?? model;
}

/** Milliseconds a batch, over one epoch. */
async function timeEpoch(model, batches) {
  const samples = batches * BATCH_SIZE;
  const x = tf.randomUniform([samples, ...model.inputs[0].shape.slice(1)]);
  const y = tf.tidy(() => tf.oneHot(tf.randomUniformInt([samples], 0, CLASSES), CLASSES).toFloat());
  try {
    const {ms} = await timeCalls(() => model.fit(x, y, {batchSize: BATCH_SIZE, verbose: 0, yieldEvery: 'never'}));
    return ms / batches;
  } finally {
    tf.dispose([x, y]);
  }
}

/** Each column's best time, or NaN where its backend lacks a kernel. */
async function measure(job, rounds) {
  const models = new Map();
  async function timeColumn(column) {
    await tf.setBackend(column.backend);
    if (job.isNew) models.get(column)?.dispose();
    if (job.isNew || !models.has(column)) models.set(column, modelFor(job, column));
    try {
      return await timeEpoch(models.get(column), Math.min(job.batches, column.mostBatches ?? Infinity));
    } catch (error) {
      if (!/not registered/.test(error.message)) throw error;
      return NaN;
    }
  }
  const times = await race(COLUMNS, {rounds, measure: timeColumn});
  for (const model of models.values()) model.dispose();
  return times;
}

export async function run({only, rounds}) {
  setThreadsCount(1);
  tf.enableProdMode();
  const header = [...COLUMNS.map(({title}) => title), 'gain of accelerate'];
  console.log(
    `\n| fit in Node ${process.versions.node}, ms a batch | ${header.join(' | ')} |\n|---|${'--:|'.repeat(header.length)}`,
  );
  for (const job of JOBS.filter(({name}) => new RegExp(only).test(name))) {
    const times = await measure(job, rounds);
    const cells = times.map((ms) => (Number.isNaN(ms) ? 'fails' : ms.toPrecision(3)));
    console.log(`| ${job.name} | ${cells.join(' | ')} | ${(times.at(-2) / times.at(-1)).toFixed(2)}x |`);
  }
}
