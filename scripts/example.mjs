// `npm run example -- NAME [ARGUMENT...]`: installs and builds whatever is missing, then runs examples/NAME.mjs.
import {existsSync} from 'node:fs';
import path from 'node:path';
import {installPackages, root, run} from './toolchain.mjs';

const NAMES = ['search', 'chat'];
const [name, ...args] = process.argv.slice(2);
if (!NAMES.includes(name)) {
  console.error(`npm run example -- ${NAMES.join('|')} --help`);
  process.exit(1);
}

if (!existsSync(path.join(root, 'pkg', 'node', 'safetensors.js'))) {
  installPackages();
  run(process.execPath, ['scripts/build.mjs']);
}
installPackages(path.join(root, 'examples'));
// npm has moved to the project's root, but the arguments name files from where it was called.
process.chdir(process.env.INIT_CWD ?? '.');
// In this process, so that a signal to it reaches the example.
process.argv = [process.execPath, path.join(root, 'examples', `${name}.mjs`), ...args];
await import(`../examples/${name}.mjs`);
