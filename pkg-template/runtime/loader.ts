// Instantiates the inlined module, synchronously and on first use, fitted to what the engine and the page allow.
import {initialPages, memoryFlagsAt, packed, relaxedPatches} from '../generated/binary.js';
import {initSync, report_panics, set_maximum_pages} from '../generated/wasm.js';
import {hasRelaxedSimd, hasSimd} from './features.js';
import {BROWSERS, compileModule} from './host.js';
import {requestMemory} from './memory.js';
import {Refusal} from './refusal.js';
import {unpack} from './unpack.js';

export interface Runtime {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  /** This thread's functions, to which `compile` adds its own. */
  table: WebAssembly.Table;
  /** Whether workers can use the memory. */
  shared: boolean;
}

const UNSHARED_WITH_MAXIMUM = 1;

let running: Runtime | undefined;

export function runtime(): Runtime {
  return (running ??= start());
}

function start(): Runtime {
  if (!hasSimd()) throw new Refusal(`tilewise needs WebAssembly with SIMD (${BROWSERS})`);
  const bytes = unpack(packed);
  for (const [instruction, gaps] of hasRelaxedSimd() ? relaxedPatches : []) {
    let at = 0;
    for (const gap of gaps) bytes.set(instruction, (at += gap));
  }
  const {memory, shared, maximumPages} = requestMemory(initialPages);
  if (!shared) bytes[memoryFlagsAt] = UNSHARED_WITH_MAXIMUM;
  const module = compileModule(bytes);
  const {__indirect_function_table: table} = initSync({module, memory}) as unknown as Record<string, WebAssembly.Table>;
  report_panics();
  set_maximum_pages(maximumPages);
  return {module, memory, table, shared};
}
