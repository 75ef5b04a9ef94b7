// Turns one Markdown file of the manual into HTML, and notes what the search and the playground need of it.
import {existsSync, readFileSync} from 'node:fs';
import path from 'node:path';
import Slugger from 'github-slugger';
import {Marked} from 'marked';
import {escapeHtml} from '../../www/highlight.js';
import {runsInPlayground} from '../snippet.mjs';
import {root} from '../toolchain.mjs';
import {codeBlock, signatureBlock} from './html.mjs';

const {posix} = path;

export const REFERENCE_PAGE = 'docs/api.md';

/** Markdown becomes a page. Any other file, such as a licence or an example's source, is served as plain text. */
export const publishedName = (file) => (file.endsWith('.md') ? file.replace(/md$/, 'html') : `${file}.txt`);

/** The way from a page of the manual to the site's root. */
export const siteFrom = (file) => posix.relative(posix.dirname(`manual/${file}`), '.');

/** A token's words, without their markup. */
export function plainText(token) {
  if (token.type === 'html') return '';
  const blocks = token.type === 'table' ? [token.header, ...token.rows].flat() : token.items;
  return blocks?.map(plainText).join(' · ') ?? token.tokens?.map(plainText).join('') ?? token.text ?? ' ';
}

/** Cuts the page at its headings, into `{id, depth, heading, tokens}`. Each heading gets the `id` that GitHub gives it. */
function sectionsOf(tokens) {
  const slugger = new Slugger();
  const sections = [];
  for (const token of tokens) {
    if (token.type === 'heading') {
      token.id = slugger.slug(plainText(token));
      sections.push({id: token.id, depth: token.depth, heading: plainText(token), tokens: []});
    } else sections.at(-1)?.tokens.push(token);
  }
  return sections;
}

/** Points the links at the published files. Returns their sources, from the repository's root. */
function followLinks(marked, tokens, file) {
  const linked = [];
  marked.walkTokens(tokens, (token) => {
    if (token.type !== 'link' || /^(\w+:|#)/.test(token.href)) return;
    let [href, fragment = ''] = token.href.split(/(?=#)/);
    if (existsSync(path.join(root, file, '..', href, 'README.md'))) href = posix.join(href, 'README.md');
    token.file = posix.join(posix.dirname(file), href);
    token.href = publishedName(href) + fragment;
    linked.push(token.file);
  });
  return linked;
}

/** The examples that a browser can run, as `{key, name, url, code}`. Their tokens get the key too. */
function examplesOf(marked, sections, file) {
  const examples = [];
  for (const {id, heading, tokens} of sections) {
    const url = `manual/${publishedName(file)}#${id}`;
    let count = 0;
    marked.walkTokens(tokens, (token) => {
      if (token.lang !== 'js' || !runsInPlayground(token.text)) return;
      count++;
      token.key = `${file.replace(/^docs\/|\.md$/g, '').replaceAll('/', '.')}.${id}.${count}`;
      examples.push({key: token.key, name: heading, url, code: token.text});
    });
  }
  return examples;
}

/** The reference's heading for each type, but for a name that two types have. */
function typeAnchors(sections) {
  const types = sections.filter(({heading}) => heading.startsWith('type '));
  const unique = types.filter((type) => types.every((other) => other === type || other.heading !== type.heading));
  return new Map(unique.map(({heading, id}) => [heading.slice('type '.length), id]));
}

/** The page of the repository's `file`, as `{file, title, html, sections, examples, linked}`. */
export function readPage(file) {
  const marked = new Marked();
  const tokens = marked.lexer(readFileSync(path.join(root, file), 'utf8'));
  const sections = sectionsOf(tokens);
  const linked = followLinks(marked, tokens, file);
  const examples = examplesOf(marked, sections, file);
  const anchors = typeAnchors(sections);

  const renderer = {
    heading({depth, id, tokens: words}) {
      const text = this.parser.parseInline(words);
      const anchor = `<a class="anchor" href="#${id}" aria-label="Link to ${escapeHtml(plainText({tokens: words}))}"></a>`;
      return `<h${depth} id="${id}">${text}${depth > 1 ? anchor : ''}</h${depth}>\n`;
    },
    code({text, lang, key}) {
      if (file === REFERENCE_PAGE && lang === 'ts') return signatureBlock(text, anchors);
      return codeBlock(text, lang, key && `${siteFrom(file)}/index.html?open=${encodeURIComponent(key)}#playground`);
    },
  };
  const html = marked.use({renderer}).parser(tokens);
  return {file, title: sections[0]?.heading ?? file, html, sections, examples, linked};
}
