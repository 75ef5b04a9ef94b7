// What package.json says of the package.
import {readFileSync} from 'node:fs';
import path from 'node:path';
import {root} from './toolchain.mjs';

export const manifest = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));

// A subpath with a `*` is no entry: it stands for modules within one.
const entries = Object.entries(manifest.exports)
  .filter(([subpath, conditions]) => conditions.types && !subpath.includes('*'))
  .map(([subpath, conditions]) => ({name: path.posix.join(manifest.name, subpath), conditions}));

/** The names that a program imports, such as `tilewise/npy`. The main entry is the first. */
export const ENTRIES = entries.map(({name}) => name);

/** Those that have a build for browsers. */
export const BROWSER_ENTRIES = entries.filter(({conditions}) => conditions.module).map(({name}) => name);
