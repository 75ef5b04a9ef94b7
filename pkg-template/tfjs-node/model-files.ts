/// <reference types="node" />
// Loads and saves models on disk, as tfjs-node lays them out: `model.json`, which names the files of weights beside it.
// Files are read and written synchronously, so that the loads and saves of one process cannot interleave.
import {randomUUID} from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import {fileURLToPath} from 'node:url';
import {io} from '@tensorflow/tfjs';
import {Refusal, describe} from '../core/errors.js';

const SCHEME = 'file://';
const MODEL = 'model.json';
const WEIGHTS = 'weights.bin';

const temporaryName = (): string => `saving-${randomUUID()}.tmp`;
const TEMPORARY = /^saving-[\da-f-]{36}\.tmp$/;

const refusal = (reason: string) => new Refusal(reason, 'io.fileSystem');

const statOf = (file: string): fs.Stats | undefined => fs.statSync(file, {throwIfNoEntry: false});

/** Gives an open file the owner and permissions of an older one. Only a privileged process may change the owner. */
function inherit(descriptor: number, {uid, gid, mode}: fs.Stats): void {
  try {
    fs.fchownSync(descriptor, process.geteuid?.() === 0 ? uid : -1, gid);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPERM') throw error;
  }
  fs.fchmodSync(descriptor, mode & 0o777);
}

/** Replaces a file, or the one that it links to, in one step once all of `parts` are on the disk. */
function replaceFile(location: string, parts: Uint8Array[], older: fs.Stats | undefined): void {
  const file = fs.existsSync(location) ? fs.realpathSync(location) : location;
  const draft = path.join(path.dirname(file), temporaryName());
  // Nobody else may open the draft of a private file, even for a moment.
  const descriptor = fs.openSync(draft, 'w', older ? 0o600 : 0o666);
  try {
    try {
      if (older) inherit(descriptor, older);
      for (const part of parts) fs.writeFileSync(descriptor, part);
      fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
    fs.renameSync(draft, file);
  } catch (error) {
    fs.rmSync(draft, {force: true});
    throw error;
  }
}

function save(folder: string, artifacts: io.ModelArtifacts): io.SaveResult {
  const {weightSpecs = [], weightData = [], ...description} = artifacts;
  if (description.modelTopology instanceof ArrayBuffer) throw refusal('a binary topology cannot be saved');
  if (statOf(folder)?.isFile()) throw refusal(`${folder} must be a folder, but is a file`);
  fs.mkdirSync(folder, {recursive: true});
  const weights = [weightData].flat().map((buffer) => new Uint8Array(buffer));
  const olderModel = statOf(path.join(folder, MODEL));
  const olderWeights = statOf(path.join(folder, WEIGHTS)) ?? olderModel;

  function publish(weightsName: string): void {
    const json = JSON.stringify({...description, weightsManifest: [{paths: [weightsName], weights: weightSpecs}]});
    replaceFile(path.join(folder, weightsName), weights, olderWeights);
    replaceFile(path.join(folder, MODEL), [Buffer.from(json)], olderModel);
  }
  // Two files cannot be replaced in one step. So the model is first saved with its weights under another name, which frees
  // the usual one. Wherever this stops, `model.json` names weights that belong to it.
  if (olderModel) publish(temporaryName());
  publish(WEIGHTS);
  // These include any that an interrupted save left.
  for (const name of fs.readdirSync(folder)) if (TEMPORARY.test(name)) fs.rmSync(path.join(folder, name));
  return {modelArtifactsInfo: io.getModelArtifactsInfoForJSON(artifacts)};
}

function parseModel(file: string): io.ModelJSON {
  // Unlike Node's own decoding, this drops a byte order mark.
  const text = new TextDecoder().decode(fs.readFileSync(file));
  let json: io.ModelJSON | null;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw refusal(`${file} is not JSON: ${(error as Error).message}`);
  }
  if (!json?.modelTopology && !json?.weightsManifest)
    throw refusal(`${file} has no modelTopology, so it is not a tfjs model`);
  return json;
}

function readWeights(file: string, manifest: io.WeightsManifestConfig): ArrayBuffer {
  const shards = manifest.flatMap(({paths}) => paths).map((name) => path.join(path.dirname(file), name));
  const absent = shards.find((shard) => !fs.existsSync(shard));
  if (absent) throw refusal(`${absent} does not exist, but ${file} names it as weights`);
  const parts = shards.map((shard) => fs.readFileSync(shard));
  const joined = new Uint8Array(parts.reduce((sum, {length}) => sum + length, 0));
  parts.reduce((at, part) => (joined.set(part, at), at + part.length), 0);
  return joined.buffer;
}

function modelFileAt(location: string): string {
  if (fs.existsSync(path.join(location, 'saved_model.pb')) || location.endsWith('.pb')) {
    throw refusal(`${location} is in TensorFlow's binary format; convert it with tensorflowjs_converter`);
  }
  const file = statOf(location)?.isDirectory() ? path.join(location, MODEL) : location;
  if (!fs.existsSync(file)) throw refusal(`${file} does not exist`);
  return file;
}

function readModel(file: string): Promise<io.ModelArtifacts> {
  const json = parseModel(file);
  const manifest = json.weightsManifest ?? [];
  const weights = readWeights(file, manifest);
  return io.getModelArtifactsForJSON(json, async () => [manifest.flatMap((group) => group.weights), weights]);
}

/** Changes whenever `file` is replaced. */
function stampOf(file: string): string {
  const {ino, ctimeNs} = fs.statSync(file, {bigint: true});
  return `${ino} ${ctimeNs}`;
}

/** Starts again if another process saved in the meantime, as the weights that were read may then be a newer model's. */
function load(location: string): Promise<io.ModelArtifacts> {
  const file = modelFileAt(location);
  for (;;) {
    const stamp = stampOf(file);
    try {
      const model = readModel(file);
      if (stampOf(file) === stamp) return model;
    } catch (error) {
      if (stampOf(file) === stamp) throw error;
    }
  }
}

/** A handler that saves a model into the folder `location`, or loads one from that folder or from a `model.json`. */
export class NodeFileSystem implements io.IOHandler {
  static readonly URL_SCHEME = SCHEME;
  protected readonly path: string;

  constructor(location: string | string[]) {
    if (Array.isArray(location)) throw refusal('a .pb file and its manifest are not supported; load a model.json');
    if (typeof location !== 'string') throw refusal(`path must be a string, got ${describe(location)}`);
    this.path = path.resolve(location);
  }

  async save(artifacts: io.ModelArtifacts): Promise<io.SaveResult> {
    return save(this.path, artifacts);
  }

  async load(): Promise<io.ModelArtifacts> {
    return load(this.path);
  }
}

/** A `NodeFileSystem` for `location`. */
export const fileSystem = (location: string | string[]): NodeFileSystem => new NodeFileSystem(location);

/** tfjs-node takes all after the scheme as a path, which may be relative. A true URL, as `pathToFileURL` makes, is decoded. */
function pathOf(url: string): string {
  const literal = url.slice(SCHEME.length);
  if (!literal.startsWith('/') || fs.existsSync(literal)) return literal;
  try {
    return /[?#]/.test(url) ? literal : fileURLToPath(url);
  } catch {
    // Its `%` begins no escape.
    return literal;
  }
}

export function fileRouter(url: string | string[]): io.IOHandler | null {
  if (![url].flat().every((each) => each.startsWith(SCHEME))) return null;
  return fileSystem(Array.isArray(url) ? url : pathOf(url));
}
