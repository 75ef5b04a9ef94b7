// Writes docs/api.md from the doc comments: `npm run docs`.
import {writeFileSync} from 'node:fs';
import path from 'node:path';
import {pathToFileURL} from 'node:url';
import ts from 'typescript';
import {publicApi} from './api.mjs';
import {root} from './toolchain.mjs';

export const REFERENCE = path.join(root, 'docs', 'api.md');

const INTRODUCTION = `<!-- Generated from the doc comments by \`npm run docs\`. -->

# API reference

Examples assume \`import * as tf from 'tilewise'\`, and that the other entries' functions are imported by name. \`→\` marks what a line prints.

- A parameter without a type is a \`TensorInput\`: a tensor, or values that make one (a number, nested arrays or a typed array).
- A function without a result type returns a tensor. Type parameters are left out; [Types](migrating.md#types) explains them.
- Most functions that take a tensor first are also methods: \`x.add(y)\` is \`tf.add(x, y)\`.
- A \`DataType\` is the name of a [dtype](accuracy.md#dtypes), such as \`'float32'\`. \`Axes\` is an axis or a list of them, by default all.
- \`Tensor#shape\` is a member of every tensor. Each kind of queue has the members of \`queue.Queue\`.
- [\`tilewise/tfjs-node\`](tfjs-node.md) has its own page.`;

const family = (name, ...first) => [...first.map((file) => `ops/${name}/${file}.ts`), `ops/${name}/`];

/** The main entry's sections, each with the files and folders that it shows, in order. Every other entry is one section. */
const SECTIONS = {
  Tensors: ['core/tensor.ts', 'core/rank.ts', 'utilities/print.ts'],
  'Creating tensors': family('create', 'values', 'grids'),
  'Elementwise operations': family('elementwise', 'arithmetic', 'math', 'comparison', 'select', 'cast', 'activations'),
  'Shape and layout': family('layout', 'shape', 'join', 'pad', 'shifts', 'rearrange', 'batch'),
  'Reductions and losses': family(
    'reduce',
    'reductions',
    'statistics',
    'quantiles',
    'skip-nan',
    'histogram',
    'softmax',
    'normalization',
  ),
  'Indexing and sorting': family('indexing', 'gather', 'scatter', 'masks', 'sort', 'unique', 'search', 'groups'),
  'Matrix products': [...family('dense', 'matmul', 'einsum', 'diagonal', 'linalg'), 'core/quantized-matrix.ts'],
  'Convolution and pooling': family('windows', 'conv', 'depthwise', 'pooling'),
  Images: family('image', 'pixels', 'geometry'),
  Signals: family('signal', 'spectral'),
  'Random numbers': family('random'),
  Compiling: ['compile/'],
  'Memory and threads': ['utilities/lifetimes.ts', 'core/threads.ts'],
  Datasets: ['data/sources.ts', 'data/dataset.ts'],
  Queues: ['queue/', 'data/queue-error.ts'],
  Utilities: ['utilities/'],
};
const SOURCES = Object.entries(SECTIONS).flatMap(([section, prefixes]) =>
  prefixes.map((prefix) => ({section, prefix})),
);

/** The section that shows a value, and a `rank` that orders the page. */
function placeOf({entry, name, symbol}) {
  if (entry !== 'tilewise') return {section: entry, rank: SOURCES.length};
  const file = symbol.valueDeclaration.getSourceFile().fileName.split('/pkg-template/').at(-1);
  const rank = SOURCES.findIndex(({prefix}) => file.startsWith(prefix));
  if (rank < 0) throw new Error(`${name} is in ${file}, which no section of the reference lists`);
  return {section: SOURCES[rank].section, rank};
}

const OF_EVERY_ERROR = new Set(['name', 'message', 'stack', 'cause', 'reason']);

const isInternal = (symbol) => symbol.getJsDocTags().some(({name}) => name === 'internal');
const isHidden = ({valueDeclaration: node}) =>
  !node || ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier;
const isInherited = ({valueDeclaration: node}, owner) =>
  node && ts.isClassDeclaration(node.parent) && node.parent !== owner.valueDeclaration;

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
      .replaceAll('keyof DataTypeMap', 'DataType')
      .replaceAll('<ArrayBufferLike>', '')
      .replaceAll('(number[])[]', 'number[][]')
      .replace(/\b[A-Z]\b/g, (name) => (open.includes(name) ? 'Tensor' : name))
      .replace(/\bTensor<(R|Rank)>/g, 'Tensor')
      .replace(/\bTensor<Rank\.R(\d)>/g, 'Tensor$1D')
      .replace(/(TensorInput|ConvOptions)<Tensor>/g, '$1');
  };

  function parameterText(parameter, signature) {
    const node = parameter.valueDeclaration;
    const type = typeText(checker.getTypeOfSymbol(parameter), signature).replaceAll(' | undefined', '');
    // A function that passes its arguments on to another has that one's parameters, as a tuple.
    if (node?.dotDotDotToken && /^\[\w+\??:/.test(type)) return type.slice(1, -1).replace(/: TensorInput(?=,|$)/g, '');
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

  const placed = values.map((value) => ({...value, ...placeOf(value)})).sort((a, b) => a.rank - b.rank);
  return placed.flatMap(({section, name, symbol}) => {
    const own = describe(section, name, symbol);
    if (!(symbol.flags & ts.SymbolFlags.Class)) return [own];
    // Chained methods are mapped from functions, and so have no declaration of their own.
    const members = checker
      .getDeclaredTypeOfSymbol(symbol)
      .getProperties()
      .filter((member) => !OF_EVERY_ERROR.has(member.name) && !isInherited(member, symbol));
    const shown = members.filter(
      (member) => /^[a-z]\w*$/i.test(member.name) && !isInternal(member) && !isHidden(member),
    );
    return [own, ...shown.map((member) => describe(section, `${name}#${member.name}`, member))];
  });
}

export function render(all) {
  const sections = [...new Set(all.map(({section}) => section))];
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
