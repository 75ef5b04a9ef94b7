// Compiles every example of the manual as TypeScript, in a strict project that has installed the built package.
import assert from 'node:assert/strict';
import {writeFileSync} from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import ts from 'typescript';
import {root} from '../../scripts/toolchain.mjs';
import {examplesIn, pages, projectFor} from './examples.mjs';

const OPTIONS = {
  strict: true,
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.NodeNext,
  types: ['node'],
  typeRoots: [path.join(root, 'node_modules', '@types')],
  // tfjs's declarations need this. tests/types checks ours.
  skipLibCheck: true,
};

/** The reference's `ts` blocks are signatures, and those for contributors are parts of the source. */
const languagesOf = (page) => (/api\.md$|contributing/.test(page) ? 'js' : '(?:js|ts)');

const asModule = (code) => (/^import /m.test(code) ? code : `import * as tf from 'tilewise';\n${code}`);

test('every example compiles under strict TypeScript', async () => {
  const folder = await projectFor();
  const write = (name, code) => {
    const file = path.join(folder, `${name.replace(/\W/g, '-')}.mts`);
    writeFileSync(file, asModule(code));
    return file;
  };
  const files = pages.flatMap((page) =>
    examplesIn(page, languagesOf(page)).map((code, at) => write(`${page}-${at}`, code)),
  );
  assert.ok(files.length > 100);
  const wrong = write('wrong', 'tf.scalar(1).add();');

  const host = ts.createCompilerHost(OPTIONS);
  const problems = ts.getPreEmitDiagnostics(ts.createProgram([...files, wrong], OPTIONS, host));
  const isExpected = ({file}) => file && path.resolve(file.fileName) === wrong;
  assert.ok(problems.some(isExpected), 'a mistake is found');
  const unexpected = problems.filter((problem) => !isExpected(problem));
  assert.ok(unexpected.length === 0, ts.formatDiagnosticsWithColorAndContext(unexpected, host));
});
