import assert from 'node:assert/strict';
import {cpSync, existsSync} from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {pathToFileURL} from 'node:url';
import {root, tools} from '../../scripts/toolchain.mjs';
import {RUN_APP, addTfjs, evaluate, outcomeOn, projectWith, run, temporaryFolder} from './project.mjs';

/** A repository of the sources as they are now, committed or not. */
async function snapshot() {
  const repository = temporaryFolder();
  const files = (await run(root, 'git', ['ls-files', '--cached', '--others', '--exclude-standard'])).split('\n');
  for (const file of files.filter((file) => existsSync(path.join(root, file)))) {
    cpSync(path.join(root, file), path.join(repository, file));
  }
  const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'].flatMap((each) => [
    '-c',
    each,
  ]);
  for (const command of [['init'], ['add', '.'], ['commit', '-m', 'Snapshot']]) {
    await run(repository, 'git', [...settings, ...command]);
  }
  return repository;
}

test('an install from a git URL builds a working package', async () => {
  // The build shares this checkout's tools and, if Rust lies outside the checkout, its compiled crate.
  const env = {TILEWISE_TOOLS: tools, CARGO_TARGET_DIR: path.resolve(root, process.env.CARGO_TARGET_DIR ?? 'target')};
  const folder = addTfjs(await projectWith(`git+${pathToFileURL(await snapshot())}`, env));
  assert.deepEqual(await evaluate(folder, RUN_APP), outcomeOn(2));
  assert.ok(existsSync(path.join(folder, 'node_modules/tilewise/pkg/index.d.ts')));
});
