// Holds the examples to what PyTorch and transformers gave for the same models (tests/vectors/transformers/record.py).
import assert from 'node:assert/strict';
import {copyFileSync, readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import * as tf from 'tilewise';
import {loadSafetensors, saveSafetensors} from 'tilewise/safetensors';
import {embed, loadEncoder, tokensOf} from '../../examples/bert.mjs';
import {locate, openModel} from '../../examples/hub.mjs';
import {generate, loadDecoder} from '../../examples/llama.mjs';
import {assertTensor} from '../support/index.mjs';
import {DECODER, ENCODER, runExample, temporaryFolder} from './support.mjs';

const read = (file) => readFileSync(new URL(file, import.meta.url), 'utf8');
const {embeddings, story, chat} = JSON.parse(read('../vectors/transformers/models.json'));
const [encoderFiles, decoderFiles] = [await openModel(ENCODER), await openModel(DECODER)];
const storyIds = decoderFiles.tokenizer.encode(read('../vectors/transformers/story.txt')).ids;
const [encoders, decoders] = [{}, {}];
for (const weights of ['float32', 'int8']) encoders[weights] = await loadEncoder(encoderFiles, {weights});
for (const weights of ['float32', 'int8', 'int4'])
  decoders[weights] = await loadDecoder(decoderFiles, {weights, context: 512});

test("in a padded batch, float32 embeddings are the reference's, and int8 ones have a cosine of 0.998 with them", () => {
  const lists = embeddings.map(({text}) => tokensOf(encoderFiles.tokenizer, text));
  const want = embeddings.map(({values}) => values);
  assert.equal(new Set(lists.map(({length}) => length)).size, lists.length);
  // The first call runs op by op, and a later one by a plan.
  for (let call = 0; call < 3; call++) {
    assertTensor(embed(encoders.float32, lists), [lists.length, 384], want.flat(), {tolerance: 2e-6});
    assert.ok(embed(encoders.int8, lists).mul(want).sum(1).min().arraySync() > 0.998);
  }
});

test('a model may be a folder of shards', async (context) => {
  const folder = temporaryFolder(context);
  for (const file of ['config.json', 'tokenizer.json', 'tokenizer_config.json']) {
    copyFileSync(await locate(ENCODER, file), path.join(folder, file));
  }
  const tensors = loadSafetensors(readFileSync(await locate(ENCODER, 'model.safetensors')));
  const shardOf = Object.fromEntries(Object.keys(tensors).map((name, i) => [name, `${i % 2}.safetensors`]));
  for (const shard of new Set(Object.values(shardOf))) {
    const own = Object.entries(tensors).filter(([name]) => shardOf[name] === shard);
    writeFileSync(path.join(folder, shard), saveSafetensors(Object.fromEntries(own)));
  }
  tf.dispose(tensors);
  writeFileSync(path.join(folder, 'model.safetensors.index.json'), JSON.stringify({weight_map: shardOf}));
  const [model, [{text, values}]] = [await openModel(folder), embeddings];
  assertTensor(embed(await loadEncoder(model), [tokensOf(model.tokenizer, text)]), [1, 384], values, {tolerance: 2e-6});
});

function assertLogits(row, at) {
  const want = story.logits[at];
  const sampled = row.flatten().gather(tf.range(0, row.size, story.step, 'int32'));
  const error = sampled.sub(want).abs().max().arraySync();
  assert.ok(error < 1e-3, `the logits after token ${at} are off by ${error}`);
}

/** Of each token of the story after the first, given the logits of what follows each. */
function perplexityOf(logits) {
  const next = tf.tensor(storyIds.slice(1), [storyIds.length - 1, 1], 'int32');
  return Math.exp(-tf.takeAlongAxis(logits.slice(0, next.size).logSoftmax(), next, 1).mean().arraySync());
}

test("float32 logits are the reference's, for a whole text and step by step", () => {
  const {logitsAfter} = decoders.float32;
  assert.equal(storyIds.length, story.tokens);
  tf.tidy(() => {
    const logits = logitsAfter(storyIds, story.tokens);
    for (const at of Object.keys(story.logits)) assertLogits(logits.gather(Number(at)), at);
    assert.ok(Math.abs(perplexityOf(logits) / story.perplexity - 1) < 1e-4);
    // These go back into the cache, and then on from there.
    for (let at = 126; at < 130; at++) logitsAfter(storyIds.slice(0, at + 1));
    assertLogits(logitsAfter(storyIds.slice(0, 131)), 130);
    assertLogits(logitsAfter(storyIds.slice(0, -1)), story.tokens - 2);
    assertLogits(logitsAfter(storyIds), story.tokens - 1);
  });
});

test('quantized weights have the perplexity that the manual states', () => {
  const rows = [...read('../../docs/transformers.md').matchAll(/^\| `(float32|int8|int4)` \|.* ([\d.]+) \|$/gm)];
  assert.equal(rows.length, 3);
  for (const [, weights, stated] of rows) {
    const perplexity =
      weights === 'float32'
        ? story.perplexity
        : tf.tidy(() => perplexityOf(decoders[weights].logitsAfter(storyIds, story.tokens)));
    assert.ok(Math.abs(perplexity - stated) < 0.1, `${weights} has ${perplexity}`);
  }
});

test('sampling follows its seed, ends with the context, and leaks nothing', () => {
  const short = {...decoders.int4, context: 10};
  const draw = (seed) => [[...generate(short, [504, 1296], {temperature: 2, seed})], tf.memory().numTensors];
  const [first, again, other] = ['a', 'a', 'b'].map(draw);
  assert.equal(first[0].length, 8);
  assert.deepEqual(again, first);
  assert.notDeepEqual(other[0], first[0]);
  assert.throws(() => short.logitsAfter(Array(513).fill(1)), /513 tokens do not fit a context of 512/);
});

const linesOf = (role) => chat.flatMap((turn) => (turn.role === role ? `${turn.content}\n` : [])).join('');

test("over several turns, the chat command gives the reference's answers, with a model from a folder", async () => {
  const folder = path.dirname(await locate(DECODER, 'config.json'));
  const args = ['chat', '--weights', 'float32', '--temperature', '0', '--tokens', '20', '--model', folder];
  const outcome = await runExample(args, {input: linesOf('user')});
  assert.deepEqual(outcome, {status: 0, stdout: linesOf('assistant'), stderr: ''});
});

test('the chat command drops old turns when its context is full', async () => {
  const input = `${`${chat[0].content}\n`.repeat(3)}${'far too long '.repeat(20)}\n`;
  const {status, stdout, stderr} = await runExample(
    ['chat', '--temperature', '0', '--tokens', '8', '--context', '60'],
    {input},
  );
  assert.match(stdout, /^(.*Oslo.*\n)\1\1$/);
  assert.equal(status, 1);
  assert.match(stderr, /^the prompt has \d+ tokens, which leave no room in a --context of 60\n$/);
});

test('the search command finds lines by meaning, however the file was saved', async (context) => {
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
