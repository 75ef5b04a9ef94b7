// Finds the interfaces and type aliases that the reference's signatures name, such as a function's options.
import ts from 'typescript';
import {isOwn} from '../api.mjs';

export const TYPES = 'Types';

const isType = (node) => ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node);
const isExported = (node) => ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Export;
const isInternal = (node) => ts.getJSDocTags(node).some(({tagName}) => tagName.text === 'internal');

/** The declaration as the source has it, with the comments of its fields. */
function declarationText(node) {
  const hidden = (node.members ?? []).filter(isInternal);
  const text = hidden.reduce((rest, member) => rest.replace(member.getFullText(), ''), node.getText());
  return text.replace(/^export /, '').replace(/-?readonly /g, '');
}

/** An item for each type that one of `items` names, or that such a type names in turn. */
export function namedTypes(program, items) {
  const declared = program.getSourceFiles().flatMap((file) => (isOwn(file) ? file.statements.filter(isType) : []));
  const classes = new Set(items.map(({name}) => name.split('.').at(-1)));
  const found = new Map();

  function collect(signatures, file) {
    const withoutText = signatures.join('\n').replace(/\/\*.*?\*\/|'.*?'/gs, '');
    for (const [name] of withoutText.matchAll(/\b[A-Z]\w+/g)) {
      const namesakes = declared.filter((node) => node.name.text === name && !classes.has(name));
      const node = namesakes.find((each) => each.parent === file) ?? namesakes.find(isExported) ?? namesakes[0];
      if (!node || found.has(node)) continue;
      const text = ts.getTextOfJSDocComment(ts.getJSDocCommentsAndTags(node)[0]?.comment) ?? '';
      const signature = declarationText(node);
      found.set(node, {section: TYPES, name, heading: `type ${name}`, signatures: [signature], text, examples: []});
      collect([signature], node.parent);
    }
  }

  for (const {signatures, file} of items) collect(signatures, file);
  return [...found.values()].sort((a, b) => a.name.localeCompare(b.name, 'en'));
}
