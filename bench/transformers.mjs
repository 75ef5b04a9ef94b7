// Times the examples' models on one thread, in this Node and in Chromium. `--only` matches encoder, decoder and search.
import {readFileSync} from 'node:fs';
import path from 'node:path';
import {fileURLToPath, pathToFileURL} from 'node:url';
import esbuild from 'esbuild';
import {findBrowsers, launch} from '../scripts/browsers.mjs';
import {serve} from '../scripts/server.mjs';
import {installPackages, root} from '../scripts/toolchain.mjs';

const folder = fileURLToPath(new URL('.', import.meta.url));
const BUNDLE = path.join(root, 'target', 'bench', 'transformers.mjs');
const [ENCODER, DECODER, EXPORTS] = [
  'sentence-transformers/all-MiniLM-L6-v2',
  'distilbert/distilgpt2',
  'Xenova/all-MiniLM-L6-v2',
];
const FILES = {
  encoder: [ENCODER, 'model.safetensors'],
  decoder: [DECODER, 'model.safetensors'],
  float32: [EXPORTS, 'onnx/model.onnx'],
  int8: [EXPORTS, 'onnx/model_quantized.onnx'],
};

const TEXT = `The harbour froze early that winter, and the ferry stayed at its mooring until March. People walked to the mainland
over the ice, pulling sledges of flour, lamp oil and letters. The schoolteacher marked a safe path with spruce branches, and every
morning two fishermen drilled holes along it to measure the thickness. Nobody could remember a colder year. When the thaw came at
last, it came in a single night, with a noise like distant thunder, and by breakfast there was open water from the pier to the
lighthouse. The captain started his engine, the baker ordered sugar, and the children, who had enjoyed the whole adventure, were
sorry to see it end.`;

function print(engine, rows) {
  console.log(
    `\n| ${engine}, one thread | Rival | Rival, ms | tilewise, ms | Lead | Accuracy |\n|---|---|--:|--:|--:|---|`,
  );
  for (const [job, rival, theirs, ours, note] of rows) {
    console.log(
      `| ${[job, rival, theirs.toFixed(2), ours.toFixed(2), `${(theirs / ours).toFixed(2)}x`, note].join(' | ')} |`,
    );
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
    prompt: decoder.tokenizer.encode(TEXT).ids.slice(0, 32),
    urls: {},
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
    for (const [name, source] of Object.entries(FILES)) {
      const {dir, base} = path.parse(await locate(...source));
      servers.push(await serve({folder: dir, headers: {'access-control-allow-origin': '*'}}));
      inputs.urls[name] = servers.at(-1).url + base;
    }
    for (const engine of [inNode, inChromium]) await engine(inputs);
  } finally {
    servers.forEach((server) => server.close());
  }
}
