// Writes docs/api.md from the doc comments: `npm run docs`.
import {writeFileSync} from 'node:fs';
import path from 'node:path';
import {pathToFileURL} from 'node:url';
import ts from 'typescript';
import {publicApi} from './api.mjs';
import {root} from './toolchain.mjs';

export const REFERENCE = path.join(root, 'docs', 'api.md');

const INTRODUCTION = `# API reference

Generated from the doc comments by \`npm run docs\`. A parameter without a type is a tensor, or values that make one (a number,
nested arrays or a typed array). A function without a result type returns a tensor. Most functions that take a tensor first are
also methods: \`x.add(y)\` is \`tf.add(x, y)\`. Type parameters are left out; [Types](migrating.md#types) explains them.`;

const OF_EVERY_ERROR = new Set(['name', 'message', 'stack', 'cause', 'reason']);

const isInternal = (symbol) => symbol.getJsDocTags().some(({name}) => name === 'internal');
const isHidden = ({valueDeclaration: node}) =>
  !node || ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier;

/** Every public function, class and method as `{section, name, signatures, text, examples}`. */
export function entries() {
  const {checker, values} = publicApi();
  const typeText = (type, signature) => {
    // Type parameters that stand for a tensor or its rank would only clutter the page.
    const open = (signature.typeParameters ?? [])
      .filter((each) => /^Tensor\b/.test(checker.typeToString(each.getConstraint() ?? each)))
      .map((each) => each.symbol.name);
    return checker
      .typeToString(type, undefined, ts.TypeFormatFlags.NoTruncation)
      .replaceAll('readonly ', '')
      .replace(/\b[A-Z]\b/g, (name) => (open.includes(name) ? 'Tensor' : name))
      .replace(/\bTensor<(R|Rank)>/g, 'Tensor')
      .replace(/\bTensor<Rank\.R(\d)>/g, 'Tensor$1D')
      .replace(/(TensorInput|ConvOptions)<Tensor>/g, '$1');
  };

  function parameterText(parameter, signature) {
    const node = parameter.valueDeclaration;
    const type = typeText(checker.getTypeOfSymbol(parameter), signature).replace(' | undefined', '');
    const name = parameter.name.startsWith('__') ? 'options' : parameter.name;
    const optional = node?.questionToken ? '?' : '';
    const initial = node?.initializer ? ` = ${node.initializer.getText()}` : '';
    return `${node?.dotDotDotToken ? '...' : ''}${name}${optional}${type === 'TensorInput' ? '' : `: ${type}`}${initial}`;
  }

  function describe(section, name, symbol) {
    const type = checker.getTypeOfSymbol(symbol);
    const call = (signature) =>
      `${name}(${signature.parameters.map((each) => parameterText(each, signature)).join(', ')})`;
    const result = (signature) => `: ${typeText(signature.getReturnType(), signature)}`.replace(/^: Tensor$/, '');
    const constructors = type
      .getConstructSignatures()
      .filter((each) => !each.getJsDocTags().some((tag) => tag.name === 'internal'));
    const signatures = [
      ...type.getCallSignatures().map((each) => call(each) + result(each)),
      ...constructors.map((each) => `new ${call(each)}`),
    ];
    const examples = symbol
      .getJsDocTags()
      .filter((tag) => tag.name === 'example')
      .map((tag) => ts.displayPartsToString(tag.text));
    const text = ts.displayPartsToString(symbol.getDocumentationComment(checker));
    return {section, name, signatures: signatures.length ? signatures : [name], text, examples};
  }

  return values.flatMap(({entry, name, symbol}) => {
    const folder = path.basename(path.dirname(symbol.valueDeclaration.getSourceFile().fileName));
    const namespace = name.includes('.') ? `tf.${name.split('.')[0]}` : folder[0].toUpperCase() + folder.slice(1);
    const section = entry === 'tilewise' ? namespace : entry;
    const own = describe(section, name, symbol);
    if (!(symbol.flags & ts.SymbolFlags.Class)) return [own];
    // Chained methods are mapped from functions, and so have no declaration of their own.
    const members = checker
      .getDeclaredTypeOfSymbol(symbol)
      .getProperties()
      .filter((member) => !OF_EVERY_ERROR.has(member.name));
    const shown = members.filter(
      (member) => /^[a-z]\w*$/i.test(member.name) && !isInternal(member) && !isHidden(member),
    );
    return [own, ...shown.map((member) => describe(section, `${name}#${member.name}`, member))];
  });
}

export function render(all) {
  const order = (section) => `${section.startsWith('tilewise') ? 2 : section.startsWith('tf.') ? 1 : 0}${section}`;
  const sections = [...new Set(all.map(({section}) => section))].sort((a, b) => (order(a) < order(b) ? -1 : 1));
  const link = (section) => `[${section}](#${section.toLowerCase().replaceAll(' ', '-').replace(/[./]/g, '')})`;
  const item = ({signatures, text, examples}) => [
    `${signatures.map((signature) => `**\`${signature}\`**`).join('\\\n')}${text && `\\\n${text}`}`,
    ...examples.map((example) => `\`\`\`js\n${example}\n\`\`\``),
  ];
  const body = sections.flatMap((section) => [
    `## ${section}`,
    ...all.filter((each) => each.section === section).flatMap(item),
  ]);
  return `${[INTRODUCTION, sections.map(link).join(' · '), ...body].join('\n\n')}\n`;
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) writeFileSync(REFERENCE, render(entries()));
