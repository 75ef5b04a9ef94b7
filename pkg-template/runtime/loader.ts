// Instantiates the inlined module, synchronously and on first use, fitted to what the engine and the page allow.
import {encoded, initialPages, memoryFlagsAt, relaxedPatches} from '../generated/binary.js';
import {initSync, report_panics} from '../generated/wasm.js';
import {Refusal} from '../core/errors.js';

export interface Runtime {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  relaxedSimd: boolean;
  /** Whether workers can use the memory. */
  shared: boolean;
}

const MAX_PAGES = 65536;
const UNSHARED_WITH_MAXIMUM = 1;

let running: Runtime | undefined;

export function runtime(): Runtime {
  return (running ??= start());
}

/** Whether the engine accepts a function that applies the SIMD instruction `opcode` to a vector. */
function supports(...opcode: number[]): boolean {
  const body = [0, 0x20, 0, 0xfd, ...opcode, 0x0b];
  const header = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const declarations = [1, 6, 1, 0x60, 1, 0x7b, 1, 0x7b, 3, 2, 1, 0];
  return WebAssembly.validate(Uint8Array.of(...header, ...declarations, 10, body.length + 2, 1, body.length, ...body));
}

function decode(): Uint8Array<ArrayBuffer> {
  const text = atob(encoded);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

function start(): Runtime {
  if (typeof WebAssembly !== 'object' || !supports(0x4d)) {
    throw new Refusal('tilewise needs WebAssembly with SIMD (Chrome 96, Firefox 90, Safari 16.4 or later)');
  }
  const bytes = decode();
  const relaxedSimd = supports(0x81, 0x02);
  for (const [instruction, gaps] of relaxedSimd ? relaxedPatches : []) {
    let at = 0;
    for (const gap of gaps) bytes.set(instruction, (at += gap));
  }
  // Browsers hide SharedArrayBuffer from pages that are not cross-origin isolated.
  const shared = typeof SharedArrayBuffer === 'function';
  if (!shared) bytes[memoryFlagsAt] = UNSHARED_WITH_MAXIMUM;
  const module = new WebAssembly.Module(bytes);
  const memory = new WebAssembly.Memory({initial: initialPages, maximum: MAX_PAGES, shared});
  initSync({module, memory});
  report_panics();
  return {module, memory, relaxedSimd, shared};
}
