// Builds pkg/. `--dev` rebuilds in seconds: it keeps panic messages and function names, and leaves out the types, the classic
// scripts and the licence notices.
import {createHash} from 'node:crypto';
import {existsSync, readFileSync, readdirSync, rmSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {parseArgs} from 'node:util';
import {writeClassicScripts, writeModules, writeNodeModules} from './build/bundle.mjs';
import {bind, compile} from './build/compile.mjs';
import {UNPACKER, embed} from './build/embed.mjs';
import {generated, pkg} from './build/layout.mjs';
import {writeNotices} from './build/notices.mjs';
import {writeTypes} from './build/types.mjs';
import {root} from './toolchain.mjs';

const {values: options} = parseArgs({options: {dev: {type: 'boolean', default: false}}});

const compiled = compile(options);
const inputs = [
  compiled,
  UNPACKER,
  ...readdirSync(`${root}/scripts/build`).map((file) => `${root}/scripts/build/${file}`),
];
const digest = inputs.reduce((hash, file) => hash.update(readFileSync(file)), createHash('sha256')).digest('hex');
const stamp = path.join(generated, 'digest');
if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== digest) {
  const size = await embed(bind(compiled, generated, options), generated);
  writeFileSync(stamp, digest);
  // Not on stdout, where `npm pack` prints the tarball's name.
  console.error(`wasm: ${Math.round(size / 1000)} kB`);
}

rmSync(pkg, {recursive: true, force: true});
const {exportNames, bundledFiles} = await writeModules();
await writeNodeModules(exportNames);
if (!options.dev) {
  await writeClassicScripts();
  writeNotices(bundledFiles);
  await writeTypes();
}
