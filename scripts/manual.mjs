// Writes the README, and every page that it leads to, as HTML, with the text to search and the examples for the playground.
import {cpSync, mkdirSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {escapeHtml} from '../www/highlight.js';
import {contentsHtml, contentsOf} from './manual/contents.mjs';
import {fillPage} from './manual/html.mjs';
import {REFERENCE_PAGE, plainText, publishedName, readPage, siteFrom} from './manual/page.mjs';
import {root} from './toolchain.mjs';

/** What the search looks through: each section as `{url, page, heading, text}`. */
function passagesOf({file, title, sections}) {
  // The reference's index and its bare section headings would match every search for a function.
  const wanted = sections.filter(({depth}) => file !== REFERENCE_PAGE || depth !== 2);
  return wanted.map(({id, heading, tokens}) => {
    // Prose comes first, since a result quotes the first match.
    const [prose, code] = [false, true].map((isCode) => tokens.filter(({type}) => (type === 'code') === isCode));
    const text = [...prose, ...code].map(plainText).join(' ').replace(/\s+/g, ' ').trim();
    return {url: `manual/${publishedName(file)}#${id}`, page: title, heading, text};
  });
}

/** Writes the pages under `folder`, at the paths that they have in the repository. */
export function writeManual(folder) {
  const targetOf = (file) => path.join(folder, publishedName(file));
  const files = new Set(['README.md']);
  const pages = [];
  for (const file of files) {
    mkdirSync(path.dirname(targetOf(file)), {recursive: true});
    if (file.endsWith('.md')) {
      pages.push(readPage(file));
      for (const linked of pages.at(-1).linked) files.add(linked);
    } else cpSync(path.join(root, file), targetOf(file), {recursive: true});
  }

  const contents = contentsOf(pages[0]);
  for (const page of pages) {
    const html = fillPage('manual.html', {
      site: siteFrom(page.file),
      title: escapeHtml(page === pages[0] ? 'Manual' : page.title),
      contents: contentsHtml(contents, page),
      body: page.html,
    });
    writeFileSync(targetOf(page.file), html);
  }
  writeFileSync(path.join(folder, 'examples.json'), JSON.stringify(pages.flatMap(({examples}) => examples)));
  // A script and not JSON, as a page that is opened from a disk can fetch nothing.
  writeFileSync(
    path.join(folder, 'passages.js'),
    `self.manualPassages = ${JSON.stringify(pages.flatMap(passagesOf))};`,
  );
}
