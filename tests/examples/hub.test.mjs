// The commands' downloads and refusals, against a stand-in for the hub.
import assert from 'node:assert/strict';
import {readdirSync, writeFileSync} from 'node:fs';
import {createServer} from 'node:http';
import path from 'node:path';
import {test} from 'node:test';
import {runExample, temporaryFolder} from './support.mjs';

const TOKENIZER = {
  model: {type: 'WordLevel', vocab: {a: 0}, unk_token: 'a'},
  added_tokens: [],
  normalizer: null,
  pre_tokenizer: null,
  post_processor: null,
  decoder: null,
};
const FILES = {
  'config.json': '{"model_type": "t5"}',
  'tokenizer.json': JSON.stringify(TOKENIZER),
  'tokenizer_config.json': '{}',
  'model.safetensors': 'x'.repeat(1000),
};

test('a download shows its progress, is dropped if cut short, and happens once', async (context) => {
  const [requests, models] = [[], temporaryFolder(context)];
  let served = 600;
  const server = createServer(({url}, response) => {
    requests.push(url);
    const listing = Object.entries(FILES).map(([path, {length}]) => ({type: 'file', path, size: length, oid: path}));
    response.end(url.startsWith('/api/') ? JSON.stringify(listing) : FILES[path.basename(url)].slice(0, served));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  context.after(() => server.close());
  const env = {HF_ENDPOINT: `http://127.0.0.1:${server.address().port}`, HF_TOKEN: '', TILEWISE_MODELS: models};
  const generate = () => runExample(['generate', 'a', '--model', 'some/model'], {env});

  assert.match(
    (await generate()).stderr,
    /cannot download model.safetensors of some\/model .* got 600 of its 1000 bytes/,
  );
  assert.deepEqual(readdirSync(path.join(models, 'some/model')).sort(), Object.keys(FILES).slice(0, 3));
  served = Infinity;
  assert.match((await generate()).stderr, /^model.safetensors: 100% .*\nthe model must be a GPT-2, not a t5\n$/);
  requests.length = 0;
  assert.deepEqual(await generate(), {status: 1, stdout: '', stderr: 'the model must be a GPT-2, not a t5\n'});
  assert.deepEqual(requests, []);
});

test('bad input gets one line that names the cause', async (context) => {
  const from = temporaryFolder(context);
  writeFileSync(path.join(from, 'blank.txt'), ' \n\n');
  writeFileSync(path.join(from, 'latin.txt'), Buffer.from('café', 'latin1'));
  for (const [args, message] of [
    [['search', 'missing.txt', 'a'], /no such file .*missing.txt/],
    [['search', 'blank.txt', 'a'], /blank.txt has no text/],
    [['search', 'latin.txt', 'a'], /latin.txt is not plain text in UTF-8 or UTF-16/],
    [['generate', 'a', '--tokens', 'many'], /--tokens must be a whole number/],
    [['generate', 'a'], /no such file .*config.json/],
  ]) {
    const {status, stderr} = await runExample([...args, '--model', from], {from});
    assert.deepEqual([status, stderr.trim().split('\n').length], [1, 1], stderr);
    assert.match(stderr, message);
  }
});
