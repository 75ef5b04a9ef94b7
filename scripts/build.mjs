// Builds pkg/. `--dev` rebuilds in seconds, keeps panic messages and function names, and leaves out the types.
import {execFileSync} from 'node:child_process';
import {existsSync, readFileSync, readdirSync, rmSync, writeFileSync} from 'node:fs';
import {createHash} from 'node:crypto';
import path from 'node:path';
import {parseArgs} from 'node:util';
import esbuild from 'esbuild';
import {bind, compile} from './build/compile.mjs';
import {embed} from './build/embed.mjs';
import {root} from './toolchain.mjs';

const {values: options} = parseArgs({options: {dev: {type: 'boolean', default: false}}});
const [source, pkg] = [path.join(root, 'pkg-template'), path.join(root, 'pkg')];
const generated = path.join(source, 'generated');

const compiled = compile(options);
const inputs = [compiled, ...readdirSync(`${root}/scripts/build`).map((file) => `${root}/scripts/build/${file}`)];
const digest = inputs.reduce((hash, file) => hash.update(readFileSync(file)), createHash('sha256')).digest('hex');
const stamp = path.join(generated, 'digest');
if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== digest) {
  const size = embed(bind(compiled, generated, options), generated);
  writeFileSync(stamp, digest);
  console.log(`wasm: ${Math.round(size / 1000)} kB`);
}

rmSync(pkg, {recursive: true, force: true});
await esbuild.build({
  entryPoints: ['index.ts', 'tfjs/index.ts', 'npy/index.ts'].map((file) => path.join(source, file)).filter(existsSync),
  outdir: pkg,
  outbase: source,
  bundle: true,
  splitting: true,
  format: 'esm',
  target: 'es2022',
  external: ['@tensorflow/tfjs-core'],
  logLevel: 'warning',
});
if (!options.dev) execFileSync(process.execPath, ['node_modules/typescript/bin/tsc'], {cwd: root, stdio: 'inherit'});
