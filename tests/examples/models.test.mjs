// Holds the examples to what PyTorch and transformers gave for the same models (tests/vectors/transformers/record.py).
import assert from 'node:assert/strict';
import {readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {test as asyncTest} from 'node:test';
import * as tf from 'tilewise';
import {embed, loadEncoder} from '../../examples/bert.mjs';
import {generate, loadDecoder} from '../../examples/gpt2.mjs';
import {locate, openModel} from '../../examples/hub.mjs';
import {assertTensor, test} from '../support/index.mjs';
import {DECODER, ENCODER, runExample, temporaryFolder} from './support.mjs';

const {embeddings, continuations} = JSON.parse(
  readFileSync(new URL('../vectors/transformers/models.json', import.meta.url)),
);
const [encoderFiles, decoderFiles] = [await openModel(ENCODER), await openModel(DECODER)];
const [encoder, int8Encoder] = [false, true].map((int8) => loadEncoder(encoderFiles, {int8}));
const [decoder, int8Decoder] = [false, true].map((int8) => loadDecoder(decoderFiles, {int8}));
const idsOf = (text) => decoderFiles.tokenizer.encode(text).ids;

asyncTest("float32 embeddings are the reference's, and int8 ones have a cosine of 0.998 with them", () => {
  for (const {text, values} of embeddings) {
    // The first call records, and the second replays.
    for (const each of [encoder, int8Encoder]) embed(each, encoderFiles.tokenizer, text).dispose();
    assertTensor(embed(encoder, encoderFiles.tokenizer, text), [384], values, {tolerance: 2e-6});
    assert.ok(tf.dot(embed(int8Encoder, encoderFiles.tokenizer, text), values).arraySync() > 0.998, text);
  }
  for (const each of [encoder, int8Encoder]) assert.match(each.explain(), /^\d+ steps/);
});

asyncTest("float32 greedy tokens are the reference's, also once the cache has grown", () => {
  const lengths = continuations.map(({prompt, tokens}) => [idsOf(prompt).length, tokens.length]);
  assert.ok(lengths.some(([before, count]) => before < 64 && before + count > 70));
  for (const {prompt, tokens} of continuations) {
    const got = [];
    for (const token of generate(decoder, idsOf(prompt))) if (got.push(token) === tokens.length) break;
    assert.deepEqual(got, tokens);
  }
  assert.match(decoder.step.explain(), /^\d+ steps/);
});

test('int8 gives nearly the same probabilities for the next token', () => {
  for (const {prompt} of continuations) {
    const [exact, rough] = [decoder, int8Decoder].map(({start}) =>
      start(tf.tensor1d(idsOf(prompt), 'int32')).logits.logSoftmax(),
    );
    assert.ok(exact.exp().mul(exact.sub(rough)).sum().arraySync() < 0.01, prompt);
  }
});

asyncTest('generation ends with the context, and leaks nothing', () => {
  const short = {...int8Decoder, maxTokens: 5};
  const count = () => [[...generate(short, [1, 2])].length, tf.memory().numTensors];
  const [first, second] = [count(), count()];
  assert.deepEqual(second, [3, first[1]]);
  assert.throws(() => generate(short, [1, 2, 3, 4, 5]).next(), /the prompt has 5 tokens/);
});

asyncTest('the generate command continues a prompt, with a model from a folder', async () => {
  const {prompt, tokens, text} = continuations[1];
  const folder = path.dirname(await locate(DECODER, 'config.json'));
  const outcome = await runExample(['generate', prompt, '--tokens', `${tokens.length}`, '--model', folder]);
  assert.deepEqual(outcome, {status: 0, stdout: `${prompt}${text}\n`, stderr: ''});
});

asyncTest('the search command finds lines by meaning, however the file was saved', async (context) => {
  const from = temporaryFolder(context);
  const long = `${'Knead the dough and let it rise. '.repeat(60)}${'The spacecraft entered orbit around Mars. '.repeat(5)}`;
  const lines = ['The kitten naps in the sun.', '', 'Shares fell sharply on Monday.', long];
  writeFileSync(path.join(from, 'clean.txt'), lines.join('\n'));
  writeFileSync(path.join(from, 'windows.txt'), Buffer.from(`\ufeff${lines.join('\r\n')}\r\n`, 'utf16le'));
  const input = 'stock market news\na sleeping cat\nspace exploration\n';
  const [clean, windows] = await Promise.all(
    ['clean.txt', 'windows.txt'].map((file) => runExample(['search', file, '--top', '1'], {from, input})),
  );
  assert.match(clean.stdout, /^0\.\d+ {2}3: Shares.*\n.* 1: The kitten.*\n.* 4: .*Mars\.\n$/);
  assert.deepEqual(windows, clean);
  const quantized = await runExample(['search', 'clean.txt', 'a sleeping cat', '--int8'], {from});
  assert.match(quantized.stdout, /^0\.\d+ {2}1: The kitten.*\n(.+\n){4}$/);
});
