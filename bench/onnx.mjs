// Times tilewise/onnx and onnxruntime-web on published ONNX files, in this Node. `--only` matches the names of the jobs.
import {readFileSync} from 'node:fs';
import path from 'node:path';
import {installPackages, root} from '../scripts/toolchain.mjs';
import * as work from '../tests/onnx/compared/jobs.mjs';
import {download} from './size.mjs';
import {geometricMean, median, timeCalls} from './timer.js';

/** Each job's `files` are a float32 one and perhaps an int8 one. `pass` takes a session, its runtime's `Tensor`, and the round. */
async function listJobs() {
  installPackages(path.join(root, 'examples'));
  const {MODELS, filesOf} = await import('../tests/onnx/compared/sources.mjs');
  const whisper = await filesOf(MODELS.whisper);
  return [
    {
      name: 'MiniLM, 24 sentences of 6 to 70 tokens',
      files: (await filesOf(MODELS.miniLm)).slice(0, 2),
      pass: (...args) => work.embedSentences(...args, 24),
    },
    {name: "Whisper tiny's encoder, 30 s", files: whisper.slice(0, 2), pass: work.encodeSound},
    {name: 'Its decoder, 25 steps', files: whisper.slice(2, 4), pass: (...args) => work.decodeTokens(...args, 25)},
    {
      name: 'Piper, 30 or more phonemes',
      files: (await filesOf(MODELS.piper)).slice(0, 1),
      pass: (session, Tensor, round) => work.speakPiper(session, Tensor, work.drawWholes(30 + round, 14, 60, round)),
    },
  ];
}

/** For each runtime, the time to load and the timed pass of each round. They take turns. */
async function timeFile(runtimes, file, pass, rounds) {
  const sides = [];
  for (const {InferenceSession, Tensor} of runtimes) {
    const bytes = readFileSync(file);
    const {ms, result: session} = await timeCalls(() => InferenceSession.create(bytes, {logSeverityLevel: 4}));
    sides.push({session, Tensor, loadMs: ms, passes: []});
  }
  for (let round = 0; round <= rounds; round++)
    for (const {session, Tensor, passes} of sides) passes.push(await timeCalls(() => pass(session, Tensor, round)));
  for (const {session} of sides) await session.release();
  return sides;
}

async function printDownloads() {
  const whole = (entry) => `import * as ort from '${entry}'; globalThis.ort = ort;`;
  const ours = await download(whole('../pkg/onnx/index.js'));
  const theirs = await download(whole('onnxruntime-web/wasm'), 'onnxruntime-web/dist/ort-wasm-simd-threaded.wasm');
  console.log(
    `In brotli, tilewise/onnx is ${Math.round(ours / 1000)} kB and onnxruntime-web ${Math.round(theirs / 1000)} kB.`,
  );
}

export async function run({only = '', threads = 1, rounds = 8} = {}) {
  const runtimes = [await import('onnxruntime-web'), await import('../pkg/node/onnx.js')];
  for (const {env} of runtimes) env.wasm.numThreads = threads;
  console.log('\n| Job | File | ort, ms | tilewise, ms | Lead | Cold lead | ort error | tilewise error |');
  console.log(`|---|---|${'--:|'.repeat(6)}`);
  const leads = [];
  for (const {name, files, pass} of (await listJobs()).filter((job) => new RegExp(only).test(job.name))) {
    let exact;
    for (const file of files) {
      const sides = await timeFile(runtimes, file, pass, rounds);
      const kind = exact ? 'int8' : 'float32';
      exact ??= sides[0].passes.at(-1).result;
      const errors = sides.map(({passes}) => work.distance(passes.at(-1).result, exact).toExponential(0));
      const [theirCold, ourCold] = sides.map(({loadMs, passes}) => loadMs + passes[0].ms);
      const [theirs, ours] = sides.map(({passes}) => passes.slice(1).map(({ms}) => ms));
      // Rounds differ in their inputs, so each is compared with its twin.
      leads.push(median(theirs.map((ms, round) => ms / ours[round])));
      const times = [theirs, ours].map((each) => median(each).toFixed(0));
      const ratios = [leads.at(-1), theirCold / ourCold].map((ratio) => `${ratio.toFixed(2)}x`);
      console.log(`| ${[name, kind, ...times, ...ratios, ...errors].join(' | ')} |`);
    }
  }
  console.log(`\nThe geometric mean of the leads is ${geometricMean(leads).toFixed(2)}x.`);
  if (!only) await printDownloads();
}
