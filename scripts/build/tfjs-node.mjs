// Builds `tilewise/tfjs-node`. It is only for Node, so it is a file of its own that no other entry leads to.
import path from 'node:path';
import esbuild from 'esbuild';
import {COMMON, writeNodeEntry} from './bundle.mjs';
import {DEEP_IMPORTS, TFJS_NODE, pkg, source, writeInPackage} from './layout.mjs';

const TFJS = '@tensorflow/tfjs';
const OWN = `tilewise/${TFJS_NODE.name}`;

/** Uses the backend that the other entries share, not a copy. */
const sharedBackend = {
  name: 'shared-backend',
  setup: (build) => build.onResolve({filter: /\/tfjs\/index\.js$/}, () => ({path: './tfjs.cjs', external: true})),
};

/** Uses the entry itself, not a copy. */
const sharedEntry = {
  name: 'shared-entry',
  setup: (build) => build.onResolve({filter: /^\.\.\/index\.js$/}, () => ({path: OWN, external: true})),
};

/** A package that a project can link under tfjs-node's name, for the libraries that ask for that. */
function writeStandIn() {
  const manifest = {
    name: `${TFJS}-node`,
    version: '4.22.0',
    description: `${OWN} under the name that other packages require`,
    private: true,
    type: 'commonjs',
    main: 'index.js',
  };
  writeInPackage('as-tfjs-node/package.json', `${JSON.stringify(manifest, null, 2)}\n`);
  const deep = DEEP_IMPORTS.map((file) => [`dist/${file}`, `${OWN}/dist/${file}`]);
  for (const [file, target] of [['index', OWN], ['dist/index', OWN], ...deep]) {
    const ownDefault = target === OWN ? `export {default} from '${OWN}';\n` : '';
    writeInPackage(`as-tfjs-node/${file}.js`, `module.exports = require('${target}');\n`);
    writeInPackage(`as-tfjs-node/${file}.d.ts`, `export * from '${target}';\n${ownDefault}`);
  }
}

export async function writeTfjsNode() {
  const {name, entry} = TFJS_NODE;
  const options = {
    ...COMMON,
    entryPoints: [path.join(source, `${entry}.ts`)],
    outfile: path.join(pkg, 'node', `${name}-bundle.cjs`),
    platform: 'node',
    external: [TFJS],
    plugins: [sharedBackend],
  };
  await esbuild.build({...options, format: 'cjs'});
  // esbuild lists a module's exports only for this format.
  const {metafile} = await esbuild.build({...options, format: 'esm', metafile: true, write: false});
  const [{exports: exportNames}] = Object.values(metafile.outputs);
  writeNodeEntry(name, `require('./${name}-bundle.cjs')`, exportNames, `export * from '${TFJS}';\n`);
  const deep = path.join(source, name, 'deep');
  await esbuild.build({
    ...COMMON,
    entryPoints: DEEP_IMPORTS.map((file) => path.join(deep, `${file}.ts`)),
    outbase: deep,
    outdir: path.join(pkg, 'node', name),
    outExtension: {'.js': '.cjs'},
    platform: 'node',
    format: 'cjs',
    external: [TFJS],
    plugins: [sharedEntry],
  });
  writeStandIn();
}
