// Runs a side module (scripts/build/side.mjs), which starts synchronously on first use, like the main one.
import {compileModule} from './host.js';
import {unpack, type Packed} from './unpack.js';

/** A wasm memory never shrinks, so an instance that has outgrown this is left to the garbage collector. */
const MOST_KEPT_BYTES = 64 << 20;

export type SideExports<Functions> = Functions & {memory: WebAssembly.Memory};

/**
 * Gives a function that lends the module's exports to `use`. Nothing in its memory lasts from one loan to the next: after
 * an error, which may have been a trap, the next loan gets a new instance.
 */
/* @__NO_SIDE_EFFECTS__ */
export function sideModule<Functions>(packed: Packed): <T>(use: (exports: SideExports<Functions>) => T) => T {
  let module: WebAssembly.Module | undefined;
  let idle: SideExports<Functions> | undefined;
  return (use) => {
    module ??= compileModule(unpack(packed));
    const exports = idle ?? (new WebAssembly.Instance(module).exports as SideExports<Functions>);
    idle = undefined;
    const result = use(exports);
    if (exports.memory.buffer.byteLength <= MOST_KEPT_BYTES) idle = exports;
    return result;
  };
}
