// Builds `tilewise/tfjs-node`. It is only for Node, so it is a file of its own that no other entry leads to.
import path from 'node:path';
import esbuild from 'esbuild';
import {COMMON, writeNodeEntry} from './bundle.mjs';
import {TFJS_NODE, pkg, source, writeInPackage} from './layout.mjs';

const TFJS = '@tensorflow/tfjs';

/** Uses the backend that the other entries share, not a copy. */
const sharedBackend = {
  name: 'shared-backend',
  setup: (build) => build.onResolve({filter: /\/tfjs\/index\.js$/}, () => ({path: './tfjs.cjs', external: true})),
};

/** A package that a project can link under tfjs-node's name, for the libraries that ask for that. */
function writeStandIn() {
  const own = `tilewise/${TFJS_NODE.name}`;
  const manifest = {
    name: `${TFJS}-node`,
    version: '4.22.0',
    description: `${own} under the name that other packages require`,
    private: true,
    type: 'commonjs',
    main: 'index.js',
  };
  const files = {
    'package.json': `${JSON.stringify(manifest, null, 2)}\n`,
    'index.js': `module.exports = require('${own}');\n`,
    'index.d.ts': `export * from '${own}';\nexport {default} from '${own}';\n`,
  };
  for (const [file, text] of Object.entries(files)) writeInPackage(`as-tfjs-node/${file}`, text);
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
  writeStandIn();
}
