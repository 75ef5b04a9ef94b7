// Fetches the tools that the build and the tests need into .tools/ (or $TILEWISE_TOOLS), each on first use.
// It imports no package, as it also installs those.
import {spawnSync} from 'node:child_process';
import {existsSync, readFileSync, readdirSync, rmSync, statSync} from 'node:fs';
import path from 'node:path';
import {fileURLToPath} from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));
export const tools = process.env.TILEWISE_TOOLS ?? path.join(root, '.tools');
export const TARGET = 'wasm32-unknown-unknown';

/** Pinned, because the crate uses unstable features. */
const RUST = '1.96.0';
const WASM_BINDGEN = readFileSync(path.join(root, 'Cargo.toml'), 'utf8').match(/^wasm-bindgen = "=(.+)"/m)[1];
const [rustupHome, conda] = [path.join(tools, 'rustup'), path.join(tools, 'conda')];

function environment() {
  const toolchains = path.join(rustupHome, 'toolchains');
  const rustups = existsSync(toolchains) ? readdirSync(toolchains).filter((name) => name.startsWith(RUST)) : [];
  const prefixes = [tools, ...rustups.map((name) => path.join(toolchains, name)), conda];
  const PATH = [...prefixes.map((prefix) => path.join(prefix, 'bin')), process.env.PATH].join(path.delimiter);
  return {...process.env, PATH};
}

/** What a command prints, or nothing if it is missing or fails. */
function ask(command, ...args) {
  const {status, stdout} = spawnSync(command, args, {env: environment(), encoding: 'utf8'});
  return status === 0 ? stdout.trim() : '';
}

export const has = (command) => ask(command, '--version') !== '';

function succeeds(command, args, env = {}) {
  // On Windows npm is a batch file, which only a shell can run.
  const shell = process.platform === 'win32' && command === 'npm';
  return spawnSync(command, args, {cwd: root, env: {...environment(), ...env}, stdio: 'inherit', shell}).status === 0;
}

function stop(message) {
  console.error(message);
  process.exit(1);
}

/** Runs a command in the project's root with its tools on the path, and ends this process if it fails. */
export function run(command, args, env) {
  if (!succeeds(command, args, env)) stop(`failed: ${[command, ...args].join(' ')}`);
}

/** False if there is no micromamba, or it cannot supply the packages. */
export function fromCondaForge(...packages) {
  const verb = existsSync(conda) ? 'install' : 'create';
  const options = ['--yes', '--quiet', '--prefix', conda, '--override-channels', '--channel', 'conda-forge'];
  return has('micromamba') && succeeds('micromamba', [verb, ...options, ...packages]);
}

/** Unoptimised, these tools build several times sooner and still run in a moment. */
export function fromCratesIo(crate, version, ...options) {
  const install = ['install', crate, '--version', version, '--debug', '--force', '--root', tools, ...options];
  run('cargo', install, {CARGO_PROFILE_DEV_DEBUG: '0'});
}

function fromRustup() {
  if (!has('rustup')) return false;
  const parts = ['--profile', 'minimal', '--component', 'clippy,rustfmt,rust-src', '--target', TARGET];
  const install = ['toolchain', 'install', RUST, '--no-self-update', ...parts];
  if (succeeds('rustup', install, {RUSTUP_HOME: rustupHome})) return true;
  rmSync(rustupHome, {recursive: true, force: true});
  return false;
}

function hasRust() {
  const libraries = path.join(ask('rustc', '--print', 'sysroot'), 'lib', 'rustlib');
  const complete = [TARGET, 'src'].every((part) => existsSync(path.join(libraries, part)));
  return complete && ask('rustc', '--version').startsWith(`rustc ${RUST} `);
}

/** The environment in which cargo and wasm-bindgen run, which are fetched if need be. */
export function rustEnvironment() {
  const packages = ['rust', `rust-std-${TARGET}`, 'rust-src'].map((name) => `${name}=${RUST}`);
  if (!hasRust() && !fromRustup() && !fromCondaForge(...packages)) {
    stop(`Building tilewise needs Rust ${RUST} with the ${TARGET} target. Install rustup (https://rustup.rs) or micromamba
(https://mamba.readthedocs.io) and run this again: either will fetch Rust into ${path.relative(root, tools)}/.`);
  }
  if (ask('wasm-bindgen', '--version') !== `wasm-bindgen ${WASM_BINDGEN}`) {
    fromCratesIo('wasm-bindgen-cli', WASM_BINDGEN, '--no-default-features');
  }
  return environment();
}

/** Installs the npm packages that `folder` locks, unless they are newer than its lock file. */
export function installPackages(folder = root) {
  const changed = (file) => statSync(path.join(folder, file), {throwIfNoEntry: false})?.mtimeMs ?? 0;
  if (changed('node_modules/.package-lock.json') < changed('package-lock.json')) {
    run('npm', ['ci', '--prefix', folder, '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']);
  }
}
