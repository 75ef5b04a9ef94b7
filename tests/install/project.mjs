// A user's project outside the checkout.
import {execFile} from 'node:child_process';
import {cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {fileURLToPath} from 'node:url';
import {promisify} from 'node:util';
import {packInto} from '../../scripts/tarball.mjs';
import {root} from '../../scripts/toolchain.mjs';

/** What the sample app reports. */
export const outcomeOn = (threads) => ({
  chained: [200001, 400001, 600001],
  namespace: [
    [1, 0],
    [0, 1],
  ],
  seeded: 2,
  backend: ['tilewise', [[11]]],
  threads: [threads, threads],
});

export function temporaryFolder() {
  const folder = realpathSync(mkdtempSync(path.join(tmpdir(), 'tilewise-')));
  process.once('exit', () => rmSync(folder, {recursive: true, force: true}));
  return folder;
}

/** What a command prints. If it fails, the error holds all of its output. */
export async function run(cwd, command, args, env = {}) {
  // On Windows npm is a batch file, which only a shell can run.
  const shell = process.platform === 'win32' && command === 'npm';
  try {
    const options = {cwd, env: {...process.env, ...env}, shell, maxBuffer: 1 << 26};
    return (await promisify(execFile)(command, args, options)).stdout.trim();
  } catch (error) {
    throw new Error(error.message + error.stdout, {cause: error});
  }
}

/** Runs the command-line tool at `script` in the checkout's packages. */
export const tool = (cwd, script, ...args) =>
  run(cwd, process.execPath, [path.join(root, 'node_modules', script), ...args]);

/** What a module prints, as JSON, when it is run in `folder`. */
export async function evaluate(folder, source, flags = []) {
  return JSON.parse(await run(folder, process.execPath, [...flags, '--input-type=module', '--eval', source]));
}

/** Packs the package as it is now built. */
export const pack = () => packInto(temporaryFolder());

/** A copy of the named folders beside this file, merged into one. */
export function copyOf(...names) {
  const folder = temporaryFolder();
  for (const name of names) cpSync(fileURLToPath(new URL(name, import.meta.url)), folder, {recursive: true});
  return folder;
}

export const install = (folder, args, env) =>
  run(folder, 'npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', ...args], env);

/** The sample app's folder, with tilewise installed from `origin` and nothing else. */
export async function projectWith(origin, env) {
  const folder = copyOf('app');
  writeFileSync(path.join(folder, 'package.json'), '{"private": true, "type": "module"}');
  await install(folder, [origin], env);
  return folder;
}

export function addTfjs(folder) {
  const tfjs = 'node_modules/@tensorflow/tfjs-core';
  mkdirSync(path.dirname(path.join(folder, tfjs)), {recursive: true});
  symlinkSync(path.join(root, tfjs), path.join(folder, tfjs), 'junction');
  return folder;
}

export const RUN_APP = `await import('./main.js'); console.log(JSON.stringify(await outcome));`;
