// Reads an example's JavaScript without running it.
import {Linter} from 'eslint';
import globals from 'globals';
import {importsIn} from '../www/playground/imports.js';
import {BROWSER_ENTRIES} from './manifest.mjs';

/** What a program in the playground can import. */
export const PLAYGROUND_PACKAGES = [
  ...BROWSER_ENTRIES,
  ...['tfjs', 'tfjs-core', 'tfjs-layers', 'tfjs-converter'].map((name) => `@tensorflow/${name}`),
];

const URL_OR_FILE = /^.(\w+:\/\/.*|\S+\.(onnx|np[yz]|safetensors|json|bin|csv|txt|jpe?g|png|wav)).$/;

const linter = new Linter();

/** The `strings` in `code` with their quotes, the modules that it `imports`, and the `globals` that it uses beyond the language's. */
export function readSnippet(code) {
  const fault = linter.verify(code, {}).find(({fatal}) => fatal);
  if (fault) throw new SyntaxError(`${fault.message} in line ${fault.line} of this example:\n${code}`);
  const {ast, scopeManager} = linter.getSourceCode();
  return {
    strings: ast.tokens.filter(({type}) => type === 'String' || type === 'Template').map(({value}) => value),
    imports: importsIn(ast).map(({source}) => source.value),
    globals: [...new Set(scopeManager.globalScope.through.map(({identifier}) => identifier.name))],
  };
}

/** The playground is a worker with `tf`. It has no page, no files, and nothing to fetch. */
export function runsInPlayground(code) {
  const snippet = readSnippet(code);
  return (
    snippet.imports.every((name) => PLAYGROUND_PACKAGES.includes(name)) &&
    snippet.globals.every((name) => name === 'tf' || (Object.hasOwn(globals.worker, name) && name !== 'fetch')) &&
    !snippet.strings.some((text) => URL_OR_FILE.test(text))
  );
}
