// Compiles programs against the built package's declarations.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {fileURLToPath} from 'node:url';
import ts from 'typescript';

const OPTIONS = {
  strict: true,
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.NodeNext,
  types: [],
  skipDefaultLibCheck: true,
};

const IMPORT = `import * as tf from 'tilewise';`;
/** `@tensorflow/tfjs` is this and the parts that tilewise leaves to it. */
const TFJS_IMPORT = `import * as tf from '@tensorflow/tfjs-core'; import '@tensorflow/tfjs-core/dist/public/chained_ops/register_all_chained_ops.js';`;

function assertCompiles(name, imports, options) {
  const file = fileURLToPath(new URL(name, import.meta.url));
  const host = ts.createCompilerHost(OPTIONS);
  host.readFile = (path) => ts.sys.readFile(path)?.replace(IMPORT, path.endsWith(`/types/${name}`) ? imports : IMPORT);
  const program = ts.createProgram([file], {...OPTIONS, ...options}, host);
  assert.ok(program.getSourceFile(file).text.includes(imports));
  assert.equal(ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), host), '');
}

test('the portable program is right for tfjs', () => assertCompiles('portable.ts', TFJS_IMPORT, {skipLibCheck: true}));

test('the portable program compiles with one import changed', () => assertCompiles('portable.ts', IMPORT));

test("the types cover what tfjs's do not", () => assertCompiles('own.ts', IMPORT));
