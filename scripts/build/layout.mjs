// Where the package's sources and outputs are. package.json's `exports` must agree.
import {mkdirSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {root} from '../toolchain.mjs';

export const source = path.join(root, 'pkg-template');
export const generated = path.join(source, 'generated');
export const pkg = path.join(root, 'pkg');

/** Each entry's path without its extension, in both pkg-template/ and pkg/. */
export const ENTRIES = {
  index: 'index',
  tfjs: 'tfjs/index',
  npy: 'npy/index',
  safetensors: 'safetensors/index',
  linalg: 'linalg/index',
  onnx: 'onnx/index',
};

/** The one entry that has no build for browsers. */
export const TFJS_NODE = {name: 'tfjs-node', entry: 'tfjs-node/index'};

/** The entries that are also their own default export, as tfjs's packages are in Node and onnxruntime's everywhere. */
export const WITH_DEFAULT = ['index', 'onnx', TFJS_NODE.name];

/** The modules within tfjs-node's `dist` that apps import. Their sources are in pkg-template/tfjs-node/deep. */
export const DEEP_IMPORTS = ['image', 'io/file_system', 'io/node_http'];

export const PEER = '@tensorflow/tfjs-core';

export function writeInPackage(file, text) {
  const target = path.resolve(pkg, file);
  mkdirSync(path.dirname(target), {recursive: true});
  writeFileSync(target, text);
}
