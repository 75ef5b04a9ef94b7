// Finds a model's files: in a folder, or on the Hugging Face hub, from which each is downloaded once.
import {createWriteStream, existsSync} from 'node:fs';
import {mkdir, readFile, rename, rm} from 'node:fs/promises';
import {homedir} from 'node:os';
import path from 'node:path';
import {pipeline} from 'node:stream/promises';
import {HUB_URL, downloadFile, listFiles} from '@huggingface/hub';
import {Tokenizer} from '@huggingface/tokenizers';

const hubUrl = process.env.HF_ENDPOINT ?? HUB_URL;
const accessToken = process.env.HF_TOKEN;
const cache = process.env.TILEWISE_MODELS ?? path.join(homedir(), '.cache', 'tilewise', 'models');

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

async function download(repo, file, target) {
  // The listing gives the size and the hash, for which `downloadFile` would need headers that some mirrors leave out.
  let entry;
  const folder = path.posix.dirname(file).replace(/^\.$/, '');
  for await (const each of listFiles({repo, path: folder, hubUrl, accessToken})) if (each.path === file) entry = each;
  if (!entry) throw new Error('the model has no such file');
  const downloadInfo = {size: entry.size, etag: entry.oid, url: `${hubUrl}/${repo}/resolve/main/${file}`};
  const blob = await downloadFile({repo, path: file, downloadInfo, accessToken});
  // Under another name until it is whole, so that a download that was cut short is never taken for the file.
  const partial = `${target}.${process.pid}.partial`;
  await mkdir(path.dirname(target), {recursive: true});
  try {
    await pipeline(withProgress(blob.stream(), file, entry.size), createWriteStream(partial));
    await rename(partial, target);
  } finally {
    await rm(partial, {force: true});
  }
}

/** The path of `file` in `model`, which is a folder or a name on the hub. */
export async function locate(model, file) {
  if (existsSync(model) || !/^\w[\w.-]*\/\w[\w.-]*$/.test(model)) return path.join(model, file);
  const target = path.join(cache, model, file);
  if (existsSync(target)) return target;
  await download(model, file, target).catch((cause) => {
    throw new Error(
      `cannot download ${file} of ${model} from ${hubUrl}: ${cause.message}. A folder with its files works too.`,
      {cause},
    );
  });
  return target;
}

/** A model's configuration, its tokenizer and the bytes of its weights. */
export async function openModel(model) {
  const read = async (file) => readFile(await locate(model, file));
  const json = async (file) => JSON.parse(await read(file));
  return {
    config: await json('config.json'),
    tokenizer: new Tokenizer(await json('tokenizer.json'), await json('tokenizer_config.json')),
    bytes: await read('model.safetensors'),
  };
}
