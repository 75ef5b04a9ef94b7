// Semantic search: prints the lines of a text file that are closest in meaning to a query.
import {readFileSync} from 'node:fs';
import {createInterface} from 'node:readline';
import * as tf from 'tilewise';
import {embed, loadEncoder, tokensOf} from './bert.mjs';
import {command, positiveInteger} from './command.mjs';
import {openModel} from './hub.mjs';

const USAGE = `npm run example -- search FILE [QUERY] [--top 5] [--int8] [--model NAME_OR_FOLDER]
Without a query, it reads one from each line of its input.`;

const OPTIONS = {
  top: {type: 'string', default: '5'},
  int8: {type: 'boolean'},
  model: {type: 'string', default: 'sentence-transformers/all-MiniLM-L6-v2'},
};

/** A batch has up to this many tokens, padding included. */
const BATCH_TOKENS = 512;

function readText(file) {
  const bytes = readFileSync(file);
  const encoding = {fffe: 'utf-16le', feff: 'utf-16be'}[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  const text = new TextDecoder(encoding).decode(bytes);
  if (/[\0\ufffd]/.test(text) && !bytes.includes('\ufffd'))
    throw new Error(`${file} is not plain text in UTF-8 or UTF-16`);
  return text;
}

/** The lines that are not blank. A long one is cut, between words if it has any, into pieces that the model reads whole. */
function passagesOf(text) {
  const pieces = (line) => line.match(/\S.{0,600}(?=\s|$)|\S{1,250}/gsu) ?? [];
  return text.split(/\r\n?|\n/).flatMap((line, i) => pieces(line).map((piece) => ({line: i + 1, text: piece.trim()})));
}

/** Cuts lists of tokens, of which the longest comes first, into batches. */
function* batchesOf(lists) {
  for (let start = 0; start < lists.length;) {
    const count = Math.floor(BATCH_TOKENS / lists[start].length);
    if (process.stderr.isTTY) process.stderr.write(`Reading passage ${start + 1} of ${lists.length}\r`);
    yield lists.slice(start, start + count);
    start += count;
  }
}

await command(USAGE, OPTIONS, async ([file, ...words], options) => {
  if (file === undefined) throw new Error(USAGE);
  const passages = passagesOf(readText(file));
  if (!passages.length) throw new Error(`${file} has no text`);
  const top = Math.min(positiveInteger(options.top, 'top'), passages.length);
  const model = await openModel(options.model);
  const encoder = await loadEncoder(model, {weights: options.int8 ? 'int8' : 'float32'});

  // Passages of like lengths go together, so that little of a batch is padding.
  for (const passage of passages) passage.tokens = tokensOf(model.tokenizer, passage.text);
  passages.sort((a, b) => b.tokens.length - a.tokens.length);
  const index = tf.tidy(() => {
    const batches = batchesOf(passages.map(({tokens}) => tokens));
    const rows = tf.concat(Array.from(batches, (batch) => embed(encoder, batch)));
    return options.int8 ? tf.quantize(rows, 0) : rows;
  });
  if (process.stderr.isTTY) process.stderr.write(words.length ? '\n' : '\nType a query:\n');

  for await (const query of words.length ? [words.join(' ')] : createInterface({input: process.stdin})) {
    if (!query.trim()) continue;
    tf.tidy(() => {
      // Embeddings have length 1, so their product is the cosine of their angle.
      const scores = tf.matMul(embed(encoder, [tokensOf(model.tokenizer, query)]), index, false, true);
      const {values, indices} = tf.topk(scores, top);
      const best = values.dataSync();
      indices
        .dataSync()
        .forEach((at, i) => console.log(`${best[i].toFixed(3)}  ${passages[at].line}: ${passages[at].text}`));
    });
  }
});
