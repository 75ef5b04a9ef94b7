// Finds passages of the manual, which are `{url, page, heading, text}`.
import MiniSearch from 'minisearch';

const EXCERPT = {before: 30, length: 130};

/** These are in so many passages, or typed so often before a name, that they tell nothing. */
const FILLERS = new Set(['tf', 'a', 'an', 'the', 'to', 'of', 'in', 'do', 'i', 'how', 'is', 'what']);

const wordsOf = (text) => text.match(/[\p{L}\p{N}]+/gu) ?? [];

/** `resizeBilinear` is also found by `bilinear`. */
const termsOf = (word) => [
  ...new Set([word, ...word.split(/(?<=[a-z\d])(?=[A-Z])/)].map((each) => each.toLowerCase())),
];

/** How well a heading names what was typed: wholly, as `linalg.qr` does `qr`, or not. The right case counts for more. */
function nameScore(heading, query) {
  const name = heading.replace(/^(class|type) | \(.*\)$/g, '');
  const typed = query.trim().replace(/^tf\.|\(\)?$/g, '');
  const forms = [name, name.split(/[.#]/).at(-1)];
  const ranks = [
    forms[0] === typed,
    forms[0].toLowerCase() === typed.toLowerCase(),
    forms[1].toLowerCase() === typed.split('.').at(-1).toLowerCase(),
  ];
  return ranks.filter(Boolean).length;
}

/** A part of `text` around its first match or `fromStart`, in pieces. Those at odd positions are the matches. */
function excerptOf(text, terms, fromStart) {
  // Terms hold only letters and digits, so none needs escaping.
  const pattern = new RegExp(`(${terms.toSorted((a, b) => b.length - a.length).join('|')})`, 'iu');
  const first = text.search(pattern);
  const start = fromStart || first < EXCERPT.length / 2 ? 0 : text.lastIndexOf(' ', first - EXCERPT.before) + 1;
  const end = start + EXCERPT.length;
  return `${start ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`.split(pattern);
}

/** A function that gives the `total` of passages that match a query, and the `best` of them, each with an `excerpt`. */
export function searcherOf(passages) {
  const index = new MiniSearch({fields: ['heading', 'page', 'text'], tokenize: wordsOf, processTerm: termsOf});
  index.addAll(passages.map((passage, id) => ({id, ...passage})));
  const options = {
    boost: {heading: 4},
    // Most readers use the package, and few change it.
    boostDocument: (id) => (passages[id].url.includes('/contributing/') ? 0.3 : 1),
    prefix: true,
    processTerm: (word) => (FILLERS.has(word.toLowerCase()) ? null : word.toLowerCase()),
  };
  const attempts = [{combineWith: 'AND'}, {combineWith: 'AND', fuzzy: 0.25}, {combineWith: 'OR'}];

  return (query, limit) => {
    let hits = [];
    for (const attempt of attempts) if (!hits.length) hits = index.search(query, {...options, ...attempt});
    const scored = hits.map(({id, terms}) => ({...passages[id], terms, score: nameScore(passages[id].heading, query)}));
    const best = scored.sort((a, b) => b.score - a.score).slice(0, limit);
    return {
      total: hits.length,
      // A function that is asked for by name is best described by its first sentence.
      best: best.map((hit) => ({...hit, excerpt: excerptOf(hit.text, hit.terms, hit.score > 0)})),
    };
  };
}
