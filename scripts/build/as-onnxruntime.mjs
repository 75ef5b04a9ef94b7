// Writes a package that a project can link under onnxruntime's names, for the libraries that ask for those.
import {writeInPackage} from './layout.mjs';

const OWN = 'tilewise/onnx';

export function writeAsOnnxruntime() {
  const conditions = {types: './index.d.ts', import: './index.mjs', default: './index.js'};
  const manifest = {
    name: 'onnxruntime',
    version: '1.31.1',
    description: `${OWN} under the names that other packages import`,
    private: true,
    type: 'commonjs',
    main: 'index.js',
    // onnxruntime-web has a subpath for each of its builds, such as `/webgpu`.
    exports: {'.': conditions, './package.json': './package.json', './*': conditions},
  };
  const reexports = `export * from '${OWN}';\nexport {default} from '${OWN}';\n`;
  const files = {
    'package.json': `${JSON.stringify(manifest, null, 2)}\n`,
    'index.js': `module.exports = require('${OWN}');\n`,
    'index.mjs': reexports,
    'index.d.ts': reexports,
  };
  for (const [file, text] of Object.entries(files)) writeInPackage(`as-onnxruntime/${file}`, text);
}
