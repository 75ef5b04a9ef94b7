// Finds a model's files: in a folder, or on the Hugging Face hub, from which each is downloaded once.
import {createWriteStream, existsSync, openAsBlob, openSync, readdirSync, rmSync} from 'node:fs';
import {access, mkdir, readFile, rename} from 'node:fs/promises';
import {homedir} from 'node:os';
import path from 'node:path';
import {pipeline} from 'node:stream/promises';
import {HUB_URL, listFiles} from '@huggingface/hub';
import {Tokenizer} from '@huggingface/tokenizers';

const hubUrl = (process.env.HF_ENDPOINT || HUB_URL).replace(/\/+$/, '');
const accessToken = process.env.HF_TOKEN || undefined;
const cache = process.env.TILEWISE_MODELS || path.join(homedir(), '.cache', 'tilewise', 'models');

/** Passes a download's chunks on, and reports each tenth of it. A terminal gets each hundredth, on one line. */
async function* withProgress(chunks, label, size) {
  const [step, end] = process.stderr.isTTY ? [1, '\r'] : [10, '\n'];
  let [done, shown] = [0, -1];
  for await (const chunk of chunks) {
    done += chunk.length;
    const percent = Math.floor((100 * done) / size / step) * step;
    if (percent > shown)
      process.stderr.write(`${label}: ${percent}% of ${(size / 1e6).toFixed(1)} MB${done < size ? end : '\n'}`);
    shown = percent;
    yield chunk;
  }
  if (done !== size) throw new Error(`got ${done} of its ${size} bytes`);
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return error.code === 'EPERM';
  }
}

/** Removes the partial files of processes that were killed before they could. */
function removeAbandoned(folder) {
  for (const name of readdirSync(folder)) {
    const pid = name.match(/\.(\d+)\.partial$/)?.[1];
    if (pid && !isRunning(Number(pid))) rmSync(path.join(folder, name), {force: true});
  }
}

/** Writes under another name until the file is whole, so that a download that was cut short is never taken for it. */
async function writeWhole(chunks, target) {
  const partial = `${target}.${process.pid}.partial`;
  function cleanUp() {
    rmSync(partial, {force: true});
    for (const signal of SIGNALS) process.off(signal, stop);
  }
  function stop(signal) {
    cleanUp();
    process.kill(process.pid, signal);
  }
  await mkdir(path.dirname(target), {recursive: true});
  removeAbandoned(path.dirname(target));
  for (const signal of SIGNALS) process.on(signal, stop);
  try {
    // Opened at once, so that it cannot appear after it has been cleaned up.
    await pipeline(chunks, createWriteStream(partial, {fd: openSync(partial, 'w')}));
    await rename(partial, target);
  } finally {
    cleanUp();
  }
}

/** From the listing, as some mirrors send no length with a file. */
async function sizeOf(repo, file) {
  const folder = path.posix.dirname(file).replace(/^\.$/, '');
  for await (const entry of listFiles({repo, path: folder, hubUrl, accessToken})) {
    if (entry.path === file) return entry.size;
  }
  throw new Error('the model has no such file');
}

async function download(repo, file, target) {
  const size = await sizeOf(repo, file);
  // The hub's own `downloadFile` loses the cause of a failure.
  const headers = accessToken ? {authorization: `Bearer ${accessToken}`} : {};
  const response = await fetch(`${hubUrl}/${repo}/resolve/main/${file}`, {headers});
  if (!response.ok) throw new Error(`the server answered ${response.status} ${response.statusText}`);
  await writeWhole(withProgress(response.body, file, size), target);
}

/** `fetch` says only that it failed, and keeps the reason in `cause`. */
const reasonOf = ({message, code, cause}) => [message || code, cause && reasonOf(cause)].filter(Boolean).join(': ');

/** The path of `file` in `model`, which is a folder or a name on the hub. */
export async function locate(model, file) {
  if (existsSync(model) || !/^\w[\w.-]*\/\w[\w.-]*$/.test(model)) return path.join(model, file);
  const target = path.join(cache, model, file);
  if (existsSync(target)) return target;
  await download(model, file, target).catch((cause) => {
    throw new Error(
      `cannot download ${file} of ${model} from ${hubUrl}: ${reasonOf(cause)}. A folder with its files works too.`,
      {cause},
    );
  });
  return target;
}

/** A model's configuration, its tokenizer, and a `Blob` for each file of its weights, which is read only on demand. */
export async function openModel(model) {
  const json = async (file) => JSON.parse(await readFile(await locate(model, file)));
  const [config, tokenizerConfig] = [await json('config.json'), await json('tokenizer_config.json')];
  const tokenizer = new Tokenizer(await json('tokenizer.json'), tokenizerConfig);
  async function open(file) {
    const where = await locate(model, file);
    // `openAsBlob` does not say why it fails.
    await access(where);
    return openAsBlob(where);
  }
  async function openShards(failure) {
    const index = await json('model.safetensors.index.json').catch(() => Promise.reject(failure));
    return Promise.all([...new Set(Object.values(index.weight_map))].map(open));
  }
  return {config, tokenizer, tokenizerConfig, shards: await open('model.safetensors').then(Array.of, openShards)};
}
