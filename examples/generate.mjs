// Text generation: continues a prompt with GPT-2, and prints each token as it comes.
import {command, positiveInteger} from './command.mjs';
import {generate, loadDecoder} from './gpt2.mjs';
import {openModel} from './hub.mjs';

const USAGE = 'npm run example -- generate PROMPT [--tokens 40] [--temperature 0] [--int8] [--model NAME_OR_FOLDER]';

const OPTIONS = {
  tokens: {type: 'string', default: '40'},
  temperature: {type: 'string', default: '0'},
  int8: {type: 'boolean'},
  model: {type: 'string', default: 'distilbert/distilgpt2'},
};

await command(USAGE, OPTIONS, async (words, options) => {
  const [prompt, temperature] = [words.join(' '), Number(options.temperature)];
  let remaining = positiveInteger(options.tokens, 'tokens');
  if (!(temperature >= 0)) throw new Error(`--temperature must be a number from 0 up, got '${options.temperature}'`);
  const model = await openModel(options.model);
  const {tokenizer, config} = model;
  const ids = prompt ? tokenizer.encode(prompt).ids : [config.bos_token_id];

  // Waiting for each write lets it reach a pipe before the next token's work begins.
  const write = (text) => new Promise((resolve) => process.stdout.write(text, resolve));
  let [unwritten, pending] = [prompt, []];
  for (const token of generate(loadDecoder(model, options), ids, temperature)) {
    if (token === config.eos_token_id) break;
    pending.push(token);
    const text = tokenizer.decode(pending, {clean_up_tokenization_spaces: false});
    // A token may end in the middle of a character, which then decodes as U+FFFD.
    if (!text.endsWith('\ufffd')) {
      await write(unwritten + text);
      [unwritten, pending] = ['', []];
    }
    if (--remaining === 0) break;
  }
  await write(`${unwritten}\n`);
});
