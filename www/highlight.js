// Colours code, for the site's build and for the page.
import {parse} from 'sugar-high/core';

const COLOURED = new Set(['keyword', 'string', 'class', 'comment', 'entity']);

export const escapeHtml = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

const tokenHtml = ({type, value}) =>
  COLOURED.has(type) ? `<span class="${type}">${escapeHtml(value)}</span>` : escapeHtml(value);

/** HTML for `code`, with an element for each line. Without a `grammar` from sugar-high it has no colours. */
export function highlight(code, grammar) {
  const lines = grammar
    ? parse(code, grammar).lines.map(({tokens}) => tokens.map(tokenHtml).join(''))
    : code.split('\n').map(escapeHtml);
  return lines.map((line) => `<span class="line">${line}\n</span>`).join('');
}
