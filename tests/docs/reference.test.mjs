import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import {test} from 'node:test';
import {Marked} from 'marked';
import {gfmHeadingId} from 'marked-gfm-heading-id';
import {ENTRIES} from '../../scripts/manifest.mjs';
import {ONNX_PAGE, onnxPage} from '../../scripts/onnx-operators.mjs';
import {REFERENCE, render} from '../../scripts/reference.mjs';
import {referenceItems} from '../../scripts/reference/items.mjs';
import {TYPES} from '../../scripts/reference/types.mjs';

const items = referenceItems();
const itemOf = (heading) => items.find((item) => item.heading === heading);

test('everything public has a doc comment, and the reference is current', () => {
  const undocumented = items.filter(({section, text}) => !text && section !== TYPES);
  assert.deepEqual(
    undocumented.map(({name}) => name),
    [],
  );
  assert.ok(readFileSync(REFERENCE, 'utf8') === render(items), 'docs/api.md is out of date: run `npm run docs`');
});

test('the table of ONNX ops is current', () => {
  assert.match(onnxPage(), /\bMatMulNBits\b.* \|$/m);
  assert.ok(readFileSync(ONNX_PAGE, 'utf8') === onnxPage(), 'docs/onnx.md is out of date: run `npm run docs`');
});

test('each function that an entry exports when it runs is in the reference', async () => {
  const tfjs = await import('@tensorflow/tfjs');
  const functionsOf = (object, prefix = '') =>
    Object.entries(object).flatMap(([key, value]) => {
      if (typeof value === 'function') return prefix + key;
      return prefix || key === 'default' ? [] : functionsOf(value, `${key}.`);
    });
  const ofTfjs = new Set(functionsOf(tfjs));
  for (const entry of ENTRIES) {
    const listed = new Set(items.filter((item) => item.entry === entry).map(({name}) => name));
    const missing = functionsOf(await import(entry)).filter((name) => !listed.has(name));
    // That entry passes tfjs on, and `node` has stand-ins that only throw.
    const isExempt = (name) => entry === 'tilewise/tfjs-node' && (ofTfjs.has(name) || name.startsWith('node.'));
    assert.deepEqual(
      missing.filter((name) => !isExempt(name)),
      [],
      entry,
    );
  }
});

test('it has methods, the functions of objects, and the types that signatures name', () => {
  assert.deepEqual(itemOf('Tensor#flatten').signatures, ['Tensor#flatten(): Tensor1D']);
  assert.equal(itemOf('Tensor#add'), undefined, 'a chained method is left to its function');
  assert.match(render(items), /### class queue\.FIFOQueue[^#]*It has the members of \[queue\.Queue\]/);
  assert.match(itemOf('node.decodePng').text, /^Decodes a PNG/);
  assert.match(itemOf('type SaveNpzOptions').signatures[0], /compressed\?: boolean/);
  assert.match(itemOf('solve').examples[0], /^import \{solve\} from 'tilewise\/linalg';\n/);
});

test('each name is linked to its own heading, also where names differ only in case or entry', () => {
  const html = new Marked(gfmHeadingId()).parse(render(items));
  const headings = new Map([...html.matchAll(/<h3 id="(.*?)">(.*?)</g)].map(([, id, text]) => [id, text]));
  const links = [...html.matchAll(/<a href="#(.*?)">(.*?)</g)].filter(([, id]) => headings.has(id));
  assert.equal(new Set(links.map(([, id]) => id)).size, items.length);
  for (const [, id, name] of links) assert.ok(headings.get(id).split(/[ #]/).includes(name), `${name} leads to ${id}`);
  assert.deepEqual(
    ['tensor', 'class-tensor', 'compile', 'compile-tilewisetfjs'].map((id) => headings.get(id)),
    ['tensor', 'class Tensor', 'compile', 'compile (tilewise/tfjs)'],
  );
});
