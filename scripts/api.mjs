// Lists the public API from the source's types, for the reference and for the fuzzer.
import path from 'node:path';
import ts from 'typescript';
import {root} from './toolchain.mjs';

export const ENTRIES = {
  tilewise: 'index.ts',
  'tilewise/npy': 'npy/index.ts',
  'tilewise/safetensors': 'safetensors/index.ts',
  'tilewise/linalg': 'linalg/index.ts',
  'tilewise/tfjs': 'tfjs/index.ts',
};

/**
 * The type checker, and every exported value as `{entry, name, symbol, type}`. The name of one in a namespace is dotted.
 */
export function publicApi() {
  const {config} = ts.readConfigFile(path.join(root, 'tsconfig.json'), ts.sys.readFile);
  const {options} = ts.parseJsonConfigFileContent(config, ts.sys, root);
  const fileOf = (entry) => path.join(root, 'pkg-template', ENTRIES[entry]);
  const program = ts.createProgram(Object.keys(ENTRIES).map(fileOf), options);
  const checker = program.getTypeChecker();

  const valuesOf = (entry, module, prefix) =>
    checker.getExportsOfModule(module).flatMap((exported) => {
      const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
      const name = prefix + exported.name;
      if (symbol.flags & ts.SymbolFlags.ValueModule) return valuesOf(entry, symbol, `${name}.`);
      return symbol.flags & ts.SymbolFlags.Value ? [{entry, name, symbol, type: checker.getTypeOfSymbol(symbol)}] : [];
    });

  const moduleOf = (entry) => checker.getSymbolAtLocation(program.getSourceFile(fileOf(entry)));
  return {checker, values: Object.keys(ENTRIES).flatMap((entry) => valuesOf(entry, moduleOf(entry), ''))};
}
