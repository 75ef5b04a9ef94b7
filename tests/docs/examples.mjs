// Runs the manual's examples as a user's programs. A line that ends in `// → text` must print that text.
import {mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {root} from '../../scripts/toolchain.mjs';
import {install, run, temporaryFolder} from '../install/project.mjs';

const manual = readdirSync(path.join(root, 'docs'), {recursive: true}).filter((file) => file.endsWith('.md'));
export const pages = ['README.md', ...manual.map((file) => `docs/${file}`)];

export const read = (page) => readFileSync(path.join(root, page), 'utf8');
/** The blocks of code whose language matches the pattern `language`. */
export const examplesIn = (page, language = 'js') =>
  [...read(page).matchAll(new RegExp(`^\`{3}${language}\n(.*?)^\`{3}`, 'gms'))].map(([, code]) => code);

/** A folder with `packages` from the registry, and links to the built package and to tfjs. */
export async function projectFor(...packages) {
  const folder = temporaryFolder();
  writeFileSync(path.join(folder, 'package.json'), '{"private": true}');
  if (packages.length) await install(folder, ['--ignore-scripts', ...packages]);
  const modules = path.join(folder, 'node_modules');
  mkdirSync(modules, {recursive: true});
  symlinkSync(root, path.join(modules, 'tilewise'), 'junction');
  symlinkSync(path.join(root, 'node_modules', '@tensorflow'), path.join(modules, '@tensorflow'), 'junction');
  return folder;
}

/** Its source is put in each program. The manual shows a tensor on one line, without the heading that `print` gives it. */
function assertPrints(statement, expected) {
  const {log} = console;
  let printed = '';
  console.log = (...values) => (printed += process.getBuiltinModule('node:util').format(...values));
  statement();
  console.log = log;
  const bare = (text) => text.replace(/^Tensor\n|\s/g, '');
  if (bare(printed) !== bare(expected)) throw new Error(`${statement} printed ${printed}, not ${expected}`);
}

/** Writes `code` as the program `name`, which checks what its marked lines print. Returns the name. */
export function writeExample(folder, name, code) {
  const check = (_, statement, expected) => `assertPrints(() => {${statement}}, ${JSON.stringify(expected)});`;
  writeFileSync(path.join(folder, name), `${code.replace(/^(.*) \/\/ → (.*)$/gm, check)}\n${assertPrints}`);
  return name;
}

/** What `code` prints on its unmarked lines. */
export const runExample = (folder, code) => run(folder, process.execPath, [writeExample(folder, 'example.mjs', code)]);
