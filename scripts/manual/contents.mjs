// The list of pages beside each page of the manual. It is the README's table of them.
import path from 'node:path';
import {escapeHtml} from '../../www/highlight.js';
import {link} from './html.mjs';
import {plainText, publishedName} from './page.mjs';

const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

/** `{label, file}` for each page in the table's first column. A row that links to none is a group's label, with no file. */
export function contentsOf(readme) {
  const table = readme.sections.find(({id}) => id === 'documentation')?.tokens.find(({type}) => type === 'table');
  if (!table) throw new Error('README.md needs a table of the manual\'s pages, under the heading "Documentation"');
  const rows = table.rows.flatMap(([cell]) => {
    const pages = cell.tokens.filter(({file}) => file);
    return (pages.length ? pages : [cell]).map((token) => ({label: capitalised(plainText(token)), file: token.file}));
  });
  return [{label: 'Overview', file: readme.file}, ...rows];
}

/** The list as `page` shows it, with its own sections under it. */
export function contentsHtml(contents, page) {
  const isListed = contents.some(({file}) => file === page.file);
  const rows = isListed ? contents : [...contents, {label: page.title, file: page.file}];
  const sections = page.sections.filter(({depth}) => depth === 2);
  const items = rows.map(({label, file}) => {
    if (!file) return `<li class="group">${escapeHtml(label)}</li>`;
    const href = path.posix.relative(path.posix.dirname(page.file), publishedName(file));
    if (file !== page.file) return `<li>${link(href, label)}</li>`;
    const within = sections.map(({id, heading}) => `<li>${link(`#${id}`, heading)}</li>`);
    return `<li>${link(href, label, ' aria-current="page"')}<ul>${within.join('')}</ul></li>`;
  });
  return `<ul>${items.join('\n')}</ul>`;
}
