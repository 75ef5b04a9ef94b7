// Compiles the crate and runs wasm-bindgen on it.
import {execFileSync} from 'node:child_process';
import path from 'node:path';
import {root, rustEnvironment} from '../toolchain.mjs';

const TARGET = 'wasm32-unknown-unknown';
const WASM_OPT = path.join(root, 'node_modules', 'binaryen', 'bin', 'wasm-opt');
const LINK_ARGUMENTS = [
  '--shared-memory',
  '--import-memory',
  '--max-memory=4294967296',
  ...['__wasm_init_tls', '__tls_size', '__tls_align', '__tls_base'].map((name) => `--export=${name}`),
];

/** Returns the path of the .wasm that cargo wrote. Shared memory needs a standard library rebuilt with atomics. */
export function compile({dev, checked}) {
  const profile = checked ? 'checked' : dev ? 'quick' : 'release';
  const targetDir = path.resolve(root, process.env.CARGO_TARGET_DIR ?? 'target', 'package');
  const flags = [
    '-Ctarget-feature=+simd128,+relaxed-simd,+atomics,+bulk-memory',
    ...LINK_ARGUMENTS.map((argument) => `-Clink-arg=${argument}`),
    ...(dev ? [] : ['-Zunstable-options', '-Cpanic=immediate-abort']),
  ];
  const env = {...rustEnvironment(), RUSTC_BOOTSTRAP: '1', RUSTFLAGS: flags.join(' ')};
  const build = ['--profile', profile, '--target', TARGET, '--target-dir', targetDir, '-Zbuild-std=std,panic_abort'];
  // Judging sources by their contents, not their dates, lets another checkout of them reuse this slow build.
  if (!dev) build.push('-Zchecksum-freshness');
  // The standard library's compact variants concern formatting and sorting, which no kernel waits for.
  build.push('-Zbuild-std-features=optimize_for_size');
  // Each worker points this at a stack of its own.
  const crateFlags = ['-Clink-arg=--export=__stack_pointer'];
  // `compile` adds the functions that it generates to the table.
  crateFlags.push('-Clink-arg=--export-table', '-Clink-arg=--growable-table');
  // V8 unrolls hot loops by itself, so unrolling those of unknown length here only adds to the download.
  crateFlags.push('-Cllvm-args=-unroll-runtime=false', '-Cllvm-args=-unroll-allow-partial=false');
  // Level 3 adds 3 kB and no speed. Only its limit for unrolling is needed, to keep a kernel's tile in registers.
  // Unlike `-unroll-threshold`, this one leaves alone the functions that are optimised for size.
  crateFlags.push('-Copt-level=2', '-Cllvm-args=-unroll-threshold-default=300');
  const command = ['rustc', '--lib', '--crate-type=cdylib', ...build, '--', ...crateFlags];
  execFileSync('cargo', command, {cwd: root, env, stdio: 'inherit'});
  return path.join(targetDir, TARGET, profile, 'tilewise.wasm');
}

/** Writes the glue (`wasm.js`), its types and the final module into `outDir`, and returns the module's path. */
export function bind(compiled, outDir, {dev}) {
  const options = ['--target', 'web', '--omit-default-module-path', '--out-name', 'wasm', '--out-dir', outDir];
  // Without this, it drops the export of the function table.
  options.push('--keep-lld-exports');
  execFileSync('wasm-bindgen', [...options, compiled], {env: rustEnvironment(), stdio: 'inherit'});
  const module = path.join(outDir, 'wasm_bg.wasm');
  // Functions of like names have like code, which compresses better side by side. No body is changed, and the names go.
  const passes = [
    'duplicate-function-elimination',
    'reorder-functions-by-name',
    'strip-producers',
    'strip-target-features',
  ];
  const tidying = [WASM_OPT, module, ...passes.map((pass) => `--${pass}`), '-o', module];
  if (!dev) execFileSync(process.execPath, tidying, {stdio: 'inherit'});
  return module;
}
