// Compiles wasm, which some hosts allow only under conditions that their own errors do not name.
import {Refusal} from './refusal.js';

/** Chrome's main thread has compiled large modules synchronously since 115, and Firefox has had `findLastIndex` since 104. */
export const BROWSERS = 'Chrome 115, Firefox 104, Safari 16.4 or later';

export function compileModule(bytes: Uint8Array<ArrayBuffer>): WebAssembly.Module {
  try {
    return new WebAssembly.Module(bytes);
  } catch (error) {
    throw new Refusal(
      `this host refused to compile tilewise's WebAssembly (${(error as Error).message}). On Cloudflare Workers, await ` +
        `tf.ready() at the top level, with a compatibility date of 2025-06-01 or later. A page needs ${BROWSERS}, and ` +
        `'wasm-unsafe-eval' in any content security policy`,
    );
  }
}
