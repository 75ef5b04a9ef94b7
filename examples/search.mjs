// Semantic search: prints the lines of a text file that are closest in meaning to a query.
import {readFileSync} from 'node:fs';
import {createInterface} from 'node:readline';
import * as tf from 'tilewise';
import {embed, loadEncoder} from './bert.mjs';
import {command, positiveInteger} from './command.mjs';
import {openModel} from './hub.mjs';

const USAGE = `npm run example -- search FILE [QUERY] [--top 5] [--int8] [--model NAME_OR_FOLDER]
Without a query, it reads one from each line of its input.`;

const OPTIONS = {
  top: {type: 'string', default: '5'},
  int8: {type: 'boolean'},
  model: {type: 'string', default: 'sentence-transformers/all-MiniLM-L6-v2'},
};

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

await command(USAGE, OPTIONS, async ([file, ...words], options) => {
  const passages = passagesOf(readText(file));
  if (!passages.length) throw new Error(`${file} has no text`);
  const top = Math.min(positiveInteger(options.top, 'top'), passages.length);
  const model = await openModel(options.model);
  const encoder = loadEncoder(model, options);

  // The encoder is compiled for each length that it meets, so passages of one length go together.
  for (const passage of passages) passage.tokens = model.tokenizer.encode(passage.text).ids.length;
  passages.sort((a, b) => a.tokens - b.tokens);
  const index = tf.tidy(() => {
    const rows = passages.map(({text}, i) => {
      if (process.stderr.isTTY) process.stderr.write(`Reading passage ${i + 1} of ${passages.length}\r`);
      return embed(encoder, model.tokenizer, text);
    });
    return options.int8 ? tf.quantize(tf.stack(rows), 0) : tf.stack(rows);
  });
  if (process.stderr.isTTY) process.stderr.write(words.length ? '\n' : '\nType a query:\n');

  for await (const query of words.length ? [words.join(' ')] : createInterface({input: process.stdin})) {
    if (!query.trim()) continue;
    tf.tidy(() => {
      // Embeddings have length 1, so their product is the cosine of their angle.
      const scores = tf.matMul(embed(encoder, model.tokenizer, query).expandDims(), index, false, true);
      const {values, indices} = tf.topk(scores, top);
      const best = values.dataSync();
      indices
        .dataSync()
        .forEach((at, i) => console.log(`${best[i].toFixed(3)}  ${passages[at].line}: ${passages[at].text}`));
    });
  }
});
