// Builds www/ and the manual into static files that any host can serve.
import {copyFileSync, rmSync} from 'node:fs';
import {createRequire} from 'node:module';
import path from 'node:path';
import esbuild from 'esbuild';
import {writeManual} from './manual.mjs';
import {root} from './toolchain.mjs';

const ENTRIES = [
  'index.html',
  'style.css',
  'main.js',
  'playground/worker.js',
  'benchmark/tilewise.js',
  'benchmark/tfjs.js',
];
const TFJS_WASM = 'tfjs-backend-wasm-simd.wasm';

/** Returns the folder. */
export async function buildSite(folder = path.join(root, 'target', 'site')) {
  rmSync(folder, {recursive: true, force: true});
  await esbuild.build({
    entryPoints: ENTRIES.map((file) => path.join(root, 'www', file)),
    outdir: folder,
    loader: {'.html': 'copy'},
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    logLevel: 'warning',
  });
  const peer = createRequire(import.meta.url).resolve(`@tensorflow/tfjs-backend-wasm/dist/${TFJS_WASM}`);
  copyFileSync(peer, path.join(folder, 'benchmark', TFJS_WASM));
  writeManual(path.join(folder, 'manual'));
  return folder;
}
