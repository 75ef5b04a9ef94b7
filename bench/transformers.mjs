// Times attention, quantized weights and the examples' models on one thread, in this Node and in Chromium. `--only` matches the
// names of the jobs in pages/transformers.js.
import {mkdirSync, readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {fileURLToPath, pathToFileURL} from 'node:url';
import esbuild from 'esbuild';
import {findBrowsers, launch} from '../scripts/browsers.mjs';
import {serve} from '../scripts/server.mjs';
import {installPackages, root} from '../scripts/toolchain.mjs';

const folder = fileURLToPath(new URL('.', import.meta.url));
const BUNDLE = path.join(root, 'target', 'bench', 'transformers.mjs');
const LLAMA_GRAPH = path.join(root, 'target', 'bench', 'llama.onnx');
const [ENCODER, DECODER, EXPORTS] = [
  'sentence-transformers/all-MiniLM-L6-v2',
  'HuggingFaceTB/SmolLM2-135M-Instruct',
  'Xenova/all-MiniLM-L6-v2',
];
const CONTEXT = 1024;

const TEXT = readFileSync(path.join(root, 'tests', 'vectors', 'transformers', 'story.txt'), 'utf8');

const shown = (ms) => (ms < 100 ? ms.toPrecision(3) : ms.toFixed(0));

function print(engine, rows) {
  console.log(
    `\n| ${engine}, one thread | Rival | Rival, ms | tilewise, ms | Lead | Note |\n|---|---|--:|--:|--:|---|`,
  );
  for (const [job, rival, theirs, ours, note] of rows) {
    console.log(`| ${[job, rival, shown(theirs), shown(ours), `${(theirs / ours).toFixed(2)}x`, note].join(' | ')} |`);
  }
}

async function inChromium(inputs) {
  const chrome = findBrowsers().find(({name}) => name === 'chrome');
  if (!chrome) throw new Error('the benchmark needs Chromium or Chrome: install one, or set CHROMIUM to its path');
  const server = await serve({folder, files: {'/index.html': '', '/jobs.js': readFileSync(BUNDLE)}});
  const browser = await launch(chrome);
  try {
    const page = await browser.newPage();
    await page.goto(server.url);
    const measure = async (inputs) => {
      const [jobs, ort] = await Promise.all(
        ['/jobs.js', '/node_modules/onnxruntime-web/dist/ort.wasm.min.mjs'].map((url) => import(url)),
      );
      return jobs.measure(ort, inputs);
    };
    print(await browser.version(), await page.evaluate(measure, inputs));
  } finally {
    await browser.close();
    server.close();
  }
}

async function inNode(inputs) {
  const {measure} = await import(pathToFileURL(BUNDLE));
  print(`Node ${process.version}`, await measure(await import('onnxruntime-web'), inputs));
}

export async function run({only = '', rounds = 8} = {}) {
  installPackages(path.join(root, 'examples'));
  const {locate, openModel} = await import('../examples/hub.mjs');
  const [encoder, decoder] = [await openModel(ENCODER), await openModel(DECODER)];
  const {ids} = encoder.tokenizer.encode(TEXT);
  const inputs = {
    only,
    rounds,
    configs: {encoder: encoder.config, decoder: decoder.config},
    texts: [12, 128].map((length) => [...ids.slice(0, length - 1), ids.at(-1)]),
    prompt: decoder.tokenizer.encode(TEXT.repeat(4)).ids.slice(0, CONTEXT),
    urls: {},
  };
  if (new RegExp(only).test('prompts')) {
    const {llamaGraph} = await import('./llama-graph.mjs');
    mkdirSync(path.dirname(LLAMA_GRAPH), {recursive: true});
    writeFileSync(LLAMA_GRAPH, await llamaGraph(decoder, CONTEXT));
  }
  const files = {
    encoder: await locate(ENCODER, 'model.safetensors'),
    decoder: await locate(DECODER, 'model.safetensors'),
    float32: await locate(EXPORTS, 'onnx/model.onnx'),
    int8: await locate(EXPORTS, 'onnx/model_quantized.onnx'),
    llama: LLAMA_GRAPH,
  };
  await esbuild.build({
    entryPoints: [path.join(folder, 'pages', 'transformers.js')],
    absWorkingDir: root,
    alias: {tilewise: './pkg/index.js', 'tilewise/safetensors': './pkg/safetensors/index.js'},
    bundle: true,
    outfile: BUNDLE,
    format: 'esm',
  });
  const servers = [];
  try {
    for (const [name, file] of Object.entries(files)) {
      const {dir, base} = path.parse(file);
      servers.push(await serve({folder: dir, headers: {'access-control-allow-origin': '*'}}));
      inputs.urls[name] = servers.at(-1).url + base;
    }
    for (const engine of [inNode, inChromium]) await engine(inputs);
  } finally {
    servers.forEach((server) => server.close());
  }
}
