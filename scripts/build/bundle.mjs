// Bundles the wrapper, the inlined wasm and the libraries they use, once for each way of loading them.
import path from 'node:path';
import esbuild from 'esbuild';
import {root} from '../toolchain.mjs';
import {ENTRIES, PEER, pkg, source, writeInPackage} from './layout.mjs';
import {markPure} from './pure.mjs';

// The licences are gathered in one file instead.
const COMMON = {absWorkingDir: root, bundle: true, target: 'es2022', legalComments: 'none', logLevel: 'warning'};

/** ES modules for browsers and bundlers. Returns each entry's export names, and the files that went in. */
export async function writeModules() {
  const {outputFiles, metafile} = await esbuild.build({
    ...COMMON,
    entryPoints: Object.values(ENTRIES).map((entry) => path.join(source, `${entry}.ts`)),
    outdir: pkg,
    outbase: source,
    chunkNames: 'shared/[hash]',
    format: 'esm',
    splitting: true,
    external: [PEER],
    metafile: true,
    write: false,
  });
  for (const file of outputFiles) writeInPackage(file.path, markPure(file.text));
  const exportsOf = ([name, entry]) => [name, metafile.outputs[`pkg/${entry}.js`].exports];
  return {
    exportNames: Object.fromEntries(Object.entries(ENTRIES).map(exportsOf)),
    bundledFiles: Object.keys(metafile.inputs),
  };
}

/**
 * Node 20 cannot always `require` an ES module, and two copies would have two memories. So in Node every entry, imported or
 * required, is a view of one CommonJS file, which evaluates an entry's modules only when it is asked for.
 */
export async function writeNodeModules(exportNames) {
  const loaders = Object.entries(ENTRIES).map(([name, entry]) => `exports.${name} = () => require('./${entry}.ts');`);
  await esbuild.build({
    ...COMMON,
    stdin: {contents: loaders.join('\n'), resolveDir: source},
    outfile: path.join(pkg, 'node', 'shared.cjs'),
    format: 'cjs',
    external: [PEER],
    banner: {js: `'use strict';`},
  });
  for (const [name, names] of Object.entries(exportNames)) {
    writeInPackage(`node/${name}.cjs`, `module.exports = {...require('./shared.cjs').${name}()};\n`);
    // An export's name may be a reserved word, which a binding's may not.
    const bindings = names.map((each) => `${each}: $${each}`).join(', ');
    const exported = names.map((each) => `$${each} as ${each}`).join(', ');
    writeInPackage(
      `node/${name}.js`,
      `import all from './${name}.cjs';\nconst {${bindings}} = all;\nexport {${exported}};\n`,
    );
  }
}

/** Takes tfjs from the global that its own classic script defines. */
const globalTfjs = {
  name: 'global-tfjs',
  setup(build) {
    build.onResolve({filter: new RegExp(`^${PEER}$`)}, () => ({path: 'tf', namespace: 'global'}));
    build.onLoad({filter: /./, namespace: 'global'}, () => ({contents: 'module.exports = globalThis.tf'}));
  },
};

/** Minified scripts for CDNs, each whole in itself. */
export async function writeClassicScripts() {
  const scripts = [
    ['tilewise.min.js', 'tilewise', `export * from './index.js'; export * as npy from './npy/index.js';`],
    ['tilewise-tfjs.min.js', 'tf.tilewise', `export * from './tfjs/index.js';`],
  ];
  for (const [file, globalName, contents] of scripts) {
    await esbuild.build({
      ...COMMON,
      stdin: {contents, resolveDir: pkg},
      outfile: path.join(pkg, file),
      format: 'iife',
      globalName,
      minify: true,
      plugins: [globalTfjs],
      banner: {
        js: '/*! tilewise, MIT OR Apache-2.0. The libraries within are credited in NOTICES.txt, beside this file. */',
      },
    });
  }
}
