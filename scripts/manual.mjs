// Renders the README, and every page that it leads to, as HTML for the demo page to link to.
import {cpSync, existsSync, mkdirSync, readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {Marked} from 'marked';
import {gfmHeadingId} from 'marked-gfm-heading-id';
import {root} from './toolchain.mjs';

const {posix} = path;

/** Markdown becomes a page. Any other file, such as a licence or an example's source, is served as plain text. */
const publishedName = (file) => (file.endsWith('.md') ? file.replace(/md$/, 'html') : `${file}.txt`);

function pageOf(file, body) {
  const site = posix.relative(posix.dirname(`manual/${file}`), '.');
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8" />
<meta name="viewport" content="width=device-width, initial-scale=1" />
<title>${body.match(/<h1.*?>(.*)<\/h1>/)?.[1].replace(/<.*?>/g, '') ?? 'tilewise'}</title>
<link rel="icon" href="data:," />
<link rel="stylesheet" href="${site}/style.css" />
<body class="manual">
<nav><a href="${site}/">Playground</a><a href="${site}/manual/README.html#documentation">Manual</a></nav>
<main>${body}</main>
</body>
</html>
`;
}

/** Writes the pages under `folder`, at the paths that they have in the repository. */
export function writeManual(folder) {
  const files = new Set(['README.md']);
  for (const file of files) {
    const [source, target] = [path.join(root, file), path.join(folder, publishedName(file))];
    mkdirSync(path.dirname(target), {recursive: true});
    if (!file.endsWith('.md')) {
      cpSync(source, target, {recursive: true});
      continue;
    }
    function followLink(token) {
      if (token.type !== 'link' || /^(\w+:|#)/.test(token.href)) return;
      let [href, fragment = ''] = token.href.split(/(?=#)/);
      if (existsSync(path.join(source, '..', href, 'README.md'))) href = posix.join(href, 'README.md');
      files.add(posix.join(posix.dirname(file), href));
      token.href = publishedName(href) + fragment;
    }
    const body = new Marked(gfmHeadingId(), {walkTokens: followLink}).parse(readFileSync(source, 'utf8'));
    writeFileSync(target, pageOf(file, body));
  }
}
