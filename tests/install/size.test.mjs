import assert from 'node:assert/strict';
import {test} from 'node:test';
import {fileURLToPath} from 'node:url';
import {brotliCompressSync} from 'node:zlib';
import esbuild from 'esbuild';

test('the whole main entry downloads in under 240 kB', async () => {
  const stdin = {
    contents: `import * as tf from '../../pkg/index.js'; globalThis.tf = tf;`,
    resolveDir: fileURLToPath(new URL('.', import.meta.url)),
  };
  const {outputFiles} = await esbuild.build({stdin, bundle: true, minify: true, write: false, format: 'esm'});
  const bytes = brotliCompressSync(outputFiles[0].contents).length;
  assert.ok(bytes < 240_000, `${bytes} bytes in brotli`);
});
