// Gets the bytes of a model and of its external data: from memory, from files in Node, or from addresses.
import {expected, refuse} from '../../core/errors.js';
import {asBytes, type Bytes} from '../../files/bytes.js';
import {nodeModule} from '../../runtime/node.js';
import {quoted} from '../errors.js';

/** A path in Node, an address, or the contents. */
export type FileSource = string | URL | Blob | Bytes;

/** A file of weights, for the model's tensors whose location is `path`. Text is both the path and the source. */
export type ExternalFile = string | {path: string; data: FileSource};

/** @internal */
export interface ExternalData {
  read(location: string, offset: number, length: number): Uint8Array;
}

/** The path that `source` names, if it is one on a host that has files. */
function localPath(source: unknown): string | undefined {
  const isName = typeof source === 'string' || source instanceof URL;
  if (!isName || !nodeModule('fs') || /^(https?|blob|data):/i.test(`${source}`)) return undefined;
  return /^file:/i.test(`${source}`) ? nodeModule('url')!.fileURLToPath(source) : `${source}`;
}

async function download(address: string | URL): Promise<ArrayBuffer> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.arrayBuffer();
}

/** @internal */
export async function readSource(source: unknown, name: string): Promise<Uint8Array> {
  if (source instanceof Blob) return new Uint8Array(await source.arrayBuffer());
  if (typeof source !== 'string' && !(source instanceof URL)) return asBytes(source, name);
  try {
    const path = localPath(source);
    return asBytes(await (path === undefined ? download(source) : nodeModule('fs')!.promises.readFile(path)));
  } catch (error) {
    refuse(`cannot read ${quoted(`${source}`)}: ${(error as Error).message}`);
  }
}

const withoutLeadingDot = (path: string): string => path.replace(/^\.\//, '');

function refuseOutside(location: string): never {
  refuse(`its external data ${quoted(location)} is outside the model's folder`);
}

function checkRange(location: string, offset: number, length: number, size: number): void {
  if (!Number.isSafeInteger(offset) || offset < 0 || offset + length > size)
    refuse(`it takes ${length} bytes from offset ${offset} of ${quoted(location)}, which has ${size}`);
}

/** The hub's cache links a model and its data to files in one other folder, so the model's real folder counts as well. */
function readBeside(model: string, location: string, offset: number, length: number): Uint8Array {
  const [fs, path] = [nodeModule('fs')!, nodeModule('path')!];
  const file = fs.realpathSync(path.join(path.dirname(model), location));
  const folders = [fs.realpathSync(path.dirname(model)), path.dirname(fs.realpathSync(model))];
  if (!folders.some((folder) => file.startsWith(path.join(folder, path.sep)))) refuseOutside(location);
  checkRange(location, offset, length, fs.statSync(file).size);
  const bytes = new Uint8Array(length);
  const descriptor = fs.openSync(file, 'r');
  try {
    return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, length, offset));
  } finally {
    fs.closeSync(descriptor);
  }
}

/** @internal The external data of the model that came from `source`: the `given` files, or else those beside it. */
export async function openExternalData(source: unknown, given: readonly ExternalFile[] = []): Promise<ExternalData> {
  if (!Array.isArray(given)) expected('externalData', 'a list', given);
  const files = new Map<string, Uint8Array>();
  for (const file of given as readonly ExternalFile[]) {
    const {path, data} = typeof file === 'string' ? {path: file, data: file} : (file ?? {});
    if (typeof path !== 'string') expected('each of externalData', 'a path, or {path, data}', file);
    files.set(withoutLeadingDot(path), await readSource(data, 'the data of an external file'));
  }
  const model = localPath(source);
  return {
    read(location, offset, length) {
      if (/^([/\\]|\w+:)/.test(location) || location.split(/[/\\]/).includes('..')) refuseOutside(location);
      const bytes = files.get(withoutLeadingDot(location));
      if (bytes) {
        checkRange(location, offset, length, bytes.length);
        return bytes.subarray(offset, offset + length);
      }
      if (model === undefined)
        refuse(`its values are in ${quoted(location)}; pass that file in the option externalData`);
      try {
        return readBeside(model, location, offset, length);
      } catch (error) {
        if (!(error as {code?: string}).code) throw error;
        refuse(`cannot read its external data ${quoted(location)}: ${(error as Error).message}`);
      }
    },
  };
}
