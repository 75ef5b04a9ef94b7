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

const MARK = '/* @__PURE__ */ ';

/** The nodes of the given types that evaluating `node` evaluates. */
function* evaluated(node, types) {
  if (typeof node !== 'object' || node === null || /Function|Class/.test(node.type)) return;
  if (types.includes(node.type)) yield node;
  for (const child of Object.values(node)) yield* evaluated(child, types);
}

/** Where to insert what, so that a declaration's value counts as pure. */
function marksFor({init}) {
  const marks = Array.from(evaluated(init, ['CallExpression', 'NewExpression']), ({start}) => [start, MARK]);
  const [spread] = evaluated(init, ['SpreadElement']);
  if (!spread) return marks;
  // A spread might run a getter, and has no mark of its own.
  return [
    [init.start, `${MARK}(() => (`],
    [init.end, '))()'],
  ];
}

export function markPure(bundle) {
  const text = bundle.replace(NAMESPACE, AS_CALL).replace(CLASS, AS_CALL);
  const {body} = parse(text, {ecmaVersion: 'latest', sourceType: 'module'});
  const declarations = body.flatMap((statement) => statement.declarations ?? []);
  const marks = [...new Map(declarations.flatMap(marksFor))].sort(([a], [b]) => a - b);
  const pieces = [[0, ''], ...marks].map(([start, mark], i) => mark + text.slice(start, marks[i]?.[0]));
  return pieces.join('').replaceAll(MARK + MARK, MARK);
}
