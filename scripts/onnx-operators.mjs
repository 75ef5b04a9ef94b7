// Reads the table of ONNX ops from the source, for the manual and for the fuzzer.
import {readFileSync} from 'node:fs';
import path from 'node:path';
import esbuild from 'esbuild';
import {root} from './toolchain.mjs';

export const ONNX_PAGE = path.join(root, 'docs', 'onnx.md');

const entryPoints = [path.join(root, 'pkg-template', 'onnx', 'operators', 'index.ts')];
const [{contents}] = esbuild.buildSync({entryPoints, bundle: true, write: false, format: 'esm'}).outputFiles;
const {FAMILIES} = await import(`data:text/javascript;base64,${Buffer.from(contents).toString('base64')}`);

/** Each family as `{family, ops}`, and each of its ops as `{op, inputs, attributes}`, the last two being lists of names. */
export const listedOperators = () =>
  Object.entries(FAMILIES).map(([family, table]) => ({
    family,
    ops: Object.entries(table).map(([op, {inputs, attributes}]) => ({op, inputs, attributes})),
  }));

const CONTRIBUTED = 'com.microsoft.';
const TABLE = /^\| Family \|.*\n(\|.*\n)*/m;

/** The manual's page, with its table of ops written afresh. */
export function onnxPage() {
  const rows = listedOperators().map(({family, ops}) => {
    const names = ops.map(({op}) => op).sort();
    const standard = names.filter((name) => !name.startsWith(CONTRIBUTED));
    const contributed = names
      .filter((name) => name.startsWith(CONTRIBUTED))
      .map((name) => name.slice(CONTRIBUTED.length));
    return `| ${family} | ${standard.join(', ')} | ${contributed.join(', ')} |\n`;
  });
  return readFileSync(ONNX_PAGE, 'utf8').replace(
    TABLE,
    `| Family | ONNX | com.microsoft |\n|---|---|---|\n${rows.join('')}`,
  );
}
