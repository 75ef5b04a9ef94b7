// Which of npm's commands start the build. A stub stands in for it here, and git.test.mjs runs the real one.
import assert from 'node:assert/strict';
import {cpSync, existsSync, readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {root} from '../../scripts/toolchain.mjs';
import {install, run, temporaryFolder} from './project.mjs';

test('`npm install` in a checkout does not build, and `npm pack` does', async () => {
  const checkout = temporaryFolder();
  const {name, version, scripts} = JSON.parse(readFileSync(path.join(root, 'package.json'), 'utf8'));
  writeFileSync(path.join(checkout, 'package.json'), JSON.stringify({name, version, scripts}));
  for (const file of ['scripts/prepare.mjs', 'scripts/toolchain.mjs', 'Cargo.toml']) {
    cpSync(path.join(root, file), path.join(checkout, file));
  }
  writeFileSync(path.join(checkout, 'scripts/build.mjs'), `(await import('node:fs')).writeFileSync('built', '');`);
  await run(checkout, 'git', ['init']);
  const isBuilt = () => existsSync(path.join(checkout, 'built'));

  await install(checkout, []);
  await run(checkout, 'npm', ['ci']);
  assert.equal(isBuilt(), false);
  await run(checkout, 'npm', ['pack']);
  assert.equal(isBuilt(), true);
});
