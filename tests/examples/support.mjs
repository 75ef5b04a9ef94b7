import {execFile} from 'node:child_process';
import {mkdtempSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {fileURLToPath} from 'node:url';
import {openModel} from '../../examples/hub.mjs';

export const [ENCODER, DECODER] = ['sentence-transformers/all-MiniLM-L6-v2', 'HuggingFaceTB/SmolLM2-135M-Instruct'];

/** Downloads both models, or says why it cannot. */
export async function whyNoModels() {
  try {
    for (const model of [ENCODER, DECODER]) await openModel(model);
  } catch (error) {
    if (!error.message.startsWith('cannot download')) throw error;
    return error.message;
  }
}

/** A new folder, which goes when the test ends. */
export function temporaryFolder(context) {
  const folder = mkdtempSync(path.join(tmpdir(), 'tilewise-example-'));
  context.after(() => rmSync(folder, {recursive: true}));
  return folder;
}

/** Runs an example as `npm run example` does from the folder `from`. `started` gets its process. */
export function runExample(args, {from = tmpdir(), env = {}, input = '', started} = {}) {
  const script = fileURLToPath(new URL('../../scripts/example.mjs', import.meta.url));
  const options = {env: {...process.env, INIT_CWD: from, ...env}};
  return new Promise((resolve) => {
    const done = (error, stdout, stderr) => resolve({status: error?.code ?? 0, stdout, stderr});
    const child = execFile(process.execPath, [script, ...args], options, done);
    child.stdin.end(input);
    started?.(child);
  });
}
