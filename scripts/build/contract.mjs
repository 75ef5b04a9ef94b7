// Writes a typed TypeScript function for each export of src/bindings, from the lines that the `exports!` macro leaves among
// wasm-bindgen's declarations.
import {readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';

const plain = (type) => ({kind: 'number', type, encode: (name) => name});
const list = {kind: 'list', type: 'Ints', encode: (name) => `list(${name})`};

/** By Rust's type. `T` stands for a tensor. */
const PARAMETERS = {
  bool: plain('boolean'),
  i32: plain('number'),
  usize: plain('number'),
  f64: plain('number'),
  DType: plain('number'),
  Ints: list,
  Shape: list,
  WindowOptions: list,
  Word: {kind: 'word', type: 'string', encode: (name) => `list(codesOf(${name}))`},
  Tensor: {kind: 'tensor', type: 'T', encode: (name) => `${name}.handle`},
  'Option<Tensor>': {kind: 'tensor', type: 'T | undefined', encode: (name) => `${name}?.handle ?? 0`},
  'Vec<Tensor>': {kind: 'tensors', type: 'readonly T[]', encode: (name) => `handleList(${name})`},
};

const RESULTS = {
  Tensor: {type: 'T', decode: (call) => `adopt(${call})`, hasTensors: true},
  'Vec<Tensor>': {type: 'T[]', decode: (call) => `adoptAll(${call})`, hasTensors: true},
  Shape: {type: 'number[]', decode: (call) => `adoptShape(${call})`},
  usize: {type: 'number', decode: (call) => `adoptNumber(${call})`},
  DType: {type: 'number', decode: (call) => `adoptNumber(${call})`},
  bool: {type: 'boolean', decode: (call) => `adoptNumber(${call}) === 1`},
};

const HEADER = `// Written by scripts/build/contract.mjs.
import {codesOf, handleList, list} from '../core/boundary.js';
import {dispatch, listeners, type Export, type Ints} from '../core/calls.js';
import {adopt, adoptAll, adoptNumber, adoptShape} from '../core/results.js';
import type {Tensor} from '../core/tensor.js';
import * as wasm from './wasm.js';
`;

const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

function lookUp(table, type) {
  const found = table[type.replaceAll(' ', '')];
  if (!found) throw new Error(`scripts/build/contract.mjs does not know the type ${type}`);
  return found;
}

function readExports(declarations) {
  const lines = declarations.matchAll(/^\/\/ contract: (\w+) (\w+)\((.*)\) -> (.+)$/gm);
  return Array.from(lines, ([, timing, name, parameters, result]) => ({
    timing,
    name,
    parameters: Array.from(parameters.matchAll(/(\w+): ([^,]+),/g), ([, parameter, type]) => ({
      name: camelCase(parameter),
      ...lookUp(PARAMETERS, type),
    })),
    result: lookUp(RESULTS, result),
  }));
}

const declared = (parameters, tensor) =>
  parameters.map(({name, type}) => `${name}: ${type.replace(/\bT\b/, tensor)}`).join(', ');

function functionFor({timing, name, parameters, result}) {
  const signature = `(${declared(parameters, 'Tensor')}): ${result.type}`;
  const call = result.decode(`wasm.${name}(${parameters.map((each) => each.encode(each.name)).join(', ')})`);
  if (!result.hasTensors) return `export function ${name}${signature} {\n  return ${call};\n}\n`;
  const names = parameters.map((each) => each.name).join(', ');
  const kinds = JSON.stringify(parameters.map(({kind}) => kind));
  return `function run_${name}<T extends Tensor>${signature} {
  return ${call};
}
const export_${name}: Export = {name: '${name}', timing: '${timing}', kinds: ${kinds}, run: run_${name}};
export function ${name}<T extends Tensor>${signature} {
  return listeners.isOn ? (dispatch(export_${name}, [${names}]) as ${result.type}) : run_${name}(${names});
}
`;
}

function tablesFor(exports) {
  const rows = (row) => exports.map((each) => `  ${each.name}: ${row(each)}\n`).join('');
  return `/** The parameters of each export that gives tensors, with \`T\` standing for a tensor. */
export interface Parameters<T = Tensor> {
${rows(({parameters}) => `[${declared(parameters, 'T')}];`)}}
export interface Results<T = Tensor> {
${rows(({result}) => `${result.type};`)}}
export type ExportName = keyof Parameters;
export const EXPORTS: Record<ExportName, Export> = {
${rows(({name}) => `export_${name},`)}};
`;
}

export function writeContract(folder) {
  const exports = readExports(readFileSync(path.join(folder, 'wasm.d.ts'), 'utf8'));
  const tables = tablesFor(exports.filter(({result}) => result.hasTensors));
  writeFileSync(path.join(folder, 'exports.ts'), [HEADER, ...exports.map(functionFor), tables].join('\n'));
}
