// Builds the side modules: each crate in src/side becomes a wasm module of its own, which only the entry that imports
// `generated/side/NAME.js` downloads. They use plain SIMD, have their own memory and import nothing.
import {execFileSync} from 'node:child_process';
import {mkdirSync, readFileSync, readdirSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {TARGET, root, rustEnvironment} from '../toolchain.mjs';
import {packForLoader} from './embed.mjs';
import {lowerRelaxedSimd} from './relaxed.mjs';

export const SIDE_MODULES = readdirSync(path.join(root, 'src', 'side'));

/**
 * Returns the path of the .wasm that cargo wrote for the crate `tilewise-NAME`. `--dev` gets the release build too, as
 * nearly all the time goes to libraries, which are then compiled only once.
 */
export function compileSide(name) {
  const targetDir = path.resolve(root, process.env.CARGO_TARGET_DIR ?? 'target', 'side');
  const build = ['--release', '--target', TARGET, '--target-dir', targetDir, '-Zchecksum-freshness'];
  // Panic messages would otherwise hold the paths of this machine's copies of the libraries.
  const flags = '-Ctarget-feature=+simd128 -Cstrip=symbols -Zlocation-detail=none';
  const env = {...rustEnvironment(), RUSTC_BOOTSTRAP: '1', RUSTFLAGS: flags};
  execFileSync('cargo', ['build', '--package', `tilewise-${name}`, ...build], {cwd: root, env, stdio: 'inherit'});
  return path.join(targetDir, TARGET, 'release', `tilewise_${name.replaceAll('-', '_')}.wasm`);
}

/** Writes the module as TypeScript, and returns its size. */
export async function embedSide(name, wasmFile, outDir) {
  const {module, code} = lowerRelaxedSimd(readFileSync(wasmFile));
  const folder = path.join(outDir, 'side');
  mkdirSync(folder, {recursive: true});
  writeFileSync(path.join(folder, `${name}.ts`), `export const packed = ${await packForLoader(module, code)};\n`);
  return module.length;
}
