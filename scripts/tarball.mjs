// Packs the package as it is now built, for the site and the tests.
import {exec} from 'node:child_process';
import {cpSync, mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {promisify} from 'node:util';
import {manifest} from './manifest.mjs';
import {root} from './toolchain.mjs';

/** The name that `npm pack` gives it. */
export const TARBALL = `${manifest.name}-${manifest.version}.tgz`;

/** Returns the tarball's path. */
export async function packInto(folder) {
  const copy = mkdtempSync(path.join(tmpdir(), 'tilewise-pack-'));
  for (const file of [...manifest.files, 'README.md']) {
    cpSync(path.join(root, file), path.join(copy, file), {recursive: true});
  }
  // npm 10 runs `prepare` even with --ignore-scripts, which would rebuild pkg/ while it is in use.
  const scripts = {...manifest.scripts, prepare: undefined};
  writeFileSync(path.join(copy, 'package.json'), JSON.stringify({...manifest, scripts}, null, 2));
  await promisify(exec)('npm pack --silent', {cwd: copy});
  cpSync(path.join(copy, TARBALL), path.join(folder, TARBALL));
  rmSync(copy, {recursive: true});
  return path.join(folder, TARBALL);
}
