// A chat: answers each line of its input, and prints the answer as it comes.
import {createInterface} from 'node:readline';
import {Template} from '@huggingface/jinja';
import {command, positiveInteger, weightsNamed} from './command.mjs';
import {openModel} from './hub.mjs';
import {generate, loadDecoder} from './llama.mjs';

const USAGE = `npm run example -- chat [MESSAGE] [--weights float32|int8|int4] [--temperature 0.3] [--top-k 50] [--seed TEXT]
  [--tokens 256] [--context 2048] [--system TEXT] [--model NAME_OR_FOLDER]
Without a message, it reads one from each line of its input.`;

const OPTIONS = {
  weights: {type: 'string', default: 'int8'},
  temperature: {type: 'string', default: '0.3'},
  'top-k': {type: 'string', default: '50'},
  seed: {type: 'string'},
  tokens: {type: 'string', default: '256'},
  context: {type: 'string', default: '2048'},
  system: {type: 'string'},
  model: {type: 'string', default: 'HuggingFaceTB/SmolLM2-135M-Instruct'},
};

/** Gives a function from messages to the tokens that ask for the next answer, in the form that the model was trained on. */
function prompter({tokenizer, tokenizerConfig: {chat_template: source, bos_token: first, eos_token: last}}) {
  if (typeof source !== 'string') throw new Error('the model has no chat template in its tokenizer_config.json');
  const template = new Template(source);
  const settings = {bos_token: first?.content ?? first, eos_token: last?.content ?? last, add_generation_prompt: true};
  return (messages) => tokenizer.encode(template.render({messages, ...settings}), {add_special_tokens: false}).ids;
}

/** Waiting for each write lets it reach a pipe before the next token's work begins. */
const write = (text) => new Promise((resolve) => process.stdout.write(text, resolve));

/** Prints up to `limit` of `tokens`, or those before the answer's end, and gives their text. */
async function stream({tokenizer, config}, tokens, limit) {
  const [ends, answer] = [[config.eos_token_id].flat(), []];
  const decode = () => (answer.length ? tokenizer.decode(answer, {clean_up_tokenization_spaces: false}) : '');
  let printed = 0;
  for (const token of tokens) {
    if (ends.includes(token)) break;
    answer.push(token);
    if (answer.length === limit) break;
    // A token may end in the middle of a character, which then decodes as U+FFFD.
    const text = decode().replace(/\ufffd+$/, '');
    await write(text.slice(printed));
    printed = text.length;
  }
  await write(`${decode().slice(printed)}\n`);
  return decode();
}

await command(USAGE, OPTIONS, async (words, options) => {
  const [limit, context, topK] = ['tokens', 'context', 'top-k'].map((name) => positiveInteger(options[name], name));
  const [weights, temperature] = [weightsNamed(options.weights), Number(options.temperature)];
  if (!(temperature >= 0)) throw new Error(`--temperature must be a number from 0 up, got '${options.temperature}'`);
  const model = await openModel(options.model);
  const decoder = await loadDecoder(model, {weights, context});
  const promptFor = prompter(model);
  const system = options.system ? [{role: 'system', content: options.system}] : [];
  const room = decoder.context - Math.min(limit, Math.ceil(decoder.context / 2));

  const turns = [];
  if (!words.length && process.stdin.isTTY) console.error('Type a message:');
  for await (const line of words.length ? [words.join(' ')] : createInterface({input: process.stdin})) {
    if (!line.trim()) continue;
    turns.push({role: 'user', content: line.trim()});
    // The oldest turns make room for the answer.
    while (turns.length > 1 && promptFor([...system, ...turns]).length > room) turns.splice(0, 2);
    const prompt = promptFor([...system, ...turns]);
    if (prompt.length >= decoder.context) {
      throw new Error(
        `the prompt has ${prompt.length} tokens, which leave no room in a --context of ${decoder.context}`,
      );
    }
    const tokens = generate(decoder, prompt, {temperature, topK, seed: options.seed});
    turns.push({role: 'assistant', content: await stream(model, tokens, limit)});
  }
});
