// The packed package in Node, in bundlers and in the type checker.
import assert from 'node:assert/strict';
import {copyFileSync, readFileSync, readdirSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {publint} from 'publint';
import {ENTRIES} from '../../scripts/build/layout.mjs';
import {bundlers} from './bundlers.mjs';
import {RUN_APP, addTfjs, evaluate, outcomeOn, pack, projectWith, run, tool} from './project.mjs';

const tarball = await pack();
const [bare, folder] = [await projectWith(tarball), addTfjs(await projectWith(tarball))];
const installed = path.join(bare, 'node_modules', 'tilewise');

/** Makes a recent Node behave as those before 20.19 do. */
const WITHOUT_REQUIRE_OF_MODULES = process.features.require_module ? ['--no-experimental-require-module'] : [];
const REQUIRE = `const require = (await import('node:module')).createRequire(process.cwd() + '/');`;

test('it brings no other package, and credits those within it', () => {
  assert.deepEqual(readdirSync(path.dirname(installed)).sort(), ['.package-lock.json', 'tilewise']);
  const notices = readFileSync(path.join(installed, 'pkg', 'NOTICES.txt'), 'utf8');
  for (const name of ['seedrandom', 'fflate', 'libm', 'dlmalloc', 'libjpeg-turbo-rs', 'png'])
    assert.match(notices, new RegExp(`^== .*${name}`, 'm'));
  assert.match(notices, /Independent JPEG Group/);
});

test('import', async () => assert.deepEqual(await evaluate(folder, RUN_APP), outcomeOn(2)));

test('require', async () => {
  const source = `${REQUIRE}
    const [own, npy, tfjs, backend] = ['tilewise', 'tilewise/npy', '@tensorflow/tfjs-core', 'tilewise/tfjs'].map(require);
    console.log(JSON.stringify(await (await import('./use.js')).use({own, npy, tfjs, backend})));`;
  assert.deepEqual(await evaluate(folder, source, WITHOUT_REQUIRE_OF_MODULES), outcomeOn(2));
});

test('import and require share one runtime, and need no tfjs', async () => {
  const source = `${REQUIRE}
    const [imported, required] = [await import('tilewise'), require('tilewise')];
    const x = require('tilewise/npy').loadText('1 2');
    const same = Object.keys(required).filter((name) => imported[name] === required[name]);
    console.log(JSON.stringify([imported.sum(x).arraySync(), same.length - Object.keys(imported).length]));`;
  assert.deepEqual(await evaluate(bare, source, WITHOUT_REQUIRE_OF_MODULES), [3, 0]);
});

test('package.json leads every kind of resolver to each entry', () => {
  const {exports, typesVersions, alias} = JSON.parse(readFileSync(path.join(installed, 'package.json'), 'utf8'));
  for (const [name, entry] of Object.entries(ENTRIES)) {
    const [module, types] = [`./pkg/${entry}.js`, `./pkg/types/${entry}.d.ts`];
    assert.deepEqual(exports[name === 'index' ? '.' : `./${name}`], {
      types: {require: types, default: `./pkg/${entry}.d.ts`},
      module,
      require: `./pkg/node/${name}.cjs`,
      node: `./pkg/node/${name}.js`,
      default: module,
    });
    // By default, Parcel and TypeScript's older resolution do not read `exports`.
    if (name !== 'index') assert.deepEqual([alias[`./${name}`], typesVersions['*'][name]], [module, [types]], name);
  }
});

for (const [build, flags] of Object.entries({Node: [], browser: ['--conditions=module']})) {
  test(`the default export of the ${build} build has every name`, async () => {
    const source = `import tf, * as named from 'tilewise';
      console.log(JSON.stringify([tf.add(1, 2).arraySync(), Object.keys(named).filter((name) => tf[name] !== named[name])]));`;
    assert.deepEqual(await evaluate(bare, source, flags), [3, []]);
  });

  test(`a host that compiles only at start-up gets advice from the ${build} build, and works once it is followed`, async () => {
    const source = `import * as tf from 'tilewise';
      const {Module} = WebAssembly;
      const forbidden = function () { throw new WebAssembly.CompileError('disallowed by embedder'); };
      WebAssembly.Module = forbidden;
      const message = await Promise.resolve().then(() => tf.add(1, 2)).catch((error) => error.message);
      WebAssembly.Module = Module;
      await tf.ready();
      WebAssembly.Module = forbidden;
      console.log(JSON.stringify([message, tf.add(1, 2).arraySync()]));`;
    const [message, sum] = await evaluate(bare, source, flags);
    assert.match(message, /^add: .*disallowed by embedder.*Cloudflare Workers, await tf.ready\(\) at the top level/);
    assert.equal(sum, 3);
  });

  test(`importing the ${build} build starts nothing`, async () => {
    const source = `await import('@tensorflow/tfjs-core');
      const used = [];
      globalThis.WebAssembly = new Proxy(WebAssembly, {get: (all, name) => (used.push(name), all[name])});
      const [tf] = await Promise.all(['tilewise', 'tilewise/npy', 'tilewise/tfjs'].map((entry) => import(entry)));
      const onImport = [...used];
      tf.scalar(1);
      console.log(JSON.stringify([onImport, used.includes('Module')]));`;
    assert.deepEqual(await evaluate(folder, source, flags), [[], true]);
  });
}

/** For each namespace, a name that only its code contains. */
const TELLTALES = {
  browser: 'fromPixels',
  data: 'slidingWindow',
  image: 'nonMaxSuppression',
  losses: 'huberLoss',
  queue: 'PriorityQueue',
  sparse: 'sparseReshape',
};

for (const [name, bundle] of Object.entries(bundlers)) {
  test(`${name} drops unused namespaces and keeps chained methods`, async () => {
    const source = `import * as tf from 'tilewise';
      console.log(tf.linalg.bandPart(tf.ones([2, 2]), 0, 0).exp().round().sum().arraySync());`;
    writeFileSync(path.join(bare, 'small.js'), source);
    const text = await bundle(bare, './small.js');
    const kept = Object.keys(TELLTALES).filter((namespace) => text.includes(TELLTALES[namespace]));
    assert.deepEqual(kept, []);
    writeFileSync(path.join(bare, 'bundle.js'), text);
    assert.equal(await run(bare, process.execPath, ['bundle.js']), '8');
  });
}

for (const [name, bundle] of Object.entries(bundlers)) {
  test(`${name} bundles the default export`, async () => {
    writeFileSync(path.join(bare, 'default.js'), `import tf from 'tilewise'; console.log(tf.add(1, 2).arraySync());`);
    writeFileSync(path.join(bare, 'bundle.js'), await bundle(bare, './default.js'));
    assert.equal(await run(bare, process.execPath, ['bundle.js']), '3');
  });
}

test('a bundle of everything has every telltale, also when it is built for Node', async () => {
  writeFileSync(
    path.join(bare, 'whole.cjs'),
    `globalThis.tf = require('tilewise'); console.log(tf.add(1, 2).arraySync());`,
  );
  const text = await bundlers.esbuild(bare, './whole.cjs', {platform: 'node'});
  for (const telltale of Object.values(TELLTALES)) assert.ok(text.includes(telltale), telltale);
  writeFileSync(path.join(bare, 'bundle.cjs'), text);
  assert.equal(await run(bare, process.execPath, ['bundle.cjs']), '3');
});

test('a bundle for Node needs tfjs only if it has the backend', async () => {
  // With conditions of the user's own, esbuild no longer prefers the ES modules.
  const settings = {platform: 'node', conditions: ['production']};
  const names = Object.keys(ENTRIES).filter((name) => name !== 'index' && name !== 'tfjs');
  const imports = names.map((name) => `import 'tilewise/${name}';`).join('');
  const source = `${imports} import tf from 'tilewise'; console.log(tf.add(1, 2).arraySync());`;
  writeFileSync(path.join(bare, 'server.js'), source);
  writeFileSync(path.join(bare, 'server.cjs'), await bundlers.esbuild(bare, './server.js', settings));
  assert.equal(await run(bare, process.execPath, ['server.cjs']), '3');

  writeFileSync(path.join(folder, 'server.cjs'), await bundlers.esbuild(folder, './main.js', settings));
  assert.deepEqual(await evaluate(folder, RUN_APP.replace('main.js', 'server.cjs')), outcomeOn(2));
});

test('publint finds no fault', async () => {
  const {messages} = await publint({pack: {tarball: new Uint8Array(readFileSync(tarball)).buffer}, strict: true});
  // A project links that folder as a package of its own, and then its `exports` do count.
  const isOfStandIn = ({code, args}) =>
    code === 'NESTED_PACKAGE_JSON_FIELD_IGNORED' && args.filePath.includes('as-onnxruntime');
  const faults = messages.filter((message) => message.type !== 'suggestion' && !isOfStandIn(message));
  assert.deepEqual(faults, []);
});

test('the types resolve in every mode', () =>
  tool(bare, '@arethetypeswrong/cli/dist/index.js', tarball, '--no-definitely-typed'));

test('the types check with plain settings, imported or required, and hide internals', async () => {
  copyFileSync(path.join(bare, 'typed.ts'), path.join(bare, 'typed.cts'));
  const settings = ['--noEmit', '--strict', '--target', 'es2020', '--lib', 'es2020,dom', '--module', 'node16'];
  await tool(bare, 'typescript/bin/tsc', ...settings, 'typed.ts', 'typed.cts');
});
