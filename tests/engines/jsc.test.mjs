// The tests of the ops again in JavaScriptCore, Safari's engine, which has no relaxed SIMD.
import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import {mkdtempSync, readdirSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {test} from 'node:test';
import {fileURLToPath} from 'node:url';
import esbuild from 'esbuild';
import which from 'which';

const beside = (file) => fileURLToPath(new URL(file, import.meta.url));
const jsc = which.sync('jsc', {nothrow: true});
const KERNEL_SUITES = /\b(binary|extrema|layout|matmul|quantized|conv|depthwise|pooling)\.test\.mjs$/;
const suites = readdirSync(beside('../ops'), {recursive: true}).filter((file) => KERNEL_SUITES.test(file));

// CI installs jsc, so there its absence is a failure.
const skip = !jsc && !process.env.CI && 'jsc is not installed (Debian: libjavascriptcoregtk-4.0-bin)';

test('the kernels pass their tests in JavaScriptCore', {skip}, async (context) => {
  const folder = mkdtempSync(path.join(tmpdir(), 'tilewise-jsc-'));
  context.after(() => rmSync(folder, {recursive: true}));
  const imports = ['./jsc-host.mjs', ...suites.map((file) => `../ops/${file}`), '../compile/random.test.mjs'];
  await esbuild.build({
    stdin: {contents: `${imports.map((file) => `import '${file}';`).join('')} report();`, resolveDir: beside('.')},
    alias: {'node:test': beside('jsc-host.mjs'), 'node:assert/strict': beside('jsc-host.mjs')},
    bundle: true,
    outfile: path.join(folder, 'suites.js'),
  });
  const {stdout, stderr} = spawnSync(jsc, [path.join(folder, 'suites.js')], {encoding: 'utf8'});
  assert.match(stdout, /^[1-9]\d* ran, 0 failed$/m, stdout + stderr);
});
