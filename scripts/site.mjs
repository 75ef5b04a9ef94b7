// Builds www/ and the manual into static files that any host can serve.
import {copyFileSync, mkdirSync, rmSync, writeFileSync} from 'node:fs';
import {createRequire} from 'node:module';
import path from 'node:path';
import esbuild from 'esbuild';
import {writeManual} from './manual.mjs';
import {codeBlock, fillPage} from './manual/html.mjs';
import {PLAYGROUND_PACKAGES} from './snippet.mjs';
import {TARBALL, packInto} from './tarball.mjs';
import {root} from './toolchain.mjs';

/** The home page's script, and those of its workers. */
const MODULES = ['main', 'playground/worker', 'training/worker', 'benchmark/tilewise', 'benchmark/tfjs'];
const TFJS_WASM = 'tfjs-backend-wasm-simd.wasm';

function bundle(folder) {
  const options = {absWorkingDir: root, outdir: folder, bundle: true, minify: true, logLevel: 'warning'};
  return Promise.all([
    esbuild.build({
      ...options,
      entryPoints: [
        ...MODULES.map((name) => ({in: `./www/${name}.js`, out: name})),
        ...PLAYGROUND_PACKAGES.map((name) => ({in: name, out: `playground/packages/${name}`})),
      ],
      define: {PLAYGROUND_PACKAGES: JSON.stringify(PLAYGROUND_PACKAGES)},
      format: 'esm',
      splitting: true,
      chunkNames: 'chunks/[hash]',
    }),
    // A classic script, so that the manual and its search also work when opened from a disk.
    esbuild.build({...options, entryPoints: ['./www/every-page.js', './www/style.css'], format: 'iife'}),
  ]);
}

function writeHome(folder) {
  const html = fillPage('index.html', {site: '.', tarball: TARBALL});
  const withCode = html.replace(/<pre data-language="(\w+)">\s*(.*?)<\/pre\s*>/gs, (_, language, code) =>
    codeBlock(code, language),
  );
  writeFileSync(path.join(folder, 'index.html'), withCode);
}

/** Returns the folder. */
export async function buildSite(folder = path.join(root, 'target', 'site')) {
  rmSync(folder, {recursive: true, force: true});
  mkdirSync(folder, {recursive: true});
  await Promise.all([bundle(folder), packInto(folder)]);
  const peer = createRequire(import.meta.url).resolve(`@tensorflow/tfjs-backend-wasm/dist/${TFJS_WASM}`);
  copyFileSync(peer, path.join(folder, 'benchmark', TFJS_WASM));
  writeHome(folder);
  writeManual(path.join(folder, 'manual'));
  return folder;
}
