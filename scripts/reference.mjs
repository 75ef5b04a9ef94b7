// Writes docs/api.md from the doc comments, and the table of ONNX ops: `npm run docs`.
import {writeFileSync} from 'node:fs';
import path from 'node:path';
import {pathToFileURL} from 'node:url';
import Slugger from 'github-slugger';
import {ONNX_PAGE, onnxPage} from './onnx-operators.mjs';
import {referenceItems} from './reference/items.mjs';
import {root} from './toolchain.mjs';

export const REFERENCE = path.join(root, 'docs', 'api.md');

const INTRODUCTION = `<!-- Generated from the doc comments by \`npm run docs\`. -->

# API reference

An example without imports assumes \`import * as tf from 'tilewise'\`. \`→\` marks what a line prints.

- A parameter without a type is a \`TensorInput\`: a tensor, or values that make one (a number, nested arrays or a typed array).
- A function without a result type returns a tensor. Type parameters are left out; [Types](migrating.md#types) explains them.
- Most functions that take a tensor first are also methods: \`x.add(y)\` is \`tf.add(x, y)\`.
- A \`DataType\` is the name of a [dtype](accuracy.md#dtypes), such as \`'float32'\`. \`Axes\` is an axis or a list of them, by default all.
- \`Tensor#shape\` is a member of every tensor.
- [\`tilewise/tfjs-node\`](tfjs-node.md) also exports all of \`@tensorflow/tfjs\`, which is not repeated here.`;

const byName = (a, b) => a.name.localeCompare(b.name, 'en');

const fenced = (language, code) => `\`\`\`${language}\n${code}\n\`\`\``;

/** The page for `items`: an index, and then each section. */
export function render(items) {
  const sections = [...new Set(items.map(({section}) => section))];
  const within = (section) => items.filter((item) => item.section === section);

  // The links are made as GitHub makes them, from the headings in their order.
  const slugger = new Slugger();
  const headed = sections.flatMap((section) => [section, ...within(section)]);
  const anchors = new Map(headed.map((each) => [each, slugger.slug(each.heading ?? each)]));
  const links = (some) => some.map((item) => `[${item.name.split('#').at(-1)}](#${anchors.get(item)})`).join(', ');

  const indexLine = (section) =>
    `- **[${section}](#${anchors.get(section)}):** ${links(
      within(section)
        .filter(({owner}) => !owner)
        .sort(byName),
    )}`;

  function entry(item) {
    const bases = items.filter(({symbol}) => item.bases?.includes(symbol));
    const members = items.filter(({owner}) => owner === item);
    return [
      `### ${item.heading}`,
      fenced('ts', item.signatures.join('\n')),
      item.text,
      ...item.examples.map((example) => fenced('js', example)),
      bases.length && `It has the members of ${links(bases)}.`,
      members.length && `Members: ${links(members)}`,
    ].filter(Boolean);
  }

  const body = sections.flatMap((section) => [`## ${section}`, ...within(section).flatMap(entry)]);
  return `${[INTRODUCTION, '## Index', sections.map(indexLine).join('\n'), ...body].join('\n\n')}\n`;
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  writeFileSync(REFERENCE, render(referenceItems()));
  writeFileSync(ONNX_PAGE, onnxPage());
}
