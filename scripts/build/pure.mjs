// Lets the user's bundler drop the ops and namespaces that it does not need.
//
// Bundlers keep every call that runs on import unless it is marked pure, and most ops are made by one: `op('add', ...)`. No
// declaration in the package does more than define a value, so all their calls are marked. What must happen on import, such
// as giving tensors their methods, is a statement of its own and stays.
import {parse} from 'acorn';

/** How esbuild writes `export * as name`: an empty object, and a statement that fills it. */
const NAMESPACE = /^var (\w+) = \{\};\n__export\(\1, \{\n(?: {2}.*\n)*\}\);$/gm;
/** A class, which webpack keeps if one of its keys is computed, such as `[Symbol.asyncIterator]`. */
const CLASS = /^var (\w+) = class .*\{\n(?:(?: {2}.*)?\n)*\};$/gm;
/** Either becomes one call, which can be marked. */
const AS_CALL = 'var $1 = (() => {\n$&\nreturn $1;\n})();';

/** The start of each call that evaluating `node` makes. */
function* callsIn(node) {
  if (typeof node !== 'object' || node === null || /Function|Class/.test(node.type)) return;
  if (node.type === 'CallExpression' || node.type === 'NewExpression') yield node.start;
  for (const child of Object.values(node)) yield* callsIn(child);
}

export function markPure(bundle) {
  const text = bundle.replace(NAMESPACE, AS_CALL).replace(CLASS, AS_CALL);
  const {body} = parse(text, {ecmaVersion: 'latest', sourceType: 'module'});
  const declarations = body.filter(({type}) => type === 'VariableDeclaration');
  const calls = [...new Set(callsIn(declarations))].sort((a, b) => a - b);
  const pieces = [0, ...calls].map((start, i) => text.slice(start, calls[i]));
  const MARK = '/* @__PURE__ */ ';
  return pieces.join(MARK).replaceAll(MARK + MARK, MARK);
}
