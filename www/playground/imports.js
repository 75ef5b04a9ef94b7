import {full} from 'acorn-walk';

/** The nodes of a program's syntax tree that name a module in their `source`, in their order: imports, re-exports and `import()`. */
export function importsIn(tree) {
  const nodes = [];
  full(tree, (node) => typeof node.source?.value === 'string' && nodes.push(node));
  return nodes.sort((a, b) => a.start - b.start);
}
