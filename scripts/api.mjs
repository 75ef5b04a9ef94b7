// Lists the public API from the source's types, for the reference and for the fuzzer.
import path from 'node:path';
import ts from 'typescript';
import {ENTRIES} from './manifest.mjs';
import {root} from './toolchain.mjs';

const sourceOf = (entry) => path.join(root, 'pkg-template', entry.replace(/^tilewise/, ''), 'index.ts');

/** Whether a node of the syntax tree is from our source, and not from tfjs or the standard library. */
export const isOwn = (node) => node?.getSourceFile().fileName.includes('/pkg-template/') ?? false;

/** What an import or a re-export stands for. */
export const resolved = (checker, symbol) =>
  symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

/**
 * The program, its type checker, and every value that `entries` export as `{entry, name, symbol, type}`. The name of one in a
 * namespace is dotted. What an entry only passes on from tfjs is left out.
 */
export function publicApi(entries = ENTRIES) {
  const {config} = ts.readConfigFile(path.join(root, 'tsconfig.json'), ts.sys.readFile);
  const {options} = ts.parseJsonConfigFileContent(config, ts.sys, root);
  const program = ts.createProgram(entries.map(sourceOf), options);
  const checker = program.getTypeChecker();

  const valuesOf = (entry, module, prefix) =>
    checker.getExportsOfModule(module).flatMap((exported) => {
      const symbol = resolved(checker, exported);
      const name = prefix + exported.name;
      if (!isOwn(symbol.valueDeclaration)) return [];
      if (ts.isSourceFile(symbol.valueDeclaration)) return valuesOf(entry, symbol, `${name}.`);
      return [{entry, name, symbol, type: checker.getTypeOfSymbol(symbol)}];
    });

  const moduleOf = (entry) => checker.getSymbolAtLocation(program.getSourceFile(sourceOf(entry)));
  return {program, checker, values: entries.flatMap((entry) => valuesOf(entry, moduleOf(entry), ''))};
}
