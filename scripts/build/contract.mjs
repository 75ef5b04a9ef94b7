// Writes the TypeScript half of what Rust and the wrapper must agree on: a typed function for each export, and the shared enums and
// constants. It reads the lines that src/contract.rs leaves among wasm-bindgen's declarations.
import {readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';

const plain = (type) => ({kind: 'number', type, encode: (name) => name});
const list = {kind: 'list', type: 'Ints', encode: (name) => `list(${name})`};

/** By Rust's type. `T` stands for a tensor. core/calls.ts says what a loose parameter is. */
const PARAMETERS = {
  bool: {...plain('boolean'), encode: (name) => `+${name}`},
  i32: plain('number'),
  usize: plain('number'),
  f64: {...plain('number'), isLoose: true},
  DType: plain('number'),
  Ints: list,
  Shape: list,
  WindowOptions: list,
  Position: {...list, isLoose: true},
  RandomState: {...list, isLoose: true, isRandomState: true},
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

const NOTICE = '// Written by scripts/build/contract.mjs.\n';
const HEADER = `${NOTICE}import {codesOf, handleList, list} from '../core/boundary.js';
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
  const families = declarations.match(/^\/\/ families: (.+)$/m)[1].split(' ');
  const stride = Number(declarations.match(/^\/\/ constant FAMILY_STRIDE: (.+)$/m)[1]);
  const nextIndex = new Map(families.map((family, at) => [family, at * stride]));
  const lines = declarations.matchAll(/^\/\/ export .*::(\w+) (\w+) (\w+)\((.*)\) -> (.+)$/gm);
  return Array.from(lines, ([, family, timing, name, parameters, result]) => {
    const index = nextIndex.get(family);
    if (index === undefined) throw new Error(`src/bindings/call.rs does not list the family ${family}`);
    nextIndex.set(family, index + 1);
    return {
      index,
      timing,
      name,
      parameters: Array.from(parameters.matchAll(/(\w+): ([^,]+),/g), ([, parameter, type]) => ({
        name: camelCase(parameter),
        ...lookUp(PARAMETERS, type),
      })),
      result: lookUp(RESULTS, result),
    };
  });
}

/** How many arguments each door of src/bindings/call.rs takes. */
const DOORS = {call_short: 4, call_long: 14};

function callOf({index, name, parameters}) {
  const door = Object.keys(DOORS).find((each) => parameters.length <= DOORS[each]);
  if (!door) throw new Error(`${name} has more parameters than call_long`);
  const numbers = Array.from({length: DOORS[door]}, (_, at) => parameters[at]?.encode(parameters[at].name) ?? 0);
  return `wasm.${door}(${index}, ${numbers.join(', ')})`;
}

const bitsFor = (parameters, flag) => parameters.reduce((bits, each, at) => (each[flag] ? bits | (1 << at) : bits), 0);

const declared = (parameters, tensor) =>
  parameters.map(({name, type}) => `${name}: ${type.replace(/\bT\b/, tensor)}`).join(', ');

function functionFor(exported) {
  const {index, timing, name, parameters, result} = exported;
  const signature = `(${declared(parameters, 'Tensor')}): ${result.type}`;
  const call = result.decode(callOf(exported));
  if (!result.hasTensors) return `export function ${name}${signature} {\n  return ${call};\n}\n`;
  const names = parameters.map((each) => each.name).join(', ');
  const facts = {
    name,
    index,
    timing,
    kinds: parameters.map(({kind}) => kind),
    loose: bitsFor(parameters, 'isLoose'),
    randomStates: bitsFor(parameters, 'isRandomState'),
    givesList: result.type === 'T[]',
  };
  return `function run_${name}<T extends Tensor>${signature} {
  return ${call};
}
const export_${name}: Export = {${JSON.stringify(facts).slice(1, -1)}, run: run_${name}};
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

function sharedFor(declarations) {
  const enums = Array.from(declarations.matchAll(/^\/\/ enum (\w+): (.+)$/gm), ([, name, variants]) => {
    const fields = variants.split(' ').map((variant, at) => `${variant[0].toLowerCase()}${variant.slice(1)}: ${at}`);
    return `export const ${name} = {${fields.join(', ')}} as const;\nexport type ${name} = keyof typeof ${name};\n`;
  });
  const constants = Array.from(
    declarations.matchAll(/^\/\/ constant (\w+): (.+)$/gm),
    ([, name, value]) => `export const ${name} = ${value};\n`,
  );
  return [NOTICE, ...enums, ...constants].join('');
}

export function writeContract(folder) {
  const declarations = readFileSync(path.join(folder, 'wasm.d.ts'), 'utf8');
  const exports = readExports(declarations);
  const tables = tablesFor(exports.filter(({result}) => result.hasTensors));
  writeFileSync(path.join(folder, 'exports.ts'), [HEADER, ...exports.map(functionFor), tables].join('\n'));
  writeFileSync(path.join(folder, 'shared.ts'), sharedFor(declarations));
}
