// Bundles the wrapper, the inlined wasm and the libraries they use, once for each way of loading them.
import {appendFileSync} from 'node:fs';
import path from 'node:path';
import esbuild from 'esbuild';
import {root} from '../toolchain.mjs';
import {ENTRIES, PEER, WITH_DEFAULT, pkg, source, writeInPackage} from './layout.mjs';
import {markPure} from './pure.mjs';

export const COMMON = {
  absWorkingDir: root,
  bundle: true,
  target: 'es2022',
  // The licences are gathered in one file instead.
  legalComments: 'none',
  // On a page that has an AMD loader, Papa Parse would export itself to that and not to us.
  define: {define: 'undefined'},
  logLevel: 'warning',
};

/** Added after bundling, which would list every name a second time. Parcel miscompiles the shorter `export * as default`. */
const SELF_AS_DEFAULT = `import * as $self from './index.js';\nexport default $self;\n`;

/** Runs `program`, which sets `module.exports`, in place of importing tfjs-core. */
const peerFrom = (program) => ({
  name: 'peer',
  setup(build) {
    build.onResolve({filter: new RegExp(`^${PEER}$`)}, () => ({path: 'tfjs', namespace: 'peer'}));
    build.onLoad({filter: /./, namespace: 'peer'}, () => ({contents: program}));
  },
});

/** ES modules for browsers and bundlers. Returns what each entry exports and needs, and the files that went in. */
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
  const importsPeer = (file) => file === PEER || metafile.outputs[file]?.imports.some(({path}) => importsPeer(path));
  const entries = Object.entries(ENTRIES).map(([name, entry]) => {
    const file = `pkg/${entry}.js`;
    if (WITH_DEFAULT.includes(name)) appendFileSync(path.join(root, file), SELF_AS_DEFAULT);
    return {name, exportNames: metafile.outputs[file].exports, needsPeer: importsPeer(file)};
  });
  return {entries, bundledFiles: Object.keys(metafile.inputs)};
}

/** Writes an entry for `require`, whose exports are those of `expression`, and a view of it for `import`. */
export function writeNodeEntry(name, expression, exportNames, reexports = '') {
  const hasDefault = WITH_DEFAULT.includes(name);
  const ownDefault = hasDefault ? 'module.exports.default = module.exports;\n' : '';
  writeInPackage(`node/${name}.cjs`, `module.exports = {...${expression}};\n${ownDefault}`);
  // An export's name may be a reserved word, which a binding's may not.
  const bindings = exportNames.map((each) => `${each}: $${each}`).join(', ');
  const exported = [...exportNames.map((each) => `$${each} as ${each}`), ...(hasDefault ? ['all as default'] : [])];
  writeInPackage(
    `node/${name}.js`,
    `import all from './${name}.cjs';\nconst {${bindings}} = all;\nexport {${exported.join(', ')}};\n${reexports}`,
  );
}

/**
 * Node 20 cannot always `require` an ES module, and two copies would have two memories. So in Node every entry, imported or
 * required, is a view of one CommonJS file, which evaluates an entry's modules only when it is asked for. An entry that needs
 * tfjs hands it in, so that a bundler which meets only the others does not look for it.
 */
export async function writeNodeModules(entries) {
  const loaders = Object.entries(ENTRIES).map(
    ([name, entry]) => `exports['${name}'] = (peer) => ((givenPeer ??= peer), require('./${entry}.ts'));`,
  );
  await esbuild.build({
    ...COMMON,
    stdin: {contents: loaders.join('\n'), resolveDir: source},
    outfile: path.join(pkg, 'node', 'shared.cjs'),
    format: 'cjs',
    plugins: [peerFrom('module.exports = givenPeer;')],
    banner: {js: `'use strict';\nlet givenPeer;`},
  });
  for (const {name, exportNames, needsPeer} of entries) {
    // Without the outer brackets, Node would scan the whole bundle for export names on each `import`.
    const loading = `(require('./shared.cjs')['${name}'](${needsPeer ? `require('${PEER}')` : ''}))`;
    writeNodeEntry(name, loading, exportNames);
  }
}

const NO_GLOBAL_TFJS =
  "tilewise-tfjs.min.js needs tfjs as the global `tf`. Load tfjs's script before it or, after a script that has tfjs " +
  'inside, name that one first, as in `globalThis.tf = faceapi.tf`.';

/** Takes tfjs from the global that its own classic script defines. */
const globalTfjs = peerFrom(`if (!globalThis.tf?.KernelBackend) throw new Error(${JSON.stringify(NO_GLOBAL_TFJS)});
  module.exports = globalThis.tf;`);

/** Minified scripts for CDNs, each whole in itself. */
export async function writeClassicScripts() {
  const main = `export * from './index.js'; export * as npy from './npy/index.js'; export * as safetensors from './safetensors/index.js';`;
  // The global already has a `linalg`, so the factorisations join that.
  const linalg = `import {linalg as own} from './index.js'; import * as more from './linalg/index.js';
    export const linalg = {...own, ...more};`;
  const scripts = [
    ['tilewise.min.js', 'tilewise', main],
    ['tilewise-linalg.min.js', 'tilewise', main + linalg],
    ['tilewise-tfjs.min.js', 'tf.tilewise', `export * from './tfjs/index.js';`],
    ['tilewise-onnx.min.js', 'ort', `export * from './onnx/index.js';`],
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
