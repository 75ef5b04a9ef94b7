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

/** Starts a hub that serves `FILES`, of which `sendWeights(response)` sends the last. */
async function hubWith(context, sendWeights) {
  const [requests, models] = [[], temporaryFolder(context)];
  const listing = Object.entries(FILES).map(([path, {length}]) => ({type: 'file', path, size: length, oid: path}));
  const server = createServer(({url}, response) => {
    requests.push(url);
    if (url.startsWith('/api/')) response.end(JSON.stringify(listing));
    else if (url === '/some/model/resolve/main/model.safetensors') sendWeights(response);
    else response.end(FILES[path.basename(url)]);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  context.after(() => server.close());
  const env = {HF_ENDPOINT: `http://127.0.0.1:${server.address().port}/`, HF_TOKEN: '', TILEWISE_MODELS: models};
  return {
    requests,
    server,
    chat: (started) => runExample(['chat', 'a', '--model', 'some/model'], {env, started}),
    kept: () => readdirSync(path.join(models, 'some/model')).sort(),
  };
}

const SMALL_FILES = Object.keys(FILES).slice(0, 3);

test('a download shows its progress, is dropped if cut short, and happens once', async (context) => {
  let served = 600;
  const {requests, chat, kept} = await hubWith(context, (response) =>
    response.end(FILES['model.safetensors'].slice(0, served)),
  );
  assert.match((await chat()).stderr, /cannot download model.safetensors of some\/model .* got 600 of its 1000 bytes/);
  assert.deepEqual(kept(), SMALL_FILES);
  served = Infinity;
  assert.match((await chat()).stderr, /^model.safetensors: 100% .*\nthe model must be a Llama, not a t5\n$/);
  requests.length = 0;
  assert.deepEqual(await chat(), {status: 1, stdout: '', stderr: 'the model must be a Llama, not a t5\n'});
  assert.deepEqual(requests, []);
});

test('a failed download names its cause', async (context) => {
  let fail = (response) => response.writeHead(503).end('busy');
  const {server, chat, kept} = await hubWith(context, (response) => fail(response));
  assert.match((await chat()).stderr, /cannot download model.safetensors .*: the server answered 503/);
  fail = (response) => response.write('x', () => response.destroy());
  assert.match((await chat()).stderr, /cannot download model.safetensors .*: other side closed/);
  await new Promise((resolve) => server.close(resolve));
  assert.match((await chat()).stderr, /cannot download model.safetensors .*ECONNREFUSED/);
  assert.deepEqual(kept(), SMALL_FILES);
});

test('an interrupted download leaves nothing, and the next removes what a killed one left', async (context) => {
  const {chat, kept} = await hubWith(context, (response) => response.write('x'.repeat(500)));
  const stoppedBy = (signal) =>
    chat((child) => child.stderr.on('data', (text) => text.includes('50%') && child.kill(signal)));
  await stoppedBy('SIGKILL');
  assert.equal(kept().length, SMALL_FILES.length + 1);
  for (const signal of ['SIGINT', 'SIGTERM']) {
    await stoppedBy(signal);
    assert.deepEqual(kept(), SMALL_FILES);
  }
});

test('bad input gets one line that names the cause', async (context) => {
  const from = temporaryFolder(context);
  writeFileSync(path.join(from, 'blank.txt'), ' \n\n');
  writeFileSync(path.join(from, 'latin.txt'), Buffer.from('café', 'latin1'));
  for (const [args, message] of [
    [['search', 'missing.txt', 'a'], /no such file .*missing.txt/],
    [['search', 'blank.txt', 'a'], /blank.txt has no text/],
    [['search', 'latin.txt', 'a'], /latin.txt is not plain text in UTF-8 or UTF-16/],
    [['chat', 'a', '--tokens', 'many'], /--tokens must be a whole number/],
    [['chat', 'a'], /no such file .*config.json/],
  ]) {
    const {status, stderr} = await runExample([...args, '--model', from], {from});
    assert.deepEqual([status, stderr.trim().split('\n').length], [1, 1], stderr);
    assert.match(stderr, message);
  }
});
