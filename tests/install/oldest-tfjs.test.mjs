// The ends of the range of tfjs that package.json states. Every other test runs on the newest.
import assert from 'node:assert/strict';
import {cpSync, mkdirSync, readFileSync, symlinkSync} from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {root} from '../../scripts/toolchain.mjs';
import {install, run, temporaryFolder} from './project.mjs';

const manifestOf = (folder) => JSON.parse(readFileSync(path.join(root, folder, 'package.json'), 'utf8'));
const peers = manifestOf('.').peerDependencies;
const [, oldest, firstUntried] = peers['@tensorflow/tfjs'].match(/^>=(\S+) <(\S+)$/);

test('the range ends with the version that the other tests run on', () => {
  assert.equal(peers['@tensorflow/tfjs-core'], peers['@tensorflow/tfjs']);
  const [major, minor] = manifestOf('node_modules/@tensorflow/tfjs').version.split('.').map(Number);
  assert.equal(firstUntried, `${major}.${minor + 1}.0`);
});

test(`kernels, models and files work on tfjs ${oldest}`, async () => {
  // A copy of the checkout finds tfjs in its own folder, and any other package in the one above.
  const above = temporaryFolder();
  const copy = path.join(above, 'checkout');
  mkdirSync(copy);
  await install(copy, ['--prefix', copy, '--ignore-scripts', `@tensorflow/tfjs@${oldest}`]);
  symlinkSync(path.join(root, 'node_modules'), path.join(above, 'node_modules'), 'junction');
  for (const part of ['Cargo.toml', 'package.json', 'docs', 'pkg', 'scripts', 'tests']) {
    cpSync(path.join(root, part), path.join(copy, part), {recursive: true});
  }
  const version = await run(copy, process.execPath, ['--print', "require('tilewise/tfjs-node').version_core"]);
  assert.equal(version, oldest);
  for (const suite of ['backend/contract', 'backend/kernels', 'backend/models', 'tfjs-node/models']) {
    await run(copy, process.execPath, [`tests/${suite}.test.mjs`], {NODE_TEST_CONTEXT: undefined});
  }
});
