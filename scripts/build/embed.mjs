// Turns the .wasm into a JavaScript module, with what the loader needs to fit it to an engine.
import {readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import loadWabt from 'wabt';
import {BinaryReader, BinaryReaderState, ExternalKind} from 'wasmparser';
import {root} from '../toolchain.mjs';
import {pack} from './pack.mjs';
import {lowerRelaxedSimd} from './relaxed.mjs';

/** The imported memory's size, and where the byte that marks it as shared is. */
function findMemory(bytes) {
  const reader = new BinaryReader();
  reader.setData(new Uint8Array(bytes).buffer, 0, bytes.length);
  for (let before = 0; reader.read(); before = reader.position) {
    const {state, result} = reader;
    if (state !== BinaryReaderState.IMPORT_SECTION_ENTRY || result.kind !== ExternalKind.Memory) continue;
    // The entry ends with the flags, the initial size and the maximum; only a number's last byte is below 128.
    const previousEnd = (end) => bytes.subarray(0, end).findLastIndex((byte) => byte < 128);
    const flagsAt = previousEnd(previousEnd(reader.position - 1));
    if (flagsAt < before || bytes[flagsAt] !== 3) throw new Error('the memory is not shared');
    return {flagsAt, initialPages: result.type.limits.initial};
  }
  throw new Error('the module imports no memory');
}

export const UNPACKER = path.join(root, 'pkg-template', 'runtime', 'unpack.wat');

/** The source text of what `unpack` takes. */
export async function packForLoader(module, code) {
  const unpacker = [...(await loadWabt()).parseWat(UNPACKER, readFileSync(UNPACKER, 'utf8')).toBinary({}).buffer];
  return JSON.stringify({...pack(module, code), unpacker});
}

export async function embed(wasmFile, outDir) {
  const {module, code, patches} = lowerRelaxedSimd(readFileSync(wasmFile));
  const {flagsAt, initialPages} = findMemory(module);
  const source = [
    `export const packed = ${await packForLoader(module, code)};`,
    `export const relaxedPatches: [number[], number[]][] = ${JSON.stringify(patches)};`,
    `export const memoryFlagsAt = ${flagsAt};`,
    `export const initialPages = ${initialPages};`,
  ];
  writeFileSync(path.join(outDir, 'binary.ts'), `${source.join('\n')}\n`);
  return module.length;
}
