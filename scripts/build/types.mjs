// Checks the wrapper's types, and writes the declarations that its entries reach.
import {appendFileSync} from 'node:fs';
import path from 'node:path';
import {root} from '../toolchain.mjs';
import {DEEP_IMPORTS, ENTRIES, TFJS_NODE, WITH_DEFAULT, pkg, writeInPackage} from './layout.mjs';

const TYPED = {...ENTRIES, [TFJS_NODE.name]: TFJS_NODE.entry};

/** `Tensor` names `Symbol.dispose`, which a user's `lib` setting may lack. */
const DISPOSABLE = '/// <reference lib="esnext.disposable" />\n';

export async function writeTypes() {
  const {default: ts} = await import('typescript');
  const folder = path.join(pkg, 'types');
  const {config} = ts.readConfigFile(path.join(root, 'tsconfig.json'), ts.sys.readFile);
  const {fileNames, options} = ts.parseJsonConfigFileContent(config, ts.sys, root, {outDir: folder});
  const program = ts.createProgram(fileNames, options);
  const problems = ts.getPreEmitDiagnostics(program);
  if (problems.length) throw new Error(`\n${ts.formatDiagnostics(problems, ts.createCompilerHost(options))}`);
  const declarations = new Map();
  program.emit(undefined, (file, text) => declarations.set(path.resolve(file), text));

  const deep = DEEP_IMPORTS.map((file) => `${TFJS_NODE.name}/deep/${file}`);
  const reached = new Set([...Object.values(TYPED), ...deep].map((entry) => path.join(folder, `${entry}.d.ts`)));
  for (const file of reached) {
    const text = declarations.get(file);
    if (text === undefined) throw new Error(`a public type needs ${file}, which is not published`);
    writeInPackage(file, text.includes('Symbol.dispose') ? DISPOSABLE + text : text);
    for (const [, name] of text.matchAll(/['"](\.\.?\/[^'"]+)\.js['"]/g))
      reached.add(path.resolve(file, '..', `${name}.d.ts`));
  }
  // One set serves `require` and, through these, `import`, so that a project with both has one `Tensor`.
  writeInPackage('types/package.json', '{"type": "commonjs"}\n');
  for (const [name, entry] of Object.entries(TYPED)) {
    const up = entry.includes('/') ? '..' : '.';
    const selfAsDefault = WITH_DEFAULT.includes(name) ? `export * as default from './index.js';\n` : '';
    appendFileSync(path.join(folder, `${entry}.d.ts`), selfAsDefault);
    writeInPackage(`${entry}.d.ts`, `export * from '${up}/types/${entry}.js';\n${selfAsDefault}`);
  }
}
