// Builds pkg/. `--dev` rebuilds in seconds: it keeps panic messages and function names, and leaves out the types, the classic
// scripts and the licence notices. `--checked` is `--dev` with debug assertions and overflow checks.
import {createHash} from 'node:crypto';
import {existsSync, readFileSync, readdirSync, rmSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {parseArgs} from 'node:util';
import {writeAsOnnxruntime} from './build/as-onnxruntime.mjs';
import {writeClassicScripts, writeModules, writeNodeModules} from './build/bundle.mjs';
import {bind, compile} from './build/compile.mjs';
import {writeContract} from './build/contract.mjs';
import {UNPACKER, embed} from './build/embed.mjs';
import {generated, pkg} from './build/layout.mjs';
import {writeNotices} from './build/notices.mjs';
import {SIDE_MODULES, compileSide, embedSide} from './build/side.mjs';
import {writeTfjsNode} from './build/tfjs-node.mjs';
import {writeTypes} from './build/types.mjs';
import {root} from './toolchain.mjs';

const {dev, checked} = parseArgs({options: {dev: {type: 'boolean'}, checked: {type: 'boolean'}}}).values;
const options = {dev: dev || checked, checked};

/** Calls `write`, which embeds the module `compiled`, unless neither that nor the build has changed since the last time. */
async function refresh(name, compiled, write) {
  const scripts = readdirSync(`${root}/scripts/build`).map((file) => `${root}/scripts/build/${file}`);
  const inputs = [compiled, UNPACKER, ...scripts];
  const digest = inputs.reduce((hash, file) => hash.update(readFileSync(file)), createHash('sha256')).digest('hex');
  const stamp = path.join(generated, `${name}.digest`);
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;
  const size = await write(compiled);
  writeFileSync(stamp, digest);
  // Not on stdout, where `npm pack` prints the tarball's name.
  console.error(`${name}: ${Math.round(size / 1000)} kB`);
}

await refresh('wasm', compile(options), (file) => embed(bind(file, generated, options), generated));
writeContract(generated);
for (const name of SIDE_MODULES) await refresh(name, compileSide(name), (file) => embedSide(name, file, generated));

rmSync(pkg, {recursive: true, force: true});
const {entries, bundledFiles} = await writeModules();
await writeNodeModules(entries);
await writeTfjsNode();
writeAsOnnxruntime();
if (!options.dev) {
  await writeClassicScripts();
  writeNotices(bundledFiles);
  await writeTypes();
}
