// `npm run bench -- [PART...] [--only NAME_REGEX] [--threads N] [--rounds N] [--plain]`
// Builds the package, installs the peers and prints Markdown tables. `--plain` keeps tilewise from using relaxed SIMD.
import {fileURLToPath} from 'node:url';
import {parseArgs} from 'node:util';
import {installPackages, run} from '../scripts/toolchain.mjs';
import {groups} from './pages/workloads.js';

const SCRIPTS = ['batching', 'fit', 'linalg', 'node', 'onnx', 'peak', 'size', 'startup', 'sweep', 'transformers'];
const PARTS = [...Object.keys(groups), ...SCRIPTS];

const {values, positionals} = parseArgs({
  allowPositionals: true,
  options: {
    only: {type: 'string', default: ''},
    threads: {type: 'string', default: '1'},
    rounds: {type: 'string', default: '8'},
    plain: {type: 'boolean', default: false},
  },
});
const chosen = positionals.length ? positionals : PARTS;
const unknown = chosen.find((part) => !PARTS.includes(part));
if (unknown) throw new Error(`the parts are ${PARTS.join(', ')}, not ${unknown}`);

installPackages();
installPackages(fileURLToPath(new URL('.', import.meta.url)));
run(process.execPath, ['scripts/build.mjs']);

const inBrowser = chosen.filter((part) => part in groups);
const options = {...values, threads: Number(values.threads), rounds: Number(values.rounds)};
if (inBrowser.length) await (await import('./speed.mjs')).run(inBrowser, options);
for (const script of SCRIPTS.filter((part) => chosen.includes(part)))
  await (await import(`./${script}.mjs`)).run(options);
