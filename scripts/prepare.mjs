// npm's `prepare` script. It builds the package for `npm pack` and for an install from a git URL, which runs no other script.
// npm also runs it for a plain `npm install` in a checkout, and nobody has asked for minutes of compiling then.
import {existsSync} from 'node:fs';
import path from 'node:path';
import {root} from './toolchain.mjs';

const {npm_command: command, npm_config_local_prefix: project = ''} = process.env;
const installsThisProject = ['install', 'ci'].includes(command) && path.relative(project, root) === '';

// Other package managers build a git dependency by running `npm install` in a copy without its history.
if (installsThisProject && existsSync(path.join(root, '.git'))) console.error('`npm run build` builds the package.');
else await import('./build.mjs');
