// Times tilewise/linalg against ml-matrix and jax-js, in float64 on one thread. `node bench/linalg.mjs LIBRARY JOB` times one.
import {spawnSync} from 'node:child_process';
import {fileURLToPath} from 'node:url';
import {time} from './timer.js';

const SIDE = 512;
const PATIENCE_SECONDS = 10;
const JOBS = ['solve', 'cholesky', 'eigh', 'svd'];

/** Symmetric and positive definite, so that every job takes it. */
const ROWS = Array.from({length: SIDE}, (_, i) =>
  Array.from({length: SIDE}, (_, j) => Math.sin((i + 1) * (j + 1) * 12.9898) + (i === j ? 3 * Math.sqrt(SIDE) : 0)),
);

/** Each gives its jobs, which compute the whole result and free it. */
const LIBRARIES = {
  async tilewise() {
    const [tf, linalg] = [await import('../pkg/index.js'), await import('../pkg/linalg/index.js')];
    const [a, b] = [ROWS, ROWS[0]].map((values) => tf.tensor(values, undefined, 'float64'));
    return Object.fromEntries(JOBS.map((job) => [job, () => tf.dispose(linalg[job](a, b))]));
  },
  async 'ml-matrix'() {
    const ml = await import('ml-matrix');
    const [a, b] = [new ml.Matrix(ROWS), ml.Matrix.columnVector(ROWS[0])];
    return {
      solve: () => ml.solve(a, b),
      cholesky: () => new ml.CholeskyDecomposition(a),
      eigh: () => new ml.EigenvalueDecomposition(a, {assumeSymmetric: true}),
      svd: () => new ml.SingularValueDecomposition(a),
    };
  },
  async 'jax-js'() {
    // jax-js tests its inputs against this class, which Node 20 lacks.
    globalThis.Float16Array ??= class {};
    const jax = await import('@jax-js/jax');
    await jax.init('wasm');
    jax.defaultDevice('wasm');
    const {array, float64, linalg} = jax.numpy;
    const [a, b] = [ROWS, ROWS[0]].map((values) =>
      array(Float64Array.from(values.flat()), {dtype: float64, shape: values === ROWS ? [SIDE, SIDE] : [SIDE]}),
    );
    const read = (results) => [results].flat().forEach((result) => result.dataSync());
    return {
      solve: () => read(linalg.solve(a.ref, b.ref)),
      cholesky: () => read(linalg.cholesky(a.ref)),
      eigh: () => read(linalg.eigh(a.ref)),
      svd: () => read(linalg.svd(a.ref)),
    };
  },
};

const script = fileURLToPath(import.meta.url);

/** In a process of its own, which can be stopped if it takes too long. */
function cell(library, job) {
  // The timer calls a slow job twice.
  const options = {encoding: 'utf8', timeout: 2 * 1000 * PATIENCE_SECONDS};
  const {error, status, stdout, stderr} = spawnSync(process.execPath, [script, library, job], options);
  if (error?.code === 'ETIMEDOUT') return `over ${PATIENCE_SECONDS} s`;
  if (status !== 0) throw new Error(`${library} failed at ${job}: ${stderr}`);
  return stdout.trim();
}

export function run() {
  const libraries = Object.keys(LIBRARIES);
  console.log(`\n| ${SIDE} x ${SIDE}, ms | ${libraries.join(' | ')} |\n|---|${'--:|'.repeat(libraries.length)}`);
  for (const job of JOBS) console.log(`| \`${job}\` | ${libraries.map((name) => cell(name, job)).join(' | ')} |`);
}

if (process.argv[1] === script) {
  const [library, job] = process.argv.slice(2);
  if (library) console.log((await time((await LIBRARIES[library]())[job])).toFixed(1));
  else run();
}
