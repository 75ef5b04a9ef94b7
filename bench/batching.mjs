// Times `batch` against tfjs-data's, and `paddedBatch` against `pad` plus `stack`, both on tfjs's wasm backend.
// Each job reads every element, batches it and disposes of the batch.
import {createRequire} from 'node:module';
import {fileURLToPath} from 'node:url';
import {race} from './timer.js';

const require = createRequire(import.meta.url);
// By path, because `tilewise` names the package only within the root's package.json.
const tilewise = await import('../pkg/index.js');

const BATCH_SIZE = 32;
const ROUNDS = 3;

const list = (length, make) => Array.from({length}, (_, i) => make(i));
const floats = (length, i) => new Float32Array(length).map((_, j) => (i + j) % 97);
const unevenLength = (i) => 1 + ((i * 37) % 100);

/** `element(tf, i)` makes one element for either library. */
const JOBS = [
  {step: 'batch', of: 'tensors [64]', count: 2000, element: (tf, i) => tf.tensor(floats(64, i))},
  {step: 'batch', of: 'tensors [28, 28]', count: 2000, element: (tf, i) => tf.tensor(floats(784, i), [28, 28])},
  {step: 'batch', of: 'tensors [96, 96, 3]', count: 64, element: (tf, i) => tf.tensor(floats(27648, i), [96, 96, 3])},
  {
    step: 'batch',
    of: '{xs, ys} of tensors',
    count: 2000,
    element: (tf, i) => ({xs: tf.tensor(floats(64, i)), ys: tf.scalar(i)}),
  },
  {step: 'batch', of: 'numbers', count: 20000, element: (_, i) => i / 2},
  {step: 'batch', of: 'arrays of 16', count: 4000, element: (_, i) => list(16, (j) => (i + j) / 2)},
  {step: 'batch', of: 'arrays of 784', count: 500, element: (_, i) => list(784, (j) => (i + j) / 2)},
  {step: 'batch', of: 'Float32Arrays of 64', count: 4000, element: (_, i) => floats(64, i)},
  {
    step: 'batch',
    of: '{xs, ys} of plain values',
    count: 4000,
    element: (_, i) => ({xs: list(16, (j) => i + j), ys: i}),
  },
  {step: 'paddedBatch', of: 'tensors [1..100]', count: 2000, element: (tf, i) => tf.tensor(floats(unevenLength(i), i))},
  {
    step: 'paddedBatch',
    of: 'tensors [1..100, 16]',
    count: 1000,
    element: (tf, i) => tf.tensor(floats(16 * unevenLength(i), i), [unevenLength(i), 16]),
  },
  {step: 'paddedBatch', of: 'arrays of 1..100', count: 2000, element: (_, i) => list(unevenLength(i), (j) => i + j)},
];

async function loadTfjs() {
  const core = require('@tensorflow/tfjs-core');
  require('@tensorflow/tfjs-backend-wasm');
  await core.setBackend('wasm');
  return {...core, data: require('@tensorflow/tfjs-data')};
}

/** What a tfjs user writes for want of `paddedBatch`. */
function padAndStack(tf, elements, use) {
  for (let at = 0; at < elements.length; at += BATCH_SIZE) {
    tf.tidy(() => {
      const group = elements.slice(at, at + BATCH_SIZE).map((x) => (Array.isArray(x) ? tf.tensor(x) : x));
      const longest = Math.max(...group.map(({shape}) => shape[0]));
      const gaps = ({shape}) => shape.map((length, axis) => [0, axis ? 0 : longest - length]);
      use(tf.stack(group.map((x) => tf.pad(x, gaps(x)))));
    });
  }
}

/** The best time of a pass in milliseconds, and the values of its last batch. */
async function measure(tf, {step, element}, count) {
  const elements = list(count, (i) => element(tf, i));
  const dataset = tf.data.array(elements);
  const pass = (use) => (dataset[step] ? dataset[step](BATCH_SIZE).forEachAsync(use) : padAndStack(tf, elements, use));
  let values;
  await pass((batch) => void (values = (batch.xs ?? batch).dataSync()));
  const [ms] = await race([() => pass(() => {})], {rounds: ROUNDS});
  tf.dispose(elements);
  return {ms, values};
}

/** Prints a table, and returns its rows. */
export async function run() {
  const tfjs = await loadTfjs();
  const print = (job, ...cells) => console.log(job.padEnd(46) + cells.map((cell) => cell.padStart(13)).join(''));
  print(`Batches of ${BATCH_SIZE}`, 'tfjs ms', 'tilewise ms', 'lead', 'ms at 10x', 'growth');
  const rows = [];
  for (const job of JOBS) {
    const name = `${job.step} of ${job.count} ${job.of}`;
    const tenfold = await measure(tilewise, job, 10 * job.count);
    const [ours, theirs] = [await measure(tilewise, job, job.count), await measure(tfjs, job, job.count)];
    if (ours.values.join() !== theirs.values.join()) throw new Error(`${name}: the libraries disagree`);
    const [lead, growth] = [theirs.ms / ours.ms, tenfold.ms / ours.ms];
    print(
      name,
      theirs.ms.toFixed(2),
      ours.ms.toFixed(2),
      `${lead.toFixed(1)}x`,
      tenfold.ms.toFixed(2),
      `${growth.toFixed(1)}x`,
    );
    rows.push({name, tfjsMs: theirs.ms, tilewiseMs: ours.ms, lead, tenfoldMs: tenfold.ms, growth});
  }
  return rows;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await run();
