// Reads an example's JavaScript without running it.
import {Linter} from 'eslint';

const linter = new Linter();

/** The tokens of `code`, the modules that it imports, and the `globals` that it uses beyond the language's own. */
export function readSnippet(code) {
  const [fault] = linter.verify(code, {}).filter(({fatal}) => fatal);
  if (fault) throw new SyntaxError(`${fault.message} in line ${fault.line} of this example:\n${code}`);
  const {ast, scopeManager} = linter.getSourceCode();
  return {
    tokens: ast.tokens,
    imports: ast.body.filter(({source}) => source).map(({source}) => source.value),
    globals: [...new Set(scopeManager.globalScope.through.map(({identifier}) => identifier.name))],
  };
}
