// The pieces of HTML that the home page and the manual share.
import {readFileSync} from 'node:fs';
import path from 'node:path';
import * as html from 'sugar-high/lang/html';
import * as javascript from 'sugar-high/lang/javascript';
import * as json from 'sugar-high/lang/json';
import * as python from 'sugar-high/lang/python';
import * as typescript from 'sugar-high/lang/typescript';
import {escapeHtml, highlight} from '../../www/highlight.js';
import {root} from '../toolchain.mjs';

const GRAMMARS = {js: javascript, ts: typescript, html, json, python};

/** A template of www/, with `values` for each `{{name}}`, and another template for each `{{file.html}}`. */
export function fillPage(file, values) {
  const template = readFileSync(path.join(root, 'www', file), 'utf8');
  return template.replace(/\{\{([\w.]+)\}\}/g, (_, key) =>
    key.endsWith('.html') ? fillPage(key, values) : values[key],
  );
}

export const link = (href, text, attributes = '') =>
  `<a href="${escapeHtml(href)}"${attributes}>${escapeHtml(text)}</a>`;

/** Coloured code with a Copy button, and a link to `playgroundUrl` if there is one. */
export function codeBlock(code, language, playgroundUrl) {
  const open = playgroundUrl ? link(playgroundUrl, 'Open in the playground') : '';
  const actions = `<div class="actions">${open}<button class="copy">Copy</button></div>`;
  return `<div class="code"><pre><code>${highlight(code, GRAMMARS[language])}</code></pre>${actions}</div>\n`;
}

/** A signature of the reference. `anchors` has the heading of each type that gets a link. */
export function signatureBlock(code, anchors) {
  const linked = highlight(code, typescript).replace(/<span class="class">(\w+)<\/span>/g, (span, name) =>
    anchors.has(name) ? link(`#${anchors.get(name)}`, name) : span,
  );
  return `<pre class="signature"><code>${linked}</code></pre>\n`;
}
