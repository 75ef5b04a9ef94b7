// What a page downloads for the whole main entry, and for three ops: the minified bundle plus any .wasm file, in brotli bytes.
import {readFileSync} from 'node:fs';
import {fileURLToPath} from 'node:url';
import {brotliCompressSync} from 'node:zlib';
import esbuild from 'esbuild';

const folder = fileURLToPath(new URL('.', import.meta.url));

export async function download(contents, ...files) {
  const options = {stdin: {contents, resolveDir: folder}, bundle: true, minify: true, write: false, format: 'esm'};
  const {outputFiles} = await esbuild.build(options);
  const parts = [outputFiles[0].contents, ...files.map((file) => readFileSync(`${folder}/node_modules/${file}`))];
  return parts.reduce((bytes, part) => bytes + brotliCompressSync(part).length, 0);
}

export const mainEntryBytes = () => download(`import * as tf from '../pkg/index.js'; globalThis.tf = tf;`);

export const threeOpsBytes = () =>
  download(`import {add, broadcastTo, sum} from '../pkg/index.js'; globalThis.y = sum(add(broadcastTo([1], [2]), 1));`);

export async function run() {
  const peerBytes = await download(
    `import * as tf from '@tensorflow/tfjs-core'; import '@tensorflow/tfjs-backend-wasm'; globalThis.tf = tf;`,
    '@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm',
  );
  const sizes = {
    'tilewise, the whole main entry': await mainEntryBytes(),
    'tilewise, three ops': await threeOpsBytes(),
    'tfjs-core with its wasm backend': peerBytes,
  };
  console.log('\n| Download | kB in brotli |\n|---|--:|');
  for (const [name, bytes] of Object.entries(sizes)) console.log(`| ${name} | ${Math.round(bytes / 1000)} |`);
}
