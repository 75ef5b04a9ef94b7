import assert from 'node:assert/strict';
import {existsSync, readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {Marked} from 'marked';
import {gfmHeadingId} from 'marked-gfm-heading-id';
import {root} from '../../scripts/toolchain.mjs';
import {examplesIn, pages, projectFor, read, runExample, writeExample} from './examples.mjs';

const [API, GETTING_STARTED] = ['docs/api.md', 'docs/getting-started.md'];
const folder = await projectFor();

test('an example fails if it prints something else than it says', () =>
  assert.rejects(runExample(folder, 'console.log(1 + 1); // → 3'), /printed 2, not 3/));

test("the reference's examples run", async () => {
  const examples = examplesIn(API);
  assert.ok(examples.length > 100);
  // One process runs them all, each as a module of its own.
  const imports = examples.map((code, i) => `await import('./${writeExample(folder, `reference-${i}.mjs`, code)}');`);
  await runExample(folder, [`globalThis.tf = await import('tilewise');`, ...imports].join('\n'));
});

test('the examples of getting started run, and the model finds the person in a photo', async () => {
  const project = await projectFor(read(GETTING_STARTED).match(/@vladmandic\/human@[\d.]+/)[0]);
  // The package warms its models up on this picture of someone standing, in the middle of the frame.
  const samples = readFileSync(path.join(project, 'node_modules/@vladmandic/human/src/sample.ts'), 'utf8');
  writeFileSync(path.join(project, 'photo.jpg'), samples.match(/const body = `(.*?)`/s)[1], 'base64');

  let printed = '';
  for (const code of examplesIn(GETTING_STARTED)) printed += await runExample(project, code);
  const [x, y, score] = printed
    .match(/nose at ([\d.]+), ([\d.]+) with a score of ([\d.]+)/)
    .slice(1)
    .map(Number);
  assert.ok(Math.abs(x - 0.5) < 0.1 && y < 0.25 && score > 0.3, printed);
});

for (const page of pages.filter((page) => ![API, GETTING_STARTED].includes(page) && examplesIn(page).length)) {
  test(`the examples of ${page} run`, async () => {
    for (const code of examplesIn(page)) await runExample(folder, code);
  });
}

test('every link leads to a file, and to a heading if it names one', () => {
  const rendered = new Map(pages.map((page) => [page, new Marked(gfmHeadingId()).parse(read(page))]));
  const htmlOf = (page) => rendered.get(page) ?? '';
  const broken = pages.flatMap((page) =>
    [...htmlOf(page).matchAll(/href="(?!https?:)([^"#]*)#?([^"]*)"/g)]
      .filter(([, file, heading]) => {
        const target = file ? path.posix.join(path.dirname(page), file) : page;
        return !existsSync(path.join(root, target)) || (heading && !htmlOf(target).includes(`id="${heading}"`));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  assert.deepEqual(broken, []);
});
