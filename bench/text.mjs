// Times `loadText` and `loadTable` against NumPy's `loadtxt`, each in a fresh process that reads the file once.
// `node bench/text.mjs 200 tabs` sets the megabytes and picks a file. PYTHON names an interpreter that has NumPy.
import {execFileSync} from 'node:child_process';
import {mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';

const [megabytes = 20, only = ''] = process.argv.slice(2);
const noise = () => 20 * Math.random() - 10;
const FILES = [
  ['6 decimals, commas', ',', () => noise().toFixed(6)],
  ['19 digits, spaces', ' ', () => noise().toExponential(18)],
  ['bytes, tabs', '\t', () => Math.floor(256 * Math.random())],
  ['one digit a line', '\n', () => Math.floor(10 * Math.random())],
];

/** Each program prints its milliseconds, of which Node's first part is reading the file, and its process's peak memory. */
const inNode = (call) => `
  import {readFileSync} from 'node:fs';
  import {loadTable, loadText} from 'tilewise/npy';
  import {timeCalls} from '${new URL('timer.js', import.meta.url)}';
  loadText('1');
  const {ms: readMs, result: text} = await timeCalls(() => readFileSync(process.argv[1], 'utf8'));
  const {ms} = await timeCalls(() => ${call});
  console.log(Math.round(readMs), '+', Math.round(ms), 'ms,', process.resourceUsage().maxRSS >> 10, 'MiB');`;
const IN_PYTHON = `
import numpy, resource, sys, time
start = time.perf_counter()
numpy.loadtxt(sys.argv[1], delimiter=sys.argv[2].strip('\\n') or None)
print(round(1000 * (time.perf_counter() - start)), 'ms,', resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10, 'MiB')`;

const run = (command, ...args) => String(execFileSync(command, args)).trim();
const folder = mkdtempSync(path.join(tmpdir(), 'tilewise-'));
const file = path.join(folder, 'table');
try {
  for (const [name, delimiter, cell] of FILES.filter(([name]) => name.includes(only))) {
    const block = Array.from({length: 1000}, () => `${Array.from({length: 10}, cell).join(delimiter)}\n`).join('');
    writeFileSync(file, '');
    for (let size = 0; size < megabytes * 1e6; size += block.length) writeFileSync(file, block, {flag: 'a'});
    console.log(name, {
      loadText: run(process.execPath, '--input-type=module', '--eval', inNode('loadText(text)'), file),
      loadTable: run(
        process.execPath,
        '--input-type=module',
        '--eval',
        inNode('loadTable(text, {header: false})'),
        file,
      ),
      loadtxt: run(process.env.PYTHON ?? 'python3', '-c', IN_PYTHON, file, delimiter),
    });
  }
} finally {
  rmSync(folder, {recursive: true});
}
